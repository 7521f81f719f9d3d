//! A periodic world. Rows hold their places as if it had no edges, so that a jump across it is no travel, and those are
//! folded back into it to be drawn.

use super::rows::Row;
use glam::{DVec2, DVec3};

/// An axis whose size is 0 does not wrap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Period {
    corner: DVec2,
    size: DVec2,
}

impl Period {
    /// Moves each row by whole worlds to lie nearest the one before. `origin` is where the file's own origin is.
    pub fn unwrap<T>(rows: &mut [Row<T>], size: DVec2, origin: DVec2) -> Self {
        let mut corner = DVec2::ZERO;
        for axis in (0..2).filter(|&axis| size[axis] > 0.0) {
            let (size, places) = (size[axis], rows.iter().map(|row| row.at[axis]));
            let (min, max) = places.fold((f64::MAX, f64::MIN), |(min, max), at| (min.min(at), max.max(at)));
            // No log says where its world starts, but most start, end or are centred at 0.
            let usual = [0.0, -0.5, -1.0].map(|share| origin[axis] + share * size);
            let holds = |corner: &f64| *corner <= min && max <= corner + size;
            corner[axis] = usual.into_iter().find(holds).unwrap_or((min + max - size) / 2.0);
            for n in 1..rows.len() {
                if rows[n].name == rows[n - 1].name {
                    rows[n].at[axis] -= ((rows[n].at[axis] - rows[n - 1].at[axis]) / size).round() * size;
                }
            }
        }
        Self { corner, size }
    }

    /// The step that takes a place back into the world.
    pub fn fold(&self, at: DVec3) -> DVec3 {
        let worlds = ((at.truncate() - self.corner) / self.size).floor();
        DVec2::select(self.size.cmpgt(DVec2::ZERO), -worlds * self.size, DVec2::ZERO).extend(0.0)
    }
}
