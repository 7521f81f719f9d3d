//! Reads what a camera follows.

use super::{Id, Scene};
use crate::error::Result;
use crate::input::{Node, Table, Value};
use std::sync::Arc;

/// Numbers are indices into the objects.
#[derive(Clone, Debug)]
pub enum Followed {
    One(usize),
    Group(Arc<[usize]>),
    /// Every figure and tube, and whatever else a table moves.
    All,
}

impl Followed {
    /// What is left of it when objects have new indices, or none.
    pub(super) fn renumbered(&self, index: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        match self {
            Self::One(own) => index(*own).map(Self::One),
            Self::Group(all) => Some(Self::Group(all.iter().filter_map(|&own| index(own)).collect())),
            Self::All => Some(Self::All),
        }
    }
}

impl Scene {
    /// The objects that an id or a name stands for: a scatter's name is all of it.
    fn meant_by(&self, node: &Node, remarks: &mut Vec<String>) -> Result<Vec<usize>> {
        if node.is_text() {
            let name = self.named(node)?;
            let ids = name.id.0..name.id.0 + name.count;
            return Ok(ids.filter_map(|id| self.index_of(Id(id)).ok()).collect());
        } else if self.objects.is_empty() {
            return Err(node.error("the scene has nothing to follow"));
        }
        let number = node.whole(i64::MIN.into(), i64::MAX.into())?;
        let namesake = self.find(&number.to_string()).filter(|id| i128::from(id.0) != number);
        let advice =
            namesake.map(|_| format!("`follow = \"{number}\"` follows the one that is named {number}"));
        let id = node.whole(1, self.last_id().into()).map_err(|cause| match &advice {
            Some(advice) => node.error(format!("there is no object of id {number}: {advice}")),
            None => cause,
        })?;
        remarks.extend(
            advice.map(|advice| {
                node.error(format!("this follows the object of id {id}: {advice}")).to_string()
            }),
        );
        Ok(vec![self.index_of(Id(id as u32)).map_err(|cause| node.error(cause))?])
    }

    pub(super) fn read_follow(&mut self, file: &Table) -> Result<()> {
        let mut remarks = Vec::new();
        let followed = file.section("camera")?.read("follow", |node| match &node.value {
            Value::Flag(all) => Ok(all.then_some(Followed::All)),
            Value::List(items) if items.is_empty() => Err(node.expected("at least one name or id")),
            Value::List(items) => {
                let each: Vec<_> =
                    items.iter().map(|own| self.meant_by(own, &mut remarks)).collect::<Result<_>>()?;
                let all = std::collections::BTreeSet::from_iter(each.concat());
                Ok(Some(Followed::Group(all.into_iter().collect())))
            }
            _ => Ok(self.meant_by(node, &mut remarks)?.first().copied().map(Followed::One)),
        })?;
        Arc::make_mut(&mut self.script).follow = followed.flatten();
        remarks.truncate(1);
        remarks.retain(|remark| !self.remarks.contains(remark));
        self.add_remarks(remarks);
        Ok(())
    }
}
