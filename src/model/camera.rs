//! The camera, and the light as it sees it. It draws every object orthographically. In a landscape, each has the
//! scale of its own distance, and only their anchors are in perspective.

use super::base::Base;
use crate::raster::{DEPTH_UNITS, Frame, Setting};
use crate::scene::{Kind, Object, Perspective, Scene, Sun};
use glam::{DMat3, DQuat, DVec2, DVec3, I64Vec2, Vec3, dvec2};
use std::borrow::Cow;

/// Places on screen are rounded to this many parts of a pixel. That is far finer than a sample, and far
/// coarser than the rounding that a pan brings, which therefore changes nothing.
const PARTS: f64 = 65_536.0;
/// In pixels.
const MIN_CASTER: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// At the target.
    pub px_per_m: f64,
    pub perspective: Option<Perspective>,
    pub elevation: f64,
    pub azimuth: f64,
    pub setting: Setting,
    pub target: DVec3,
    /// Where it gives one object its form on ground that has heights, how that stands.
    pub base: Option<Base>,
    /// The screen's right, in the world.
    pub turn: DVec2,
    pub(super) local_from_world: DMat3,
    /// The middle of the canvas, or in a landscape, of the horizon.
    middle: DVec2,
    solid_ground: bool,
    pub(super) has_heights: bool,
    crowd: bool,
}

/// Directions in the axes of the normal buffer: x right, y up, z toward the viewer.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// Toward the sun, or toward the brightest of the sky under overcast.
    pub sun: Vec3,
    pub up: Vec3,
    pub overcast: bool,
}

/// The line over the ground that a row of pixels shows.
#[derive(Clone, Copy, Debug)]
pub struct GroundRow {
    /// How far away it lies, in the metres of [`Camera::plan`].
    pub y: f64,
    pub px_per_m: f64,
    /// Rows to a metre of depth.
    pub rows_per_m: f64,
}

impl Light {
    /// The direction on screen, −1 or 1, of the side that the sun is on.
    pub fn side(&self) -> i32 {
        if self.sun.x > 1e-4 { 1 } else { -1 }
    }
}

impl Sun {
    fn direction(&self, camera_azimuth: f64) -> DVec3 {
        let (sin, cos) = self.elevation.to_radians().sin_cos();
        (DVec2::from_angle((self.azimuth - camera_azimuth).to_radians()) * cos).extend(sin)
    }
}

impl Camera {
    pub fn new(scene: &Scene, px_per_m: f64, target: DVec3) -> Self {
        let (elevation, azimuth) = (scene.camera.elevation, scene.camera.azimuth);
        let perspective = scene.camera.perspective(scene.size, px_per_m, target);
        let middle = scene.size.as_dvec2() / 2.0;
        Self {
            px_per_m,
            perspective,
            elevation,
            azimuth,
            setting: Setting::new(
                elevation,
                (!scene.sun.hour.is_overcast()).then(|| scene.sun.direction(azimuth)),
            ),
            local_from_world: DMat3::from_rotation_z(-azimuth.to_radians()),
            base: None,
            turn: DVec2::from_angle(azimuth.to_radians()),
            // A landscape's eye is as high over its target as it would be over level ground.
            target: match (perspective, scene.heights()) {
                (None, _) => target,
                (Some(_), Some(_)) if scene.camera.has_height => {
                    target.with_z(scene.camera.target.unwrap_or(target).z)
                }
                (Some(_), _) => scene.over_ground(target.with_z(0.0)),
            },
            middle: perspective.map_or(middle, |view| middle.with_y(view.horizon.into()))
                - scene.camera.shift,
            solid_ground: scene.ground.solid,
            has_heights: scene.heights().is_some(),
            crowd: scene.crowd.is_some(),
        }
    }

    /// Pixels to a metre of what stands at a point.
    #[inline]
    pub fn scale_at(&self, at: DVec3) -> f64 {
        self.perspective.as_ref().map_or(self.px_per_m, |view| self.px_per_m / view.zoom(at))
    }

    /// The orthographic camera that gives its form, though not its place, to what stands at a point.
    #[inline]
    pub fn at(&self, at: DVec3) -> Cow<'_, Self> {
        match self.perspective {
            Some(_) => Cow::Owned(Self { px_per_m: self.scale_at(at), perspective: None, ..*self }),
            None => Cow::Borrowed(self),
        }
    }

    /// Whether a point is neither behind a landscape's eye nor past its horizon.
    pub fn shows(&self, at: DVec3) -> bool {
        self.perspective.as_ref().is_none_or(|view| view.shows(at))
    }

    pub fn light(&self, sun: &Sun) -> Light {
        let seen =
            |local: DVec3| (self.setting.view_from_local * local * DVec3::new(1.0, -1.0, 1.0)).as_vec3();
        let (toward, overcast) = (sun.direction(self.azimuth), sun.hour.is_overcast());
        let toward = if overcast { (toward.truncate() / 2.0).extend(1.0).normalize() } else { toward };
        Light { sun: seen(toward), up: seen(DVec3::Z), overcast }
    }

    /// The way that an object faces, in radians from the screen's right.
    pub fn heading(&self, object: &Object) -> f64 {
        (object.heading - self.azimuth).rem_euclid(360.0).to_radians()
    }

    /// That as a direction in local axes.
    #[inline]
    pub fn ahead(&self, object: &Object) -> DVec2 {
        DVec2::from_angle(self.heading(object))
    }

    /// What lays an object on the slope of its base.
    pub(super) fn tilt(&self, object: &Object) -> Option<DQuat> {
        self.base?.tilt(self.ahead(object))
    }

    /// A local direction to the sun, in the world.
    #[inline]
    pub fn world_sun(&self, sun: DVec3) -> DVec3 {
        self.turn.rotate(sun.truncate()).extend(sun.z)
    }

    /// In metres at a scale: the ground's shadows leave out what is narrower.
    #[inline]
    pub fn least_step(&self, px_per_m: f64) -> f64 {
        MIN_CASTER / px_per_m
    }

    /// From a pixel of the ground to where a plane has the same ray of the sun, for each pixel that the ground is over it.
    #[inline]
    pub fn bend_of(&self, slide: DVec2) -> DVec2 {
        slide - self.setting.view_from_local.z_axis.truncate()
    }

    /// A step in the world, in local axes and pixels.
    pub fn local(&self, step: DVec3) -> DVec3 {
        self.local_from_world * step * self.px_per_m
    }

    /// The step in the world that moves a point this many pixels on screen and leaves its depth.
    pub fn world_step(&self, pixels: DVec2) -> DVec3 {
        (self.setting.view_from_local * self.local_from_world).transpose() * pixels.extend(0.0)
            / self.px_per_m
    }

    /// How far a step in the world goes on screen.
    pub fn across(&self, step: DVec3) -> DVec2 {
        (self.setting.view_from_local * self.local(step)).truncate()
    }

    /// The column and row of a point.
    pub fn screen(&self, at: DVec3) -> DVec2 {
        let place = match &self.perspective {
            Some(view) => {
                let (local, zoom) = (self.local(at - self.target), view.zoom(at));
                dvec2(local.x, self.setting.view_from_local.z_axis.y * local.z) / zoom
                    + DVec2::Y * view.rows(zoom)
            }
            None => self.across(at - self.target),
        };
        ((place + self.middle) * PARTS).map(crate::grid::nearest) / PARTS
    }

    /// Whether it is a figure that shares its drawing.
    pub fn in_crowd(&self, object: &Object) -> bool {
        self.crowd && matches!(&object.kind, Kind::Figure(figure) if !figure.is_as_is())
    }

    /// The pixel corner nearest a point.
    pub fn corner(&self, at: DVec3) -> DVec2 {
        (self.screen(at) + 0.5).floor()
    }

    /// The pixel corner to which the ground and the sky are fixed: the world's origin, or a landscape's
    /// vanishing point.
    pub fn datum(&self) -> I64Vec2 {
        if self.perspective.is_some() { self.middle.floor().as_i64vec2() } else { self.origin() }
    }

    /// The same, with its fraction of a pixel.
    pub fn exact_datum(&self) -> DVec2 {
        if self.perspective.is_some() { self.middle } else { self.screen(DVec3::ZERO) }
    }

    /// The point of the world at a place in its plan.
    #[inline]
    pub fn off_plan(&self, at: DVec2) -> DVec2 {
        self.turn.rotate(at) + if self.perspective.is_some() { self.target.truncate() } else { DVec2::ZERO }
    }

    /// The level ground at a distance in its plan.
    pub fn ground_line(&self, y: f64) -> GroundRow {
        let Some(view) = &self.perspective else {
            let rows_per_m = (-self.setting.view_from_local.y_axis.y).max(1e-3) * self.px_per_m;
            return GroundRow { y, px_per_m: self.px_per_m, rows_per_m };
        };
        let zoom = 1.0 + y / view.distance;
        GroundRow {
            y,
            px_per_m: self.px_per_m / zoom,
            rows_per_m: view.power * view.rows(zoom) / (zoom * view.distance),
        }
    }

    /// A point of the ground in metres to the right and away: from the world's origin, or a landscape's target.
    pub fn plan(&self, at: DVec2) -> DVec2 {
        let from = if self.perspective.is_some() { self.target } else { DVec3::ZERO };
        (self.local_from_world * (at.extend(0.0) - from)).truncate()
    }

    /// What lies this many rows under the datum, unless that is sky or the ground is edge-on.
    pub fn ground_row(&self, rows: f64) -> Option<GroundRow> {
        let Some(view) = &self.perspective else {
            let rows_per_m = -self.setting.view_from_local.y_axis.y * self.px_per_m;
            return (rows_per_m > 0.0).then(|| GroundRow {
                y: -rows / rows_per_m,
                px_per_m: self.px_per_m,
                rows_per_m,
            });
        };
        (rows > 0.0).then(|| view.zoom_at(rows)).map(|zoom| GroundRow {
            y: (zoom - 1.0) * view.distance,
            px_per_m: self.px_per_m / zoom,
            rows_per_m: view.power * rows / (zoom * view.distance),
        })
    }

    /// The point of the ground that shows at a column and row, unless that is sky or the ground is edge-on.
    pub fn ground_at(&self, pixel: DVec2) -> Option<DVec2> {
        let from =
            if self.perspective.is_some() { self.middle } else { self.screen(self.target.with_z(0.0)) };
        let row = self.ground_row(pixel.y - from.y)?;
        let step = DVec3::new((pixel.x - from.x) / row.px_per_m, row.y, 0.0);
        Some((self.target + self.local_from_world.transpose() * step).truncate())
    }

    /// The pixel corner nearest the world's origin.
    pub fn origin(&self) -> I64Vec2 {
        self.corner(DVec3::ZERO).as_i64vec2()
    }

    /// The frame of an object that is near the canvas.
    pub fn frame(&self, object: &Object, base: Option<&Base>) -> Frame {
        let Object { at, snap, .. } = *object;
        let place = if snap { self.corner(at) } else { self.screen(at) };
        // Each depth is rounded from the world's origin, so that the target cannot change their order.
        let depth =
            |at: DVec3| (-(self.setting.view_from_local * self.local(at)).z * DEPTH_UNITS).round() as i64;
        Frame {
            pixel: place.floor().as_ivec2(),
            fraction: place - place.floor(),
            depth: depth(at) - depth(self.target),
            world: self.local(at),
            ground: self
                .solid_ground
                .then_some(-base.map_or(at.z, |base| base.clearance) * self.scale_at(at)),
            slope: base.map_or(glam::Vec2::ZERO, |base| base.slope),
            stance: self.stance_of(object),
        }
    }
}
