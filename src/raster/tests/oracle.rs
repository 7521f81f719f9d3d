//! A slow and obvious rasterizer in f64. It shares the input types with the real ones and no code: every
//! ray is tried against every shape, cones by solving for their side and two balls, stones by small steps, and
//! meshes by solving for where it meets the plane of each triangle.

use crate::raster::{Body, Cone, Form, Posed, Shape, Stone};
use glam::{DVec3, IVec2, dvec3};

pub struct World<'a> {
    pub elevation: f64,
    pub sun: Option<DVec3>,
    pub bodies: &'a [Body],
}

#[derive(Debug, Default)]
pub struct Pixel {
    pub id: u32,
    pub coverage: u8,
    /// In pixels.
    pub depth: f64,
    pub normal: DVec3,
    pub footprint: u8,
    pub shaded: bool,
    pub stone: bool,
}

/// The points origin + t·toward. Larger t is nearer the eye or the sun.
#[derive(Clone, Copy)]
struct Ray {
    origin: DVec3,
    toward: DVec3,
}

impl Ray {
    fn at(&self, t: f64) -> DVec3 {
        self.origin + self.toward * t
    }
}

fn roots(a: f64, half_b: f64, c: f64) -> Vec<f64> {
    let square = half_b * half_b - a * c;
    if square <= 0.0 {
        return vec![];
    }
    let q = -(half_b + square.sqrt().copysign(half_b));
    [q / a, c / q].into_iter().filter(|t| t.is_finite()).collect()
}

/// Every point where the ray crosses either ball or the side between them, with its normal.
fn cone_crossings(cone: &Cone, ray: Ray) -> Vec<(f64, DVec3)> {
    let round = |v: DVec3| v + cone.across * v.dot(cone.across) * (1.0 / cone.squash - 1.0);
    let [a, b] = cone.ends;
    let ray = Ray { origin: round(ray.origin - a.centre), toward: round(ray.toward) };
    let end = round(b.centre - a.centre);
    let mut found = vec![];
    for (centre, radius) in [(DVec3::ZERO, a.radius), (end, b.radius)] {
        let from = ray.origin - centre;
        for t in
            roots(ray.toward.length_squared(), from.dot(ray.toward), from.length_squared() - radius * radius)
        {
            found.push((t, ray.at(t) - centre));
        }
    }
    let length = end.length();
    if length > (a.radius - b.radius).abs() {
        // The side is where ρ·cos + h·sin = a.radius, for ρ from the axis and h along it.
        let (axis, sin) = (end / length, (a.radius - b.radius) / length);
        let cos2 = 1.0 - sin * sin;
        let (o, d) = (ray.origin.reject_from_normalized(axis), ray.toward.reject_from_normalized(axis));
        let (r0, r1) = (a.radius - sin * ray.origin.dot(axis), -sin * ray.toward.dot(axis));
        for t in roots(cos2 * d.dot(d) - r1 * r1, cos2 * o.dot(d) - r0 * r1, cos2 * o.dot(o) - r0 * r0) {
            let h = ray.at(t).dot(axis);
            if h >= a.radius * sin && h <= length + b.radius * sin {
                found.push((t, (o + d * t).normalize_or_zero() * cos2.sqrt() + axis * sin));
            }
        }
    }
    found.into_iter().map(|(t, normal)| (t, round(normal).normalize_or_zero())).collect()
}

/// The point's distance from the centre over the surface's in that direction.
fn stone_ratio(stone: &Stone, unit: DVec3) -> f64 {
    let (g, h) = (stone.lopsided.x, stone.lopsided.y);
    // The root of a·v² + b·v = w that is near w/b. Short of the fold of the warp it carries on in a line.
    let unwarp = |a: f64, b: f64, w: f64| match b * b + 4.0 * a * w {
        square if square < 0.16 * b * b => w / (0.7 * b),
        _ if a.abs() < 1e-9 => w / b,
        square => (square.sqrt() - b) / (2.0 * a),
    };
    let x = unwarp(g, 1.0, unit.x);
    let p = dvec3(x, unwarp(g / 2.0, (1.0 + h * x).max(0.1), unit.y), unit.z);
    let d = p.normalize_or_zero();
    let lumps: f64 =
        stone.lumps.iter().map(|lump| lump.weight * (2.5 * (d.dot(lump.direction) - 1.0)).exp()).sum();
    let n = stone.exponent;
    let norm = if n == 2.0 { p.length() } else { p.abs().powf(n).element_sum().powf(1.0 / n) };
    norm / (1.0 + lumps).max(0.25)
}

fn stone_entry(stone: &Stone, shape: &Shape, ray: Ray, low: f64, high: f64) -> Option<(f64, DVec3)> {
    let to_unit = stone.local_from_unit.inverse();
    let ratio = |p: DVec3| stone_ratio(stone, to_unit.transform_point3(p));
    let (o, d) = (to_unit.transform_point3(ray.origin), to_unit.transform_vector3(ray.toward));
    let [one, other] = roots(d.dot(d), o.dot(d), o.dot(o) - stone.bound * stone.bound)[..] else {
        return None;
    };
    let (low, high) = (low.max(one.min(other)), high.min(one.max(other)));
    let stride = (high - low) / 150.0;
    let first =
        (0..=150).filter(|_| low < high).find(|&n| ratio(ray.at(high - stride * f64::from(n))) < 1.0)?;
    let mut inside = high - stride * f64::from(first);
    let mut outside = (inside + stride).min(high);
    for _ in 0..30 {
        let middle = (inside + outside) / 2.0;
        *(if ratio(ray.at(middle)) < 1.0 { &mut inside } else { &mut outside }) = middle;
    }
    let p = ray.at(inside);
    let dome = DVec3::from(DVec3::AXES.map(|axis| ratio(p + axis * 1e-5) - ratio(p - axis * 1e-5)))
        .normalize_or_zero();
    let weight = |gap: f64| (1.0 - gap / stone.wear).max(0.0);
    let dome = dome * weight(p.distance(stone.local_from_unit.translation) * (1.0 / ratio(p) - 1.0));
    let cuts: DVec3 = shape.cuts.iter().map(|cut| cut.normal * weight(cut.offset - cut.normal.dot(p))).sum();
    Some((inside, (dome + cuts).normalize_or_zero()))
}

/// A mesh is only a surface, so the ground leaves it no cut face.
fn mesh_entry(posed: &Posed, ray: Ray, low: f64, high: f64) -> Option<(f64, DVec3)> {
    let points: Vec<DVec3> = posed.points().collect();
    let crossing = |triangle: &crate::mesh::Triangle| {
        let [a, b, c] = triangle.corners.map(|corner| points[corner as usize]);
        let sides = glam::DMat3::from_cols(b - a, c - a, -ray.toward);
        let DVec3 { x: u, y: v, z: t } =
            (sides.determinant() != 0.0).then(|| sides.inverse() * (ray.origin - a))?;
        let (normal, side) = ((b - a).cross(c - a).normalize(), f64::from(triangle.map_side()));
        let is_hole =
            || side > 0.0 && posed.mesh.maps[triangle.cell((u * side) as u32, (v * side) as u32)] == u8::MAX;
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > low && t <= high && !is_hole())
            .then(|| (t, normal * normal.dot(ray.toward).signum()))
    };
    posed.mesh.triangles.iter().filter_map(crossing).max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The largest t over `low` at which the ray is in the shape and above the ground, and the normal there.
fn entry(shape: &Shape, ground: Option<f64>, ray: Ray, mut low: f64) -> Option<(f64, DVec3)> {
    let mut cap = (f64::MAX, DVec3::ZERO);
    let planes = shape.cuts.iter().map(|cut| (cut.normal, cut.offset)).chain(ground.map(|z| (-DVec3::Z, -z)));
    for (normal, offset) in planes {
        let (rate, room) = (normal.dot(ray.toward), offset - normal.dot(ray.origin));
        if rate.abs() < 1e-12 {
            if room < 0.0 {
                return None;
            }
        } else if rate < 0.0 {
            low = low.max(room / rate);
        } else if room / rate < cap.0 {
            cap = (room / rate, normal);
        }
    }
    match &shape.form {
        Form::Stone(stone) => stone_entry(stone, shape, ray, low, cap.0),
        Form::Mesh(posed) => mesh_entry(posed, ray, low, cap.0),
        Form::Cone(cone) => {
            let crossings = cone_crossings(cone, ray);
            let back = crossings.iter().map(|hit| hit.0).reduce(f64::min)?;
            let front = crossings.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(if cap.0 < front.0 { cap } else { front }).filter(|hit| hit.0 >= back.max(low))
        }
    }
}

impl World<'_> {
    fn blocks(&self, body: &Body, point: DVec3) -> bool {
        self.sun.is_some_and(|sun| {
            let ray = Ray { origin: point, toward: sun.with_z(sun.z.max(0.08)) };
            body.shapes.iter().any(|shape| entry(shape, None, ray, 0.0).is_some())
        })
    }

    pub fn pixel(&self, pixel: IVec2) -> Pixel {
        let (sin, cos) = self.elevation.to_radians().sin_cos();
        let (up, toward) = (dvec3(0.0, sin, cos), dvec3(0.0, -cos, sin));
        let mut samples: Vec<_> =
            (0..16).map(|n| glam::dvec2(f64::from(n % 4), f64::from(n / 4)) / 4.0 + 0.125).collect();
        samples.sort_by(|a, b| (a - 0.5).length_squared().total_cmp(&(b - 0.5).length_squared()));
        let (mut result, mut covered, mut dark, mut owner) =
            (Pixel::default(), [false; 16], [false; 16], None);
        for body in self.bodies {
            let mut hits = vec![];
            for (n, &offset) in samples.iter().enumerate() {
                let place = (pixel - body.frame.pixel).as_dvec2() + offset - body.frame.fraction;
                let ray = Ray { origin: DVec3::X * place.x - up * place.y, toward };
                let visible = body.shapes.iter().filter(|shape| shape.visible);
                let entries = visible.filter_map(|shape| entry(shape, body.frame.ground, ray, f64::MIN));
                if let Some((t, normal)) = entries.max_by(|a, b| a.0.total_cmp(&b.0)) {
                    covered[n] = true;
                    hits.push((t, normal, ray.at(t)));
                }
                if let Some(ground) = body.frame.ground.filter(|_| sin > 0.0) {
                    dark[n] |= self.blocks(body, ray.at((ground - ray.origin.z) / sin));
                }
            }
            if hits.len() >= 8 {
                let (t, normal, point) = hits[0];
                let depth = -(body.frame.world.dot(toward) + t);
                if result.id == 0 || depth < result.depth {
                    let normal = dvec3(normal.x, normal.dot(up), normal.dot(toward));
                    let stone = matches!(body.shapes[0].form, Form::Stone(_));
                    result = Pixel { id: body.id, depth, normal, stone, ..result };
                    owner = Some(body.frame.world + point);
                }
            }
        }
        let others = self.bodies.iter().filter(|body| body.id != result.id);
        let shaded =
            owner.is_some_and(|point| others.clone().any(|body| self.blocks(body, point - body.frame.world)));
        let count = |flags: [bool; 16]| flags.iter().filter(|&&flag| flag).count() as u8;
        Pixel { coverage: count(covered), footprint: count(dark), shaded, ..result }
    }
}
