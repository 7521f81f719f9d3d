//! Gives each pixel of a figure its material and one of four flat tones.

use super::{Canvas, DEEP, FLAT, LIGHT, Origin, Pixel, RIM, SHADE};
use crate::grid::{CORNERS, DOWN, Grid, LEFT, RIGHT, SIDES, UP, centre, round};
use crate::paint::tidy::join_lone_pixels;
use crate::species::{Part, Patch};
use glam::{DVec3, IVec2, Vec2, Vec3, ivec2};

/// Under these sizes all is flat, and from a low camera only the top row is light.
const MODELLED_FROM: f64 = 14.0;
const LIGHT_FROM: f64 = 20.0;
const LOW_CAMERA: f64 = 20.0;
/// N·key under the first is shade, or under the second on the head, and over the third light.
const SHADE_UNDER: f32 = 0.14;
const HEAD_SHADE_UNDER: f32 = -0.3;
const LIGHT_OVER: f32 = 0.7;
/// A limb is shade where it faces this far from the sun and down.
const LIMB_SHADE_OVER: f32 = 0.52;
/// A leg keeps its light only above this height, in H.
const LEG_LIGHT_ABOVE: f64 = 0.55;
/// In H: normals are averaged this far, but never across a step in depth of more than the second.
const SMOOTHING: f64 = 0.09;
const SMOOTHING_DEPTH: f64 = 0.12;
/// How far the lighter tone runs on along each diagonal in turn, from this size.
const TUFTS: [i32; 17] = [0, 0, 1, 2, 0, 0, 0, 1, 2, 3, 0, 0, 1, 2, 0, 0, 0];
const TUFTS_FROM: f64 = 44.0;
/// From these sizes the head shades the body, and one part another.
const COLLAR_FROM: f64 = 16.0;
const CREASES_FROM: f64 = 20.0;
/// From this size the shoulder and the haunch are planes with a lit upper edge.
const PLANES_FROM: f64 = 40.0;
/// A sun this far behind the figure gives it a rim, from this size.
const RIM_BEHIND: f32 = -0.3;
const RIM_FROM: f64 = 10.0;

impl Patch {
    fn holds(&self, rest: DVec3) -> bool {
        let (offset, (sin, cos)) = (rest.with_y(rest.y.abs()) - self.centre, self.tilt);
        (DVec3::new(offset.x * cos + offset.z * sin, offset.y, offset.z * cos - offset.x * sin) / self.radii)
            .length_squared()
            < 1.0
    }
}

impl Canvas<'_> {
    /// Finds where each pixel lies on the figure at rest, and so which patches it is in.
    pub(super) fn patches(&mut self) {
        let (figure, to_local) = (self.figure, self.easel.view_from_local.inverse());
        let shown: Vec<&Patch> =
            self.species.patches.iter().filter(|patch| patch.sizes.hold(figure.size)).collect();
        let patched: Vec<bool> =
            (0..self.species.tubes.len()).map(|tube| shown.iter().any(|patch| patch.on[tube])).collect();
        for &at in &self.pixels {
            let pixel = &mut self.grid[at];
            let tube = usize::from(pixel.tube);
            if !patched[tube] {
                continue;
            }
            let [a, b] =
                figure.spans[usize::from(pixel.span)].stations.map(|index| &figure.rig.stations[index]);
            let (point, axis) =
                (to_local.transform_point3(centre(at).extend(pixel.z.into())), b.centre - a.centre);
            let t = ((point - a.centre).dot(axis) / axis.length_squared().max(1e-9)).clamp(0.0, 1.0);
            // A stroke is wider than its part, so it counts as lying on the axis.
            let offset = if pixel.traced() { point - a.centre - axis * t } else { DVec3::ZERO };
            let rest =
                a.rest.lerp(b.rest, t) + if t < 0.5 { a } else { b }.turn.conjugate() * offset / a.scale;
            for patch in shown.iter().filter(|patch| patch.on[tube] && patch.holds(rest)) {
                pixel.material = patch.material.map_or(pixel.material, |material| material as u8);
                pixel.shift = if pixel.far { 0 } else { patch.step };
            }
        }
    }

    pub(super) fn tones(&mut self) {
        let size = self.figure.size;
        if size >= MODELLED_FROM {
            self.smooth_normals();
        }
        for n in 0..self.pixels.len() {
            let at = self.pixels[n];
            self.grid[at].tone = self.lit_tone(at);
        }
        if size >= TUFTS_FROM {
            self.tufts();
        }
        self.join_specks();
        self.rows();
        if size >= RIM_FROM && self.easel.light.sun.z < RIM_BEHIND && !self.easel.light.overcast {
            self.rim();
        }
        for &at in &self.pixels {
            let pixel = &mut self.grid[at];
            if pixel.shaded {
                pixel.tone = if pixel.tone > SHADE { SHADE } else { DEEP };
            }
        }
        // A stroke may run on a diagonal, where it has no side neighbour, and is left as it is.
        let colour = |pixel: Pixel| pixel.on().then_some((pixel.material, pixel.tone + pixel.shift));
        join_lone_pixels(&mut self.grid, colour, |pixel, other| {
            if pixel.traced() && size >= 12.0 {
                (pixel.material, pixel.tone, pixel.shift) = (other.material, other.tone, other.shift);
            }
        });
    }

    /// Calms the edges between tones: along rows, and then along columns.
    fn smooth_normals(&mut self) {
        let (reach, depth) = (
            round(SMOOTHING * self.figure.height).clamp(1, 8),
            (SMOOTHING_DEPTH * self.figure.height) as f32,
        );
        for step in [RIGHT, DOWN] {
            let smoothed = |&at: &IVec2| {
                let own = &self.grid[at];
                let mut sum = own.normal;
                for other in (1..=reach)
                    .flat_map(|n| [at + step * n, at - step * n])
                    .filter(|&other| self.grid.rect.contains(other))
                {
                    let other = &self.grid[other];
                    let alike =
                        (other.part == Part::Head) == (own.part == Part::Head) && other.far == own.far;
                    if other.traced() && alike && (other.tube == own.tube || (other.z - own.z).abs() < depth)
                    {
                        sum += other.normal;
                    }
                }
                sum.normalize_or(own.normal)
            };
            let normals: Vec<Vec3> = self.pixels.iter().map(smoothed).collect();
            self.pixels.iter().zip(normals).for_each(|(&at, normal)| self.grid[at].normal = normal);
        }
    }

    fn lit_tone(&self, at: IVec2) -> i8 {
        let (pixel, size, sun) = (&self.grid[at], self.figure.size, self.easel.light.sun);
        let height = || {
            let seen = centre(at).extend(pixel.z.into()) - self.easel.view_from_local.translation;
            seen.dot(self.easel.view_from_local.matrix3.z_axis) / self.figure.height
        };
        match pixel.part {
            Part::Antler if pixel.far => return SHADE,
            // Where a far hip shows over the back, it is part of the back.
            _ if pixel.far
                && (pixel.origin == Origin::Stroke
                    || pixel.normal.y < 0.45
                    || height() < LEG_LIGHT_ABOVE) =>
            {
                return DEEP;
            }
            _ if size < MODELLED_FROM || !pixel.traced() => return FLAT,
            _ => {}
        }
        let key = pixel.normal.dot((sun + Vec3::new(0.0, 1.0, 0.2)).normalize_or(Vec3::Y));
        let lit = key > LIGHT_OVER && (size >= LIGHT_FROM || self.easel.stage.camera.elevation >= LOW_CAMERA);
        let (shade, lit) = match pixel.part {
            // Limbs are flat all the way down, so that shoulder and thigh cut through the belly's shade.
            Part::Limb | Part::Tail => {
                let away = -pixel.normal.x
                    * Vec2::new(sun.x, sun.y).normalize_or_zero().x.signum()
                    * sun.x.abs().sqrt().max(0.75);
                (
                    away + 0.55 * (-pixel.normal.y).max(0.0) > LIMB_SHADE_OVER,
                    lit && (pixel.part == Part::Tail || height() > LEG_LIGHT_ABOVE),
                )
            }
            Part::Head => (key < HEAD_SHADE_UNDER, lit),
            _ => (key < SHADE_UNDER, lit),
        };
        if lit {
            LIGHT
        } else if shade {
            SHADE
        } else {
            FLAT
        }
    }

    /// Along diagonals that run down and back, a tufted part's lighter tone and its own colour run on.
    fn tufts(&mut self) {
        let (before, tufted) = (self.grid.clone(), &self.species.paint.tufts);
        let back = if self.figure.heading.cos() < 0.0 { 1 } else { -1 };
        for &at in self.pixels.iter().filter(|&&at| before[at].is_mass() && before[at].part != Part::Head) {
            let run = TUFTS[(at.x * back - at.y).rem_euclid(TUFTS.len() as i32) as usize];
            let own = before[at];
            let sources = (1..=run).map(|n| before.get(at - ivec2(back, 1) * n)).take_while(Pixel::is_mass);
            for source in sources.filter(|source| tufted[usize::from(source.tube)]) {
                if source.material != own.material && !tufted[usize::from(own.tube)]
                    || source.material == own.material && source.tone > self.grid[at].tone
                {
                    (self.grid[at].material, self.grid[at].tone) = (source.material, source.tone);
                }
            }
        }
    }

    /// A tone with no like side neighbour and under two like corners joins its neighbours.
    fn join_specks(&mut self) {
        for n in 0..self.pixels.len() {
            let (at, grid) = (self.pixels[n], &self.grid);
            let like = |steps: [IVec2; 4], tone: i8| {
                steps
                    .iter()
                    .map(|&step| grid.get(at + step))
                    .filter(|other| other.on() && other.tone == tone)
                    .count()
            };
            if grid[at].traced()
                && !grid[at].far
                && like(SIDES, grid[at].tone) == 0
                && like(CORNERS, grid[at].tone) < 2
            {
                self.grid[at].tone =
                    [LIGHT, SHADE, FLAT].into_iter().max_by_key(|&tone| like(SIDES, tone)).unwrap_or(FLAT);
            }
        }
    }

    /// A lit top row and a dark bottom row, and shade where one part passes in front of another.
    fn rows(&mut self) {
        let (size, before) = (self.figure.size, self.grid.map(|pixel| pixel.tone));
        let step_in_depth = (0.075 * self.figure.height + 0.6) as f32;
        let chin = self
            .easel
            .view(
                self.figure
                    .local_from_own
                    .transform_point3(self.figure.skeleton.joints[self.species.head.joint].at),
            )
            .y;
        for &at in &self.pixels {
            let own = self.grid[at];
            if !own.traced() || own.tone == DEEP {
                continue;
            }
            let beside = [UP, LEFT, RIGHT].map(|side| self.grid.get(at + side));
            let apart = |other: &Pixel| {
                other.tube != own.tube
                    && (other.part != own.part || own.part == Part::Limb)
                    && other.part != Part::Antler
            };
            let overhung =
                beside.iter().any(|other| other.traced() && apart(other) && other.z - own.z > step_in_depth);
            let collar = own.part != Part::Head
                && f64::from(at.y) > chin
                && beside.iter().any(|other| other.traced() && other.part == Part::Head && other.z > own.z);
            let rowed = own.part != Part::Limb;
            self.grid[at].tone = if !beside[0].on() && (rowed || self.is_on_back(at)) {
                LIGHT
            } else if overhung && size >= CREASES_FROM {
                (before[at] - 1).min(SHADE)
            } else if rowed && !self.on(at + DOWN) || collar && size >= COLLAR_FROM {
                SHADE
            } else if size >= PLANES_FROM && self.is_plane_edge(at) {
                before[at] - 1
            } else {
                before[at]
            };
        }
    }

    /// Whether a limb's pixel lies along the line of the back.
    fn is_on_back(&self, at: IVec2) -> bool {
        let span = &self.figure.spans[usize::from(self.grid[at].span)];
        span.number == 0 && self.grid[at].normal.y > 0.6
    }

    /// The body beside the lower half of a shoulder or a haunch: a line there sets the plane off from the flank.
    fn is_plane_edge(&self, at: IVec2) -> bool {
        let own = self.grid[at];
        let plane =
            |other: Pixel| other.traced() && other.part == Part::Limb && !other.far && other.normal.y < 0.3;
        own.part == Part::Body
            && own.tone == FLAT
            && (plane(self.grid.get(at + LEFT)) || plane(self.grid.get(at + RIGHT)))
    }

    /// Against the light, the edges toward the sun shine.
    fn rim(&mut self) {
        let sun = self.easel.light.sun;
        let side = if sun.x.abs() > 0.25 { RIGHT * self.easel.sun_side() } else { UP };
        let open = Grid::from_fn(self.grid.rect, |at| !self.grid[at].on());
        for &at in &self.pixels {
            let pixel = &mut self.grid[at];
            if pixel.traced()
                && pixel.tone > DEEP
                && (open.get(at + UP) || open.get(at + side) && !open.get(at - side) && pixel.normal.y > -0.3)
            {
                pixel.tone = RIM;
            }
        }
    }
}
