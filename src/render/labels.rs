//! What a picture shows of each object, for training: its mask, its box and its keypoints.

use crate::grid::{Rect, around};
use crate::model::{KeypointNames, PreparedScene};
use crate::scene::{Id, Kind};
use glam::{IVec2, ivec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A species, or else a kind of object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Category {
    pub name: String,
    pub supercategory: String,
    pub keypoints: Vec<String>,
    /// Counted from 1.
    pub skeleton: Vec<[usize; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub track_id: u32,
    pub name: Option<String>,
    /// An index into the picture's own.
    pub category: usize,
    /// Left, top, width and height.
    pub bbox: [i32; 4],
    /// The lengths of its mask's runs down each column in turn, off first.
    pub runs: Vec<u32>,
    /// Each one's column and row, and 0 if it is off the picture, 1 if it is hidden, or 2.
    pub keypoints: Vec<(f64, f64, u8)>,
}

#[derive(Serialize, Deserialize)]
pub struct Labels {
    pub size: [i32; 2],
    pub categories: Vec<Category>,
    pub instances: Vec<Instance>,
}

/// Where each object's mask turns on or off, counted down the columns, as far as rows have been given.
pub struct Masks {
    size: IVec2,
    above: Vec<u32>,
    edges: BTreeMap<u32, Vec<IVec2>>,
}

impl Masks {
    pub fn new(size: IVec2) -> Self {
        Self { size, above: vec![0; size.x as usize], edges: BTreeMap::new() }
    }

    /// `painted` is the id at each pixel of the rows from `top` on.
    pub fn add(&mut self, top: i32, painted: &[u32]) {
        for (y, row) in (top..).zip(painted.chunks(self.size.x as usize)) {
            for (x, (above, &id)) in
                (0..).zip(self.above.iter_mut().zip(row)).filter(|(_, (above, id))| above != id)
            {
                for id in [std::mem::replace(above, id), id].into_iter().filter(|&id| id != 0) {
                    self.edges.entry(id).or_default().push(ivec2(x, y));
                }
            }
        }
    }

    /// The labels of the picture when it is enlarged so many times.
    pub fn labels(mut self, prepared: &PreparedScene, scale: i32) -> Labels {
        self.add(self.size.y, &vec![0; self.size.x as usize]);
        let (scene, canvas) = (prepared.scene, Rect::new(IVec2::ZERO, self.size));
        let (mut categories, mut known) = (Vec::new(), BTreeMap::new());
        let mut shown = Vec::new();
        for (id, edges) in self.edges {
            let index = scene.index_of(Id(id)).expect("what is painted is in the scene");
            let object = &prepared.objects[index];
            let species =
                if let Kind::Figure(figure) = &object.kind { Some(&figure.breed.species) } else { None };
            let kind = object.kind_name();
            let category = *known.entry((kind, species.map(|own| own.serial))).or_insert_with(|| {
                let own = species
                    .filter(|_| kind == "figure")
                    .map(|own| KeypointNames::of(own))
                    .unwrap_or_default();
                categories.push(Category {
                    name: species.map_or(kind, |own| &own.name).into(),
                    supercategory: kind.into(),
                    keypoints: own.names,
                    skeleton: own.bones.iter().map(|ends| ends.map(|end| end + 1)).collect(),
                });
                categories.len() - 1
            });
            shown.push((id, index, category, edges));
        }
        let instance = |(id, index, category, mut edges): (u32, usize, usize, Vec<IVec2>)| {
            edges.sort_unstable_by_key(IVec2::to_array);
            let holds = |at: IVec2| edges.partition_point(|edge| edge.to_array() <= at.to_array()) % 2 == 1;
            // A limb that is drawn as a line may pass a pixel to the side of its joint.
            let keypoint = |own: crate::model::Keypoint| {
                let is_seen = !own.is_behind_itself
                    && around().chain([IVec2::ZERO]).any(|step| holds(own.pixel() + step));
                let at = (own.at * f64::from(scale) * 100.0).round() / 100.0;
                if canvas.contains(own.pixel()) { (at.x, at.y, 1 + u8::from(is_seen)) } else { (0.0, 0.0, 0) }
            };
            let corners = Rect::holding(edges.iter().copied());
            let (corner, size) = (corners.min * scale, (corners.size() - IVec2::Y) * scale);
            Instance {
                track_id: id,
                name: scene.name_of(Id(id)).map(Into::into),
                category,
                bbox: [corner.x, corner.y, size.x, size.y],
                runs: runs(&edges, canvas.max, scale),
                keypoints: prepared.keypoints(index).into_iter().map(keypoint).collect(),
            }
        };
        Labels {
            size: (canvas.max * scale).into(),
            categories,
            instances: shown.into_par_iter().map(instance).collect(),
        }
    }
}

/// `edges` are in order.
fn runs(edges: &[IVec2], size: IVec2, scale: i32) -> Vec<u32> {
    let (size, mut places) = (size * scale, Vec::new());
    for column in edges.chunk_by(|a, b| a.x == b.x) {
        let copies = (0..scale).flat_map(|n| column.iter().map(move |&edge| edge * scale + IVec2::X * n));
        for place in copies.map(|at| (at.x * size.y + at.y) as u32) {
            // A run goes on from the foot of one column to the head of the next.
            if places.pop_if(|last| *last == place).is_none() {
                places.push(place);
            }
        }
    }
    let end = size.element_product() as u32;
    places.extend((places.last() != Some(&end)).then_some(end));
    [0].iter().chain(&places).zip(&places).map(|(from, to)| to - from).collect()
}
