//! Which objects a scene has: their ids and names, and adding and removing them.

use super::entries::Entries;
use super::spec::{self, Entry, FILE, Tube};
use super::{Scene, limits};
use crate::error::{Error, Result};
use crate::input::{Data, Fields, Node, ToData, folded, unknown, with_files};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The handle of an object: the number that buffers and legends give it. Ids count from 1, and one never changes or
/// passes to another object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

#[derive(Clone, Debug)]
pub struct Name {
    key: String,
    spelt: String,
    /// The first object that it stands for, and how many there are.
    pub id: Id,
    pub count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Roster {
    /// Each object's id. It is empty for as long as every id is one more than its object's index.
    ids: Arc<Vec<Id>>,
    last: u32,
    /// In order of id.
    names: Arc<Vec<Name>>,
    /// How many entries each list has had, from which the next takes its seed.
    listed: BTreeMap<&'static str, usize>,
}

impl Roster {
    pub(super) fn listed(&self, list: &str) -> usize {
        self.listed.get(list).copied().unwrap_or(0)
    }

    pub(super) fn check_room(&self, more: usize) -> Result<()> {
        match self.last.checked_add(more as u32) {
            Some(_) => Ok(()),
            None => Err(Error::input(format!("a scene has {} ids to give, and they are used up", u32::MAX))),
        }
    }
}

impl Scene {
    pub(crate) fn id_of(&self, index: usize) -> Id {
        self.roster.ids.get(index).copied().unwrap_or(Id(index as u32 + 1))
    }

    pub(crate) fn index_of(&self, id: Id) -> Result<usize> {
        let (ids, unmoved) = (&self.roster.ids, (id.0 as usize).wrapping_sub(1));
        let found = if ids.is_empty() { Some(unmoved) } else { ids.binary_search(&id).ok() };
        found.filter(|&index| self.objects.get(index).is_some_and(|object| !object.removed)).ok_or_else(
            || {
                let was = (1..=self.roster.last).contains(&id.0);
                Error::input(format!(
                    "{} {}",
                    if was { "removed already: object" } else { "there is no object" },
                    id.0
                ))
            },
        )
    }

    /// Its objects, in order.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.objects.len()).filter(|&index| !self.objects[index].removed).map(|index| self.id_of(index))
    }

    /// How many objects it holds, with each scattered individual counted.
    pub fn object_count(&self) -> usize {
        self.ids().count()
    }

    /// The object that was given this `name`, or that has it in a table.
    pub fn find(&self, name: &str) -> Option<Id> {
        let key = folded(name.trim());
        self.roster.names.iter().find(|known| known.key == key).map(|known| known.id)
    }

    pub(super) fn named(&self, node: &Node) -> Result<&Name> {
        let (key, names) = (node.word()?, &self.roster.names);
        let known = names.iter().take(20).map(|known| known.key.as_str());
        names.iter().find(|known| known.key == key).ok_or_else(|| node.error(unknown("name", &key, known)))
    }

    /// An object's name as it was spelt. A scatter's goes to its first.
    pub(crate) fn name_of(&self, id: Id) -> Option<&str> {
        let names = &self.roster.names;
        let found = names.binary_search_by_key(&id, |name| name.id).ok()?;
        Some(&*names[found].spelt).filter(|name| !name.is_empty())
    }

    pub(super) fn last_id(&self) -> u32 {
        self.roster.last
    }

    /// Gives ids to the objects that were just read, and takes in their names and motions.
    pub(super) fn enrol(&mut self, entries: Entries) {
        let Entries { objects, motions, names, colour_keys, remarks, listed, .. } = entries;
        let (last, roster) = (self.roster.last, &mut self.roster);
        let id = |index: usize| Id(last + 1 + (index - objects.start) as u32);
        if last as usize != objects.start {
            Arc::make_mut(&mut roster.ids).extend(objects.clone().map(id));
        }
        roster.last += objects.len() as u32;
        listed.into_iter().for_each(|(list, count)| *roster.listed.entry(list).or_default() += count);
        if !names.is_empty() {
            let name = |(spelt, own): (String, std::ops::Range<usize>)| Name {
                key: folded(&spelt),
                spelt,
                id: id(own.start),
                count: own.len() as u32,
            };
            Arc::make_mut(&mut roster.names).extend(names.into_iter().map(name));
        }
        for key in colour_keys {
            if !self.colour_keys.contains(&key) {
                Arc::make_mut(&mut self.colour_keys).push(key);
            }
        }
        if !motions.is_empty() {
            let shared = motions.into_iter().map(|(own, motion)| (own, motion.into()));
            Arc::make_mut(&mut self.script).motions.extend(shared);
        }
        self.add_remarks(remarks);
    }

    /// Adds an object. It is the one that this entry would be at the end of its list in the scene's file.
    pub fn add(&mut self, object: impl spec::Object) -> Result<Id> {
        self.add_all([object]).map(|ids| ids[0])
    }

    /// Adds many entries of one kind, which may be scatters or tables, and returns the ids of all their objects. If
    /// any is wrong, none is added. What is there already stays where it is.
    pub fn add_all<T: Entry>(&mut self, entries: impl IntoIterator<Item = T>) -> Result<Vec<Id>> {
        let mut file = Fields::default();
        file.put(T::KEY, entries.into_iter().collect::<Vec<_>>().to_data());
        self.add_lists(&Data::Table(file).into_node(""))
    }

    /// Adds the entries of a file that has nothing but lists of them.
    pub(crate) fn add_lists(&mut self, file: &Node) -> Result<Vec<Id>> {
        let first = self.objects.len();
        let (file, mut catalogue) = (file.table(&FILE)?, self.catalogue());
        limits::check(&file)?;
        let (read, files) = with_files(|| self.read_entries(&file, &mut catalogue));
        let entries = read.and_then(|entries| self.adopt(catalogue, false).map(|()| entries));
        let entries = entries.inspect_err(|_| self.objects.truncate(first))?;
        self.enrol(entries);
        self.inputs.extend(files.into_keys());
        self.revision = super::new_revision();
        Ok((first..self.objects.len()).map(|index| self.id_of(index)).collect())
    }

    /// Adds a tube through points of x, y, z and radius in metres, and returns its id.
    pub fn add_tube(&mut self, points: &[[f64; 4]], material: &str) -> Result<u32> {
        self.add(Tube::new().points(points).material(material)).map(|id| id.0)
    }

    /// Takes an object out of the scene.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.remove_all(&[id])
    }

    /// Takes objects out of the scene. If any is not in it, none is taken.
    pub fn remove_all(&mut self, ids: &[Id]) -> Result<()> {
        let indices: Vec<usize> = ids.iter().map(|&id| self.index_of(id)).collect::<Result<_>>()?;
        for index in indices {
            (self.objects[index].removed, self.objects[index].absent) = (true, true);
        }
        let is_removed = |index: usize| self.objects[index].removed;
        let mut names = std::mem::take(&mut self.roster.names);
        Arc::make_mut(&mut names).retain(|name| self.index_of(name.id).is_ok());
        let ids: Vec<Id> = (0..self.objects.len()).map(|index| self.id_of(index)).collect();

        // One of a herd or a table keeps its place in the list while any other is left, or those would move.
        let mut kept: Vec<bool> = (0..ids.len()).map(|index| !is_removed(index)).collect();
        let script = Arc::make_mut(&mut self.script);
        script.motions.retain(|(own, _)| kept[own.clone()].contains(&true));
        script.motions.iter().for_each(|(own, _)| kept[own.clone()].fill(true));
        let dropped: Vec<usize> = (0..kept.len()).filter(|&index| !kept[index]).collect();
        let moved = |index: usize| index - dropped.partition_point(|&gone| gone < index);
        script.follow = script
            .follow
            .take()
            .and_then(|own| own.renumbered(|index| (!is_removed(index)).then(|| moved(index))));
        script.motions.iter_mut().for_each(|(own, _)| *own = moved(own.start)..moved(own.end));

        self.roster.names = names;
        if !dropped.is_empty() {
            self.roster.ids =
                Arc::new(ids.into_iter().zip(&kept).filter(|own| *own.1).map(|own| own.0).collect());
            let mut kept = kept.into_iter();
            self.objects.retain(|_| kept.next() == Some(true));
        }
        self.revision = super::new_revision();
        Ok(())
    }
}
