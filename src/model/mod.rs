//! Turns a scene's objects into bodies for the rasterizer and subjects for the painters.

mod base;
mod block;
mod camera;
mod chains;
mod empty;
mod figure;
mod framing;
mod keypoints;
mod load;
mod log;
mod look;
mod mesh;
mod sight;
mod solid;
mod stance;
mod stone;
mod subject;
mod tree;
mod tube;
mod view;

pub use base::Base;
pub use block::{Block, Post, Slab};
pub use camera::{Camera, GroundRow, Light};
pub use figure::{Figure, Span, ramp, stature};
pub use keypoints::{Keypoint, KeypointNames};
pub use load::BAND_PIXELS;
pub use log::Log;
pub use mesh::MeshFigure;
pub use sight::{Sight, Spot};
pub use stone::Stone;
pub use subject::{Painter, Subject};
pub use tree::Tree;
pub use tube::Tube;
pub use view::{ObjectInfo, Viewport};

use crate::digest::Key;
use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::pool::{self, SHARE};
use crate::raster::{Body, Frame, MAX_MESH_REACH, bounds};
use crate::scene::{Kind, Object, Scene};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::borrow::Cow;

/// Past this many pixels from its anchor, 32-bit floats no longer place a sample.
const MAX_REACH: f64 = 1e6;

/// How far off the canvas a landscape's objects are still built, for their shadows and reflections.
const LANDSCAPE_MARGIN: i32 = 128;

/// A scene before its camera.
pub struct PreparedScene<'a> {
    pub scene: &'a Scene,
    /// The scene's, as they are drawn: in a crowd, figures are rounded, none is under its least size, and each z
    /// is the world's.
    pub objects: Cow<'a, [Object]>,
    /// One for each object, if the ground has heights.
    bases: Vec<Base>,
    pub camera: Camera,
    pub light: Light,
    pub painter: Painter,
    /// For each object, the pixels that it or its shadow may touch.
    reaches: Vec<Rect>,
    /// How far outside a region an object's shadow can matter within it.
    margin: i32,
    setting_key: Key,
}

/// Pixels that a painter may add round an object's form: ears, contact marks, outlines and stamps.
fn trimmings(object: &Object, size: f64) -> f64 {
    let extent = |rect: Rect| f64::from(rect.min.abs().max(rect.max.abs()).max_element());
    match &object.kind {
        Kind::Stamp(stamp) => extent(stamp.rect),
        Kind::Figure(figure) if figure.is_as_is() => 1.0,
        Kind::Figure(figure) => {
            let stamps = figure.breed.stamps.iter().map(|hung| extent(hung.stamp.rect.shift(hung.offset)));
            let sprites = figure.breed.species.glyph.sprites.iter().flat_map(|sprite| &sprite.frames);
            stamps.chain(sprites.map(|frame| extent(frame.rect))).fold(0.0, f64::max)
                + if figure.model().is_some() { 2.0 } else { (3.0 + size / 6.0).min(16.0) }
        }
        _ => 4.0,
    }
}

impl<'a> PreparedScene<'a> {
    pub fn new(scene: &'a Scene, painter: Painter) -> Result<Self> {
        pool::within(scene.objects.len(), || Self::prepare(scene, painter))
    }

    fn prepare(scene: &'a Scene, painter: Painter) -> Result<Self> {
        let camera = framing::camera(scene);
        let px_per_m = camera.px_per_m;
        let drawn = |object: &Object| {
            let px_per_m = camera.scale_at(object.at);
            let own = match scene.crowd {
                Some(crowd) => crowd.drawn(object, camera.perspective.map(|_| px_per_m)),
                None => object.clone(),
            };
            own.enlarged(px_per_m).filter(|_| !own.absent).unwrap_or(own)
        };
        let (objects, bases): (Cow<[Object]>, Vec<Base>) = match scene.heights() {
            Some(terrain) => {
                let based = |object: &Object| {
                    let (object, over) = base::in_world(drawn(object), terrain, camera.scale_at(object.at));
                    let base = Base::new(&object, over, terrain, &camera, painter.traces(&object, &camera));
                    (object, base)
                };
                let (objects, bases) = scene.objects.par_iter().with_min_len(SHARE).map(based).unzip();
                (Cow::Owned(objects), bases)
            }
            None if scene.crowd.is_some() || scene.objects.iter().any(|own| own.min_size_px > 0.0) => {
                (scene.objects.par_iter().with_min_len(SHARE).map(drawn).collect(), Vec::new())
            }
            None => (Cow::Borrowed(&scene.objects), Vec::new()),
        };
        let radius = |object: &Object| match &object.kind {
            Kind::Block(spec) if camera.perspective.is_some() || scene.heights().is_some() => {
                let block = Block::new(object, spec, &camera, scene.heights().map(|terrain| (terrain, 0.0)));
                block.corners().map(DVec3::length).fold(block.height, f64::max)
            }
            _ => object.reach() * object.scale(camera.scale_at(object.at)),
        };
        let lowest = match scene.ground.solid {
            true => 0.0,
            false => objects
                .iter()
                .map(|object| {
                    object.at.z * px_per_m - radius(object) * (px_per_m / camera.scale_at(object.at))
                })
                .fold(f64::MAX, f64::min),
        };
        let reach = |index: usize, object: &Object, anchor: DVec2, radius: f64| {
            let own = camera.scale_at(object.at);
            let base =
                bases.get(index).copied().unwrap_or(Base { clearance: object.at.z, ..Base::default() });
            let (slope, radius) = (base.slope.as_dvec2(), radius * (1.0 + f64::from(base.slope.length())));
            let fall = (base.clearance * own + radius - lowest * (own / px_per_m)).max(0.0);
            let (sun, stance) =
                (camera.setting.sun.map_or(DVec3::ZERO, |sun| sun / sun.z), camera.stance_of(object));
            let shadow = anchor
                - (camera.setting.view_from_local * stance.seen(sun.truncate()).extend(sun.z)).truncate()
                    * fall;
            let slide = camera.setting.slide(&stance, slope).filter(|_| slope != DVec2::ZERO);
            let sloped = slide.map_or(shadow, |slide| anchor + camera.bend_of(slide) * fall);
            let below = anchor - camera.setting.view_from_local.z_axis.truncate() * fall;
            let pad = radius + trimmings(object, object.size(own)) + f64::from(2 + base.bend);
            Rect::covering(
                anchor.min(shadow).min(sloped).min(below) - pad,
                anchor.max(shadow).max(sloped).max(below) + pad,
            )
        };
        let canvas = Rect::new(glam::IVec2::ZERO, scene.size);
        let most_reach = |object: &Object| match &object.kind {
            Kind::Tree(_) => tree::MAX_REACH,
            Kind::Figure(figure) if figure.model().is_some() => MAX_MESH_REACH,
            _ => MAX_REACH,
        };
        // Each object's reach, whether it is flung too far, and its size if it asks for the sun at one point.
        let measure = |(index, object): (usize, &Object)| {
            if !camera.shows(object.at) {
                return (Rect::default(), (false, 0));
            }
            let is_glyph = camera.in_crowd(object) || !painter.traces(object, &camera);
            let size = if is_glyph { object.size(camera.scale_at(object.at)).min(1e5) as i32 } else { 0 };
            if object.absent {
                return (Rect::default(), (false, size));
            }
            let (anchor, radius) = (camera.screen(object.at), radius(object));
            let reach = reach(index, object, anchor, radius);
            (
                reach,
                (
                    reach.touches(canvas)
                        && (radius > most_reach(object) || anchor.abs().max_element() > 1e8),
                    size,
                ),
            )
        };
        let (reaches, notes): (Vec<Rect>, Vec<(bool, i32)>) =
            objects.par_iter().enumerate().with_min_len(SHARE).map(measure).unzip();
        if let Some(index) = notes.iter().position(|own| own.0) {
            let (name, kind) = (&scene.name, objects[index].kind_name());
            let most = most_reach(&objects[index]);
            let cause = match (radius(&objects[index]), objects[index].sizing_key()) {
                (radius, key) if radius > most => {
                    format!("reaches more than {most} pixels from its anchor: lower `{key}`")
                }
                _ => "stands more than 100000000 pixels from the canvas: lower `px_per_m`".into(),
            };
            return Err(Error::input(format!("{name}: object {}, a {kind}, {cause}", scene.id_of(index).0)));
        }
        // A glyph asks for the sun at one point, as does one of a crowd. That may lie outside a region that holds
        // some of it.
        let margin = 24 + 2 * notes.iter().map(|own| own.1).max().unwrap_or(0);
        let light = camera.light(&scene.sun);
        let mut prepared =
            Self { scene, objects, bases, camera, light, painter, reaches, margin, setting_key: 0 };
        prepared.setting_key = prepared.setting_key();
        prepared.check_load().map(|()| prepared)
    }

    /// How many steps of haze lie before what is drawn at this scale, with the fraction toward the next.
    pub fn haze(&self, px_per_m: f64) -> f64 {
        let (Some(view), Some(backdrop)) = (self.camera.perspective, &self.scene.backdrop) else {
            return 0.0;
        };
        backdrop.haze(&view, self.camera.px_per_m / px_per_m)
    }

    /// About how many square pixels of the canvas its traced objects take up, overlaps counted.
    pub fn traced_area(&self) -> f64 {
        let canvas = Rect::new(glam::IVec2::ZERO, self.scene.size);
        let area = |(object, reach): (&Object, &Rect)| {
            let side = object.reach() * object.scale(self.camera.scale_at(object.at));
            if self.painter.traces(object, &self.camera) {
                (side * side / 4.0).min(reach.intersect(canvas).area() as f64)
            } else {
                0.0
            }
        };
        self.objects.iter().zip(&self.reaches).map(area).sum()
    }

    /// The index of every object that may show in a region or shade something there, in order.
    pub fn near(&self, region: Rect) -> Vec<u32> {
        // Between objects of different scales, what shades a pixel need not be drawn anywhere near it.
        let canvas = Rect::new(glam::IVec2::ZERO, self.scene.size);
        let region = if self.camera.perspective.is_some() { canvas.grow(LANDSCAPE_MARGIN) } else { region }
            .grow(self.margin);
        (0..).zip(&self.reaches).filter(|(_, reach)| reach.touches(region)).map(|(index, _)| index).collect()
    }

    /// How the camera sees the terrain, if there is one.
    pub fn sight(&self) -> Option<Sight<'_>> {
        self.scene.terrain.as_deref().map(|terrain| Sight::new(&self.camera, terrain))
    }

    /// How an object stands, if the ground has heights.
    #[inline]
    pub fn base(&self, index: usize) -> Option<&Base> {
        self.bases.get(index)
    }

    /// The camera that gives an object its form.
    #[inline]
    pub fn camera_for(&self, index: usize) -> Cow<'_, Camera> {
        let mut camera = self.camera.at(self.objects[index].at);
        self.base(index).into_iter().for_each(|&base| camera.to_mut().base = Some(base));
        camera
    }

    #[inline]
    pub fn frame(&self, index: usize) -> Frame {
        self.camera.frame(&self.objects[index], self.base(index))
    }

    pub fn body(&self, index: usize) -> (Body, Subject) {
        let (object, camera, frame) = (&self.objects[index], &*self.camera_for(index), self.frame(index));
        let (subject, shapes) = match &object.kind {
            Kind::Block(block) => {
                let ground = self.scene.heights().map(|terrain| (terrain, self.scene.objects[index].at.z));
                Subject::of_block(Block::new(object, block, &self.camera, ground))
            }
            _ => Subject::new(object, camera, self.painter),
        };
        let (view, size) = (camera.setting.view(&frame), object.size(camera.px_per_m));
        let (form, probes) = match &subject {
            Subject::Tube(_) | Subject::Mesh(_) | Subject::Stamp | Subject::Block(_) => (0.0, Vec::new()),
            Subject::Stone(stone) => (if stone.traced { 0.0 } else { size }, stone.probes()),
            Subject::Log(log) => (size / 4.0, log.probes()),
            Subject::Figure(figure) => (0.0, figure.probes()),
            // It is drawn upright, however far the camera looks down on its shapes.
            Subject::Tree(tree) => {
                (tree.width / 4.0 + tree.height * (1.0 + view.matrix3.z_axis.y), tree.probes())
            }
            Subject::FigureGlyph(_) => {
                (object.reach() * object.scale(camera.px_per_m), vec![DVec3::Z * size / 2.0])
            }
        };
        let anchor = Rect::of_pixel(glam::IVec2::ZERO);
        let mut window = if shapes.is_empty() { anchor } else { bounds(&shapes, &view) };
        // A figure's pool of shadow and a plain style's shadow lie straight below, however far that is.
        let pooled = matches!(&object.kind, Kind::Figure(figure) if !figure.is_as_is())
            || matches!(&object.kind, Kind::Tube(tube) if tube.style.is_some());
        if let Some(ground) = frame.ground.filter(|&ground| pooled && ground > -MAX_REACH) {
            let (x, y) = (DVec3::X.with_z(frame.slope.x.into()), DVec3::Y.with_z(frame.slope.y.into()));
            let flat = view * glam::DAffine3::from_cols(x, y, DVec3::ZERO, DVec3::Z * ground.min(0.0));
            window = window
                .union(bounds(&shapes, &flat))
                .union(Rect::of_pixel(crate::grid::pixel_at(flat.translation.truncate())));
        }
        let window = window.grow((form + trimmings(object, size)).ceil() as i32);
        let whole = matches!(
            subject,
            Subject::Stone(_) | Subject::Figure(_) | Subject::FigureGlyph(_) | Subject::Tree(_)
        );
        let (id, coarse_shadow) =
            (index as u32 + 1, pooled && matches!(subject, Subject::Figure(_) | Subject::Mesh(_)));
        (Body { id, frame, shapes, probes, window, whole, coarse_shadow, ..Body::default() }, subject)
    }
}
