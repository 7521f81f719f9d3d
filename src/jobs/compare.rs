//! Renders a scene on both back ends, and counts the pixels on which they differ.

use crate::error::Result;
use crate::model::PreparedScene;
use crate::palette::{Ink, MaterialId, Palette};
use crate::render::{Backend, Options, Picture, Renderer};
use crate::scene::Scene;
use glam::Vec3;
use serde::Serialize;

/// The share of the pixels with an object or a shadow that may differ, in any one buffer or in the picture.
const TOLERANCE: f64 = 0.001;
/// Depths within this many pixels, and normals within this many degrees, differ only by rounding.
const DEPTH_ROUNDING: f64 = 0.05;
const NORMAL_ROUNDING: f32 = 1.5;

/// How the shaders and their CPU twin differ on a scene. Counts are in pixels.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The adapter that ran the shaders.
    pub adapter: String,
    /// Whether that is a hardware GPU.
    pub hardware: bool,
    /// Owned on either back end.
    pub object_pixels: usize,
    /// With an object or a shadow on either back end.
    pub busy_pixels: usize,
    /// With another owner.
    pub id_differs: usize,
    /// With another number of covered samples.
    pub coverage_differs: usize,
    /// With one owner, but depths over a twentieth of a pixel apart.
    pub depth_differs: usize,
    /// With one owner, but normals over 1.5° apart.
    pub normal_differs: usize,
    /// With another number of shadowed ground samples.
    pub footprint_differs: usize,
    /// Shaded on one back end only.
    pub shaded_differs: usize,
    /// With another material or step.
    pub picture_differs: usize,
    /// The most that any of those may be: a thousandth of the busy pixels.
    pub tolerance: usize,
    /// Whether all are within the tolerance.
    pub agree: bool,
    /// Objects in grey, with yellow where only a buffer differs and red where the picture does.
    #[serde(skip)]
    pub difference: Picture,
}

/// Compares the back ends. The options choose the adapter and the painter.
pub fn compare(scene: &Scene, options: &Options) -> Result<Comparison> {
    let scene = &*scene.still()?;
    let mut shaders = Renderer::new(&Options { backend: Backend::Gpu, ..options.clone() })?;
    let mut twin =
        Renderer::new(&Options { backend: Backend::Cpu, painter: options.painter, ..Options::default() })?;
    let ((picture, a), (other, b)) = (shaders.render_with_buffers(scene)?, twin.render_with_buffers(scene)?);
    let camera = PreparedScene::new(scene, options.painter)?.camera;

    let (mut counts, mut object_pixels, mut busy_pixels) = ([0; 7], 0, 0);
    let mut inks = Vec::with_capacity(a.id.len());
    for n in 0..a.id.len() {
        let (owned, shared) = (a.id[n] != 0 || b.id[n] != 0, a.id[n] != 0 && a.id[n] == b.id[n]);
        let px_per_m = if shared { camera.scale_at(scene.objects[a.id[n] as usize - 1].at) } else { 1.0 };
        let slack = DEPTH_ROUNDING / px_per_m + f64::from(a.depth[n].abs() * f32::EPSILON);
        let differs = [
            a.id[n] != b.id[n],
            a.coverage[n] != b.coverage[n],
            shared && f64::from(a.depth[n] - b.depth[n]).abs() > slack,
            shared && Vec3::from(a.normal[n]).dot(b.normal[n].into()) < NORMAL_ROUNDING.to_radians().cos(),
            a.footprint[n] != b.footprint[n],
            a.shaded[n] != b.shaded[n],
            picture.inks[n] != other.inks[n],
        ];
        counts.iter_mut().zip(differs).for_each(|(count, differs)| *count += usize::from(differs));
        let busy = owned || [&a, &b].iter().any(|side| side.footprint[n] != 0 || side.object[n] != 0);
        object_pixels += usize::from(owned);
        busy_pixels += usize::from(busy);
        inks.push(Ink::new(
            MaterialId(0),
            if differs[6] {
                3
            } else if differs.contains(&true) {
                2
            } else {
                busy.into()
            },
        ));
    }
    let palette = Palette {
        colours: vec![[16, 16, 20], [70, 70, 80], [255, 210, 40], [255, 40, 40]],
        ramps: vec![("difference".into(), (0..4).map(Some).collect())],
    };
    let (tolerance, adapter) = ((busy_pixels as f64 * TOLERANCE) as usize, shaders.adapter());
    let [
        id_differs,
        coverage_differs,
        depth_differs,
        normal_differs,
        footprint_differs,
        shaded_differs,
        picture_differs,
    ] = counts;
    Ok(Comparison {
        adapter: adapter.map(|adapter| adapter.name.clone()).unwrap_or_default(),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        object_pixels,
        busy_pixels,
        id_differs,
        coverage_differs,
        depth_differs,
        normal_differs,
        footprint_differs,
        shaded_differs,
        picture_differs,
        tolerance,
        agree: counts.iter().all(|&count| count <= tolerance),
        difference: Picture { inks, palette, ..picture },
    })
}
