//! Finds out quickly whether a large scatter will jam. Throwing its own darts to the bitter end can take a minute.
//!
//! How many darts each individual needs depends on the share of the ground that is covered, and not on the scale. So
//! a few individuals, enlarged until they cover as much, stand in for them all.

use super::spacing::{Footing, Neighbours};
use crate::random::Seed;
use glam::DVec2;

/// How many stand in for the whole. A scatter of up to twice as many has no trial.
const SAMPLE: usize = 8000;

fn enlarged(footing: Footing, times: f64) -> Footing {
    let middle = footing.ends[0].midpoint(footing.ends[1]);
    Footing {
        ends: footing.ends.map(|end| middle + (end - middle) * times),
        radius: footing.radius * times,
        ..footing
    }
}

pub struct Trial {
    pub count: usize,
    pub area: [DVec2; 2],
    pub spacing: f64,
    /// For all `count` of them.
    pub darts: usize,
}

impl Trial {
    pub fn is_needed(&self) -> bool {
        self.count > 2 * SAMPLE && self.spacing > 0.0
    }

    /// About how many would fit, if not all. `own` gives the footing of each by its rank, the largest first.
    pub fn jam(
        &self,
        own: impl Fn(usize) -> Option<Footing>,
        earlier: impl Iterator<Item = Footing>,
        dart: impl Fn(Seed) -> Option<DVec2>,
    ) -> Option<usize> {
        let each = self.count as f64 / SAMPLE as f64;
        let ranks = (0..SAMPLE).map(|n| ((n as f64 + 0.5) * each) as usize);
        let sample: Vec<Footing> =
            ranks.filter_map(&own).map(|footing| enlarged(footing, each.sqrt())).collect();
        let typical = (sample.iter().map(Footing::area).sum::<f64>() / SAMPLE as f64).sqrt();
        let mut neighbours = Neighbours::new(self.area, SAMPLE, typical, self.spacing);
        // What was there before is thinned and enlarged alike, unless it is a landmark of its own.
        let landmark = 4.0 * own(0)?.area();
        for (n, footing) in (0..).zip(earlier) {
            if footing.area() > landmark {
                neighbours.add(footing);
            } else if Seed(1).at(n).unit() * each < 1.0 {
                neighbours.add(enlarged(footing, each.sqrt()));
            }
        }
        let mut darts = (0..(self.darts as f64 / each) as i64).filter_map(|n| dart(Seed(0).at(n)));
        let jammed = sample.iter().position(|footing| {
            let place =
                darts.by_ref().map(|at| footing.shifted(at)).find(|placed| neighbours.is_free(placed));
            place.map(|placed| neighbours.add(placed)).is_none()
        });
        jammed.map(|placed| (placed as f64 * each) as usize)
    }
}
