//! The orthographic camera, and the light as it sees it.

use crate::raster::{DEPTH_UNITS, Frame, Setting};
use crate::scene::{Object, Scene, Sun};
use glam::{DMat3, DVec2, DVec3, I64Vec2, Vec3};

/// Places on screen are rounded to this many parts of a pixel. That is far finer than a sample, and far
/// coarser than the rounding that a pan brings, which therefore changes nothing.
const PARTS: f64 = 65_536.0;
/// From a camera lower than this, half a row is too long a way on the ground for a foot to make up.
const LEAST_ELEVATION_FOR_ROWS: f64 = 20.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub px_per_m: f64,
    pub elevation: f64,
    pub azimuth: f64,
    pub setting: Setting,
    pub target: DVec3,
    local_from_world: DMat3,
    middle: DVec2,
    solid_ground: bool,
}

/// Directions in the axes of the normal buffer: x right, y up, z toward the viewer.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// Toward the sun, or toward the brightest of the sky under overcast.
    pub sun: Vec3,
    pub up: Vec3,
    pub overcast: bool,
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
        Self {
            px_per_m,
            elevation,
            azimuth,
            setting: Setting::new(
                elevation,
                (!scene.sun.hour.overcast).then(|| scene.sun.direction(azimuth)),
            ),
            local_from_world: DMat3::from_rotation_z(-azimuth.to_radians()),
            target,
            middle: scene.size.as_dvec2() / 2.0 - scene.camera.shift,
            solid_ground: scene.ground.solid,
        }
    }

    pub fn light(&self, sun: &Sun) -> Light {
        let seen =
            |local: DVec3| (self.setting.view_from_local * local * DVec3::new(1.0, -1.0, 1.0)).as_vec3();
        let (toward, overcast) = (sun.direction(self.azimuth), sun.hour.overcast);
        let toward = if overcast { (toward.truncate() / 2.0).extend(1.0).normalize() } else { toward };
        Light { sun: seen(toward), up: seen(DVec3::Z), overcast }
    }

    /// The way that an object faces, in radians from the screen's right.
    pub fn heading(&self, object: &Object) -> f64 {
        (object.heading - self.azimuth).rem_euclid(360.0).to_radians()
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

    /// The step over the ground that goes this far on screen. A low camera sees none as going up or down.
    pub fn ground_step(&self, pixels: DVec2) -> DVec2 {
        let rows = if self.elevation < LEAST_ELEVATION_FOR_ROWS { 0.0 } else { pixels.y };
        let local = DVec3::new(pixels.x, -rows / self.elevation.to_radians().sin().max(1e-9), 0.0);
        (self.local_from_world.transpose() * local).truncate() / self.px_per_m
    }

    /// The column and row of a point.
    pub fn screen(&self, at: DVec3) -> DVec2 {
        ((self.across(at - self.target) + self.middle) * PARTS).round() / PARTS
    }

    /// The pixel corner nearest a point.
    pub fn corner(&self, at: DVec3) -> DVec2 {
        (self.screen(at) + 0.5).floor()
    }

    /// The step over the ground to an anchor from the corner that it is drawn at.
    pub fn lag(&self, at: DVec3) -> DVec2 {
        self.ground_step(self.screen(at) - self.corner(at))
    }

    /// The pixel corner nearest the world's origin, to which the ground's pattern is fixed.
    pub fn origin(&self) -> I64Vec2 {
        self.corner(DVec3::ZERO).as_i64vec2()
    }

    /// The frame of an object that is near the canvas.
    pub fn frame(&self, at: DVec3, snap: bool) -> Frame {
        let place = if snap { self.corner(at) } else { self.screen(at) };
        // Each depth is rounded from the world's origin, so that the target cannot change their order.
        let depth =
            |at: DVec3| (-(self.setting.view_from_local * self.local(at)).z * DEPTH_UNITS).round() as i64;
        Frame {
            pixel: place.floor().as_ivec2(),
            fraction: place - place.floor(),
            depth: depth(at) - depth(self.target),
            world: self.local(at),
            ground: self.solid_ground.then_some(-at.z * self.px_per_m),
        }
    }
}
