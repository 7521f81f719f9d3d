//! Finds the few objects near a place among all that stand in a scene, so that a small scatter need not look at the rest.

use super::Object;
use super::spacing::Footing;
use glam::{DVec2, I64Vec2};
use std::collections::{BTreeMap, HashMap};

/// Objects by their size, and then by the cell that holds their middle. A cell is at least as wide as any in it.
#[derive(Default)]
pub struct Occupied {
    /// By the power of two that is a cell's side.
    grids: BTreeMap<i32, HashMap<I64Vec2, Vec<u32>>>,
    /// How many of the objects have been listed.
    listed: usize,
    /// The scale at which they were measured. One with a size in pixels takes up more ground at a lesser one.
    px_per_m: Option<f64>,
}

fn middle_and_reach(footing: &Footing) -> (DVec2, f64) {
    let [a, b] = footing.ends;
    (a.midpoint(b), a.distance(b) / 2.0 + footing.radius)
}

impl Occupied {
    /// Lists those of `objects` that are new since the last call.
    pub fn update(&mut self, objects: &[Object], px_per_m: f64) {
        let px_per_m = *self.px_per_m.get_or_insert(px_per_m);
        for (index, object) in objects.iter().enumerate().skip(self.listed) {
            let Some(footing) = Footing::of(object, px_per_m) else { continue };
            // A footing may lie to one side of its anchor, and grows about that.
            let (middle, reach) = middle_and_reach(&footing);
            let level =
                (2.0 * (reach + middle.distance(object.at.truncate()))).max(1e-9).log2().ceil() as i32;
            let cell = (object.at.truncate() / 2_f64.powi(level)).floor().as_i64vec2();
            self.grids.entry(level).or_default().entry(cell).or_default().push(index as u32);
        }
        self.listed = objects.len();
    }

    /// The footings that may come within `spacing` times their radii of one.
    pub fn near<'a>(
        &'a self,
        objects: &'a [Object],
        footing: &Footing,
        spacing: f64,
        px_per_m: f64,
    ) -> impl Iterator<Item = Footing> + use<'a> {
        let ((middle, reach), spacing) = (middle_and_reach(footing), spacing.max(1.0));
        let growth = self.px_per_m.map_or(1.0, |measured| (measured / px_per_m).max(1.0));
        let in_grid = move |(&level, grid): (&i32, &'a HashMap<I64Vec2, Vec<u32>>)| {
            let side = 2_f64.powi(level);
            let within = 1.001 * spacing * (reach + growth * side / 2.0);
            let [min, max] = [-within, within].map(|step| ((middle + step) / side).floor());
            let (is_few, [min, max]) = (
                (max - min + 1.0).element_product() < grid.len() as f64,
                [min, max].map(|at| at.as_i64vec2()),
            );
            let cells = (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| I64Vec2::new(x, y)));
            let looked_up = is_few.then(|| cells.filter_map(|cell| grid.get(&cell)));
            let sifted = (!is_few)
                .then(|| grid.iter().filter(move |own| own.0.clamp(min, max) == *own.0).map(|own| own.1));
            looked_up.into_iter().flatten().chain(sifted.into_iter().flatten()).flatten()
        };
        self.grids
            .iter()
            .flat_map(in_grid)
            .filter_map(move |&index| Footing::of(&objects[index as usize], px_per_m))
    }
}
