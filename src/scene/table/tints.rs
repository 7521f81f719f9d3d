//! Colours a table's objects by one of its columns.

use super::labels::{Labels, matched};
use crate::error::Result;
use crate::input::{Bounds, Csv, Table};
use crate::palette::MaterialId;
use crate::scene::ColourKey;
use crate::scene::catalogue::Catalogue;

/// For classes: hues far apart, none of them the green of grass.
const CLASSES: [u32; 10] =
    [0xe2553f, 0x4a8fe0, 0xf2c14a, 0xa567d4, 0x46cfc4, 0xf08ab4, 0xeee8da, 0xe88a2c, 0x4c4f9e, 0xbfe05a];
/// For a quantity: each lighter than the last, so that the order survives without hue.
const GRADES: [u32; 8] = [0x38308a, 0x6a379e, 0x9c3f9a, 0xc74f84, 0xe66a62, 0xf79146, 0xfbbf3e, 0xf4ee6c];

pub struct Tints {
    pub column: Option<usize>,
    range: Option<[f64; 2]>,
    classes: Labels,
}

impl Tints {
    pub fn new(entry: &Table, column: Option<usize>) -> Result<Self> {
        let range = entry.read("color_range", |node| match entry.tuple("color_range", node)? {
            [low, high] if low == high => Err(node.expected("two different numbers")),
            range => Ok(range),
        })?;
        match (entry.get("colors"), entry.get("color_range"), column) {
            (Some(node), Some(_), _) => Err(node.error("give `colors` or `color_range`, not both")),
            (Some(node), _, None) | (_, Some(node), None) => Err(node.error("this goes with `color_by`")),
            _ => Ok(Self { column, range, classes: Labels::default() }),
        }
    }

    /// This row's index into the `materials`. 0 is for a row that keeps its own.
    pub fn of_row(&mut self, csv: &Csv) -> Result<u16> {
        match (csv.cell(self.column), self.range) {
            ("", _) => Ok(0),
            (_, Some([low, high])) => {
                let value = csv.number(self.column, Bounds(-1e30, 1e30))?.unwrap_or(low);
                Ok(1 + (((value - low) / (high - low) * GRADES.len() as f64) as u16)
                    .min(GRADES.len() as u16 - 1))
            }
            (class, None) => u16::try_from(self.classes.number(class) + 1).map_err(|_| {
                csv.error(csv.place, self.column, "this column has too many values: give `color_range`")
            }),
        }
    }

    pub fn materials(
        &self,
        entry: &Table,
        catalogue: &mut Catalogue,
        remarks: &mut Vec<String>,
    ) -> Result<Vec<Option<MaterialId>>> {
        let mut materials = vec![None];
        for (n, colour) in (1..).zip(GRADES).filter(|_| self.range.is_some()) {
            materials.push(Some(catalogue.colour_named(&format!("grade{n}"), colour)?));
        }
        let listed = entry.named("colors")?;
        for stray in listed.iter().filter(|own| self.classes.find(&own.key).is_none()) {
            remarks.push(
                stray.label.error(format!("no row has `{}` in the `color_by` column", stray.key)).to_string(),
            );
        }
        materials.resize(materials.len() + self.classes.list.len(), None);
        // Materials are made in order of rank, so that the order of the rows cannot change the palette.
        let mut classes: Vec<(u32, usize)> = self.classes.ranks().into_iter().zip(0..).collect();
        classes.sort_unstable();
        for (rank, class) in classes {
            let n = rank as usize % CLASSES.len();
            materials[class + 1] =
                Some(match listed.iter().find(|own| matched(&own.key) == self.classes.list[class]) {
                    Some(own) => catalogue.colour(&own.node)?,
                    None => catalogue.colour_named(&format!("class{}", n + 1), CLASSES[n])?,
                });
        }
        Ok(materials)
    }

    /// What those materials stand for.
    pub fn key(&self, entry: &Table, materials: &[Option<MaterialId>]) -> Option<ColourKey> {
        let title = entry.get("color_by")?.text().ok()?.to_owned();
        let ranks = self.classes.ranks();
        let mut colours: Vec<(usize, MaterialId)> = materials.iter().flatten().copied().enumerate().collect();
        colours.sort_by_key(|own| ranks.get(own.0));
        let label = |(class, material)| {
            (self.classes.spelt.get::<usize>(class).cloned().unwrap_or_default(), material)
        };
        Some(ColourKey { title, colours: colours.into_iter().map(label).collect(), range: self.range })
    }
}
