//! A river cobble: flattened, fatter at one end, lumpy, and keeping its planes.

use super::Camera;
use crate::random::Seed;
use crate::raster::{self, Cut, FOLD, Form, LUMP_FOCUS, Lump, MIN_RADIUS, Shape};
use crate::scene::{self, Object};
use glam::{DAffine3, DQuat, DVec2, DVec3, dvec2, dvec3};
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

/// Edges are worn over this share of the stone's length. A wider blend erases the planes.
const WEAR: f64 = 0.02;

/// Directions spread evenly over the sphere, at which a stone is measured.
static DIRECTIONS: LazyLock<Vec<DVec3>> = LazyLock::new(|| {
    const COUNT: i32 = 96;
    let spiral = (0..COUNT).map(|n| {
        let z = 1.0 - f64::from(2 * n + 1) / f64::from(COUNT);
        (DVec2::from_angle(f64::from(n) * PI * (3.0 - 5_f64.sqrt())) * (1.0 - z * z).sqrt()).extend(z)
    });
    let corners =
        (0..8).map(|n| DVec3::from([1, 2, 4].map(|bit| if n & bit == 0 { -1.0 } else { 1.0 })).normalize());
    spiral.chain(corners).chain(DVec3::AXES).chain(DVec3::AXES.map(|axis| -axis)).collect()
});

pub struct Stone {
    pub size: f64,
    pub traced: bool,
    /// The height of its top.
    top: f64,
}

/// How far the lumps put the surface from the centre, in each of `DIRECTIONS`.
fn radii(stone: &raster::Stone) -> Vec<f64> {
    let (mut sums, mut heights) = (vec![0.0; DIRECTIONS.len()], Vec::with_capacity(DIRECTIONS.len()));
    for lump in &stone.lumps {
        heights.clear();
        heights.extend(
            DIRECTIONS.iter().map(|direction| (LUMP_FOCUS * (direction.dot(lump.direction) - 1.0)) as f32),
        );
        heights.iter_mut().for_each(|height| *height = height.exp());
        sums.iter_mut().zip(&heights).for_each(|(sum, &height)| *sum += lump.weight * f64::from(height));
    }
    sums.into_iter().map(|sum| (1.0 + sum).max(MIN_RADIUS)).collect()
}

/// A point of the round stone, made lopsided.
#[inline]
fn warped(stone: &raster::Stone, p: DVec3) -> DVec3 {
    let warp =
        |v: f64, linear: f64, square: f64| v * (linear + square * v).max(linear * (1.0 + FOLD.sqrt()) / 2.0);
    let DVec2 { x: g, y: h } = stone.lopsided;
    dvec3(warp(p.x, 1.0, g), warp(p.y, (1.0 + h * p.x).max(0.1), g / 2.0), p.z)
}

/// The point of the uncut surface in each of `DIRECTIONS`, in unit axes.
fn surface(stone: &raster::Stone) -> Vec<DVec3> {
    let (n, mut points) = (stone.exponent, DIRECTIONS.clone());
    points.iter_mut().zip(radii(stone)).for_each(|(point, radius)| *point *= radius);
    if n != 2.0 {
        for (point, direction) in points.iter_mut().zip(&*DIRECTIONS) {
            *point /= direction.abs().powf(n).element_sum().powf(n.recip());
        }
    }
    points.iter_mut().for_each(|point| *point = warped(stone, *point));
    points
}

/// The most that a measure comes to at some points, or 0.
fn greatest(points: &[DVec3], measure: impl Fn(DVec3) -> f64) -> f64 {
    points.iter().map(|&point| measure(point)).fold(0.0, |most, own| if own > most { own } else { most })
}

/// The flat top, then side cuts spaced evenly: random directions would bunch, and leave half an egg.
fn cuts(facets: u8, seed: Seed, centre: DVec3, points: &[DVec3]) -> Vec<Cut> {
    let cut = |normal: DVec3, share: f64| {
        let reach = greatest(points, |point| point.dot(normal));
        Cut { normal, offset: normal.dot(centre) + reach * share }
    };
    let side = |n: u8| {
        let own = seed.at(n);
        let around = TAU
            * (seed.of("start").unit()
                + (f64::from(n) + 0.35 * own.of("around").signed()) / f64::from(facets));
        let (sin, cos) = own.of("up").between(10.0, 55.0).to_radians().sin_cos();
        cut((DVec2::from_angle(around) * cos).extend(sin), own.of("depth").between(0.72, 0.92))
    };
    let top = (facets > 0).then(|| cut(DVec3::Z, seed.of("top").between(0.78, 0.9)));
    top.into_iter().chain((0..facets).map(side)).collect()
}

impl Stone {
    pub(super) fn new(
        object: &Object,
        spec: &scene::Stone,
        camera: &Camera,
        traced: bool,
        shapes: &mut Vec<Shape>,
    ) -> Self {
        let (scale, size, seed) =
            (object.scale(camera.px_per_m), object.size(camera.px_per_m), object.seed.of("form"));
        let (axes, centre) = (spec.semi_axes() * scale, DVec3::Z * spec.rise() * scale);
        if traced {
            let turn = DQuat::from_rotation_z((object.heading - camera.azimuth).to_radians());
            let lump = |n: usize| {
                let seed = seed.of("lump").at(n as i64);
                Lump {
                    direction: seed.direction(),
                    weight: spec.lump * seed.of("weight").normal().clamp(-2.0, 2.0),
                }
            };
            let mut stone = raster::Stone {
                local_from_unit: DAffine3::from_scale_rotation_translation(axes, turn, centre),
                exponent: spec.exponent,
                lumps: std::array::from_fn(lump),
                lopsided: dvec2(seed.of("g").signed(), 0.7 * seed.of("h").signed()) * spec.lopsided,
                bound: 0.0,
                wear: WEAR * size,
            };
            let mut points = surface(&stone);
            // The farthest point may lie between those measured, the more so on a rough stone.
            let slack = 1.03 + 0.2 * (spec.lump + spec.lopsided) + 0.01 * (spec.exponent - 2.0).abs();
            stone.bound = slack * greatest(&points, DVec3::length_squared).sqrt();
            points.iter_mut().for_each(|point| *point = stone.local_from_unit.transform_vector3(*point));
            let mut cuts = cuts(spec.facets, seed, centre, &points);
            if let Some(tilt) = camera.tilt(object) {
                stone.local_from_unit = DAffine3::from_quat(tilt) * stone.local_from_unit;
                cuts.iter_mut().for_each(|cut| cut.normal = tilt * cut.normal);
            }
            shapes.push(Shape { form: Form::Stone(Box::new(stone)), cuts, visible: true });
        }
        Self { size, traced, top: centre.z + axes.z }
    }

    pub fn top(&self) -> DVec3 {
        DVec3::Z * self.top
    }

    pub(super) fn probes(&self) -> Vec<DVec3> {
        if self.traced { Vec::new() } else { vec![self.top()] }
    }
}
