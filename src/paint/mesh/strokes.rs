//! Draws a small figure's thinnest parts as lines along the tubes that were fitted to them, and makes sure of the tips of
//! its ears and antlers. Traced, those have too few samples to be found.

use super::canvas::{Canvas, Pixel};
use super::{DEEP, FLAT, SHADE};
use crate::grid::pixel_at;
use crate::paint::line::{line, polyline};
use crate::species::Part;
use glam::{DVec3, IVec2, Vec3};

/// Of more than this many legs, even near ones are left out where they would crowd.
const FEW_LEGS: usize = 4;

impl Canvas<'_> {
    /// Only where there is no pixel yet.
    fn place_under(&mut self, at: IVec2, pixel: Pixel) {
        let point = crate::grid::centre(at).extend(pixel.z.into());
        let local = self.context.view_from_local.inverse().transform_point3(point);
        if let Some(n) = self
            .index(at)
            .filter(|&n| !self.grid.cells[n].on && !self.context.is_buried(local + DVec3::Z * 0.9))
        {
            self.grid.cells[n] = pixel;
        }
    }

    /// A part is drawn so if half of it has less than this radius, in pixels.
    pub fn strokes(&mut self, radius: f64) {
        let (context, figure, body, far) = (self.context, self.figure, self.body, self.far_parts());
        let seen = |anchor: crate::species::Anchor| context.view(anchor.at(&figure.posture));
        let shows =
            |part: &crate::species::MeshPart| figure.posture.nodes[part.top].matrix3 != glam::DMat3::ZERO;
        let slender: Vec<bool> = (0..)
            .zip(&body.parts)
            .map(|(index, part)| shows(part) && self.is_slender(index, radius))
            .collect();
        if !slender.contains(&true) {
            return;
        }
        for &n in &self.pixels {
            let own = &mut self.grid.cells[n];
            own.on &= !(slender[usize::from(own.part)]
                && (own.thin || u32::from(self.found[n].count) < crate::raster::CLAIM));
        }
        let legs = body.parts.iter().filter(|part| part.foot.is_some()).count();
        let mut order: Vec<usize> = (0..body.parts.len()).filter(|&index| slender[index]).collect();
        order.sort_by_key(|&index| far[index]);
        for index in order {
            let (part, blank) = (
                &body.parts[index],
                Pixel { on: true, thin: true, normal: Vec3::Z, part: index as u8, ..Pixel::default() },
            );
            // Only a long part has room for a bend.
            let ends = [0, part.spine.len() / 2, part.spine.len() - 1].map(|n| seen(part.spine[n].at));
            let ends = if part.foot.is_some() { [ends[0], ends[1], ends[2] - DVec3::Y * 0.35] } else { ends };
            let [root, middle, tip] = ends.map(|end| pixel_at(end.truncate() + 1e-6));
            let bends = (middle - root).abs().max_element() > 1 || (tip - middle).abs().max_element() > 1;
            let pixels = polyline(&if bends { vec![root, middle, tip] } else { vec![root, tip] });
            let is_leg = |at: IVec2| {
                self.grid.get(at).on
                    && self.grid.get(at).thin
                    && self.kind(self.grid.get(at).part) == Part::Limb
            };
            // Stubs side by side read as a comb, so a leg that is one of many needs clear ground beside its foot.
            let is_crowded = is_leg(tip) || is_leg(tip + IVec2::X) || is_leg(tip - IVec2::X);
            if part.foot.is_some() && is_crowded && (far[index] && legs > 2 || legs > FEW_LEGS) {
                continue;
            }
            for (n, &at) in pixels.iter().enumerate() {
                let share = n as f64 / (pixels.len() - 1).max(1) as f64;
                let material = part.spine[(share * (part.spine.len() - 1) as f64) as usize].material as u8;
                let step = if far[index] && part.kind == Part::Limb {
                    DEEP
                } else if part.foot.is_some() {
                    SHADE
                } else {
                    FLAT
                };
                self.place_under(
                    at,
                    Pixel { material, step, z: ends[0].lerp(ends[2], share).z as f32, ..blank },
                );
            }
        }
        self.list_pixels();
    }

    pub fn tips(&mut self) {
        let (context, figure, body) = (self.context, self.figure, self.body);
        let Some(head) = body.skull.as_ref().map(|skull| context.view(skull.middle.at(&figure.posture)))
        else {
            return;
        };
        for &n in &self.pixels {
            let own = &mut self.grid.cells[n];
            own.on &= body.parts[usize::from(own.part)].kind != Part::Antler;
        }
        for (index, part) in (0..).zip(&body.parts) {
            for tip in &part.tips {
                let end = context.view(tip.at.at(&figure.posture));
                let (material, step) =
                    (tip.material as u8, if part.kind == Part::Antler { SHADE } else { FLAT });
                let pixel = Pixel {
                    on: true,
                    thin: true,
                    normal: Vec3::Z,
                    z: end.z as f32,
                    part: index,
                    material,
                    step,
                    ..Pixel::default()
                };
                // An ear rises straight from the skull.
                let start =
                    if part.kind == Part::Antler { head } else { head.with_x(end.x.midpoint(head.x)) };
                line(pixel_at(start.truncate()), pixel_at(end.truncate() + glam::DVec2::Y * 0.15))
                    .for_each(|(at, _)| self.place_under(at, pixel));
            }
        }
        self.list_pixels();
    }
}
