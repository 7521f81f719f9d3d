//! The arrays behind a picture, and the legend that names what is in them.

use super::Picture;
use crate::grid::Rect;
use crate::model::PreparedScene;
use crate::raster::{DEPTH_UNITS, RasterBuffers};
use crate::scene::{Kind, Object};
use serde::Serialize;

/// One value a pixel in each array, top row first. The first six are the rasterizer's, and hold traced objects
/// only. The rest describe the painted picture, glyphs included.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buffers {
    /// Width and height in pixels.
    pub size: (u32, u32),
    /// The nearest object that covers at least 8 of the pixel's 16 samples, or 0: its owner.
    pub id: Vec<u32>,
    /// Samples that hit any object, 0 to 16.
    pub coverage: Vec<u8>,
    /// The owner's depth in metres from the camera's target, or 0.
    pub depth: Vec<f32>,
    /// The owner's unit normal (x right, y up, z toward the viewer), or zeros.
    pub normal: Vec<[f32; 3]>,
    /// Ground samples in shadow, 0 to 16, whether or not an object stands in front.
    pub footprint: Vec<u8>,
    /// 1 where another object keeps the sun from the owner's surface.
    pub shaded: Vec<u8>,
    /// The object painted here, or 0. Contact marks and shadows belong to the ground.
    pub object: Vec<u32>,
    /// An index into the legend's materials.
    pub material: Vec<u16>,
    /// The step on that material's ramp, 0 the darkest.
    pub step: Vec<u8>,
    /// What the numbers stand for.
    pub legend: Legend,
}

/// Names for the numbers in [`Buffers`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Legend {
    /// Such as `grass`, `wood` and `bear.muzzle`. In a landscape, `grass~2` is grass behind two steps of haze.
    pub materials: Vec<String>,
    /// In order of id.
    pub objects: Vec<LegendObject>,
}

/// One object of the scene.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LegendObject {
    /// Ids count from 1.
    pub id: u32,
    /// `tube`, `stone`, `log`, `figure`, `tree` or `stamp`.
    pub kind: &'static str,
    /// A figure's species.
    pub species: Option<String>,
    /// The size that picked its painter.
    pub size_px: f64,
    /// `traced` or `glyph`.
    pub painter: &'static str,
    /// Its painted pixels lie from x0, y0 up to, but not including, x1, y1. `None` if it is unseen.
    #[serde(rename = "box")]
    pub bounds: Option<[u32; 4]>,
}

impl Buffers {
    pub(super) fn new(
        prepared: &PreparedScene,
        raster: RasterBuffers,
        object: Vec<u32>,
        picture: &Picture,
    ) -> Self {
        let (scene, px_per_m) = (prepared.scene, prepared.camera.px_per_m);
        let mut boxes = vec![Rect::default(); scene.objects.len()];
        for (at, &id) in raster.rect.pixels().zip(&object).filter(|(_, id)| **id != 0) {
            boxes[id as usize - 1] = boxes[id as usize - 1].union(Rect::of_pixel(at));
        }
        let entry = |((id, object), seen): ((u32, &Object), Rect)| LegendObject {
            id,
            kind: object.kind_name(),
            species: if let Kind::Figure(figure) = &object.kind {
                Some(figure.breed.species.name.clone())
            } else {
                None
            },
            size_px: object.size(prepared.camera.scale_at(object.at)),
            painter: if prepared.painter.traces(object, &prepared.camera) { "traced" } else { "glyph" },
            bounds: (!seen.is_empty())
                .then(|| [seen.min.x, seen.min.y, seen.max.x, seen.max.y].map(|n| n as u32)),
        };
        Self {
            size: scene.size(),
            coverage: raster.coverage(),
            footprint: raster.footprint(),
            depth: raster.depth.iter().map(|&depth| (depth as f64 / DEPTH_UNITS / px_per_m) as f32).collect(),
            id: raster.id,
            normal: raster.normal,
            shaded: raster.shaded,
            object,
            material: picture.inks.iter().map(|ink| ink.material().0).collect(),
            step: picture.inks.iter().map(|ink| ink.step()).collect(),
            legend: Legend {
                materials: scene.palette.ramps.iter().map(|ramp| ramp.0.clone()).collect(),
                objects: (1..).zip(&scene.objects).zip(boxes).map(entry).collect(),
            },
        }
    }
}
