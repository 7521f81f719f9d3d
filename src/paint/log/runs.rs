//! Lays a trunk out as one run of pixels to each column, or to each row if it is steep. Traced logs and glyphs
//! share this, which is what makes their hand-off. The traced mask cannot give the thickness: a log of 4.5 px
//! covers four or five rows by its position, and six on a diagonal.

use crate::grid::round;
use crate::model::Log;
use crate::paint::sprite::PaintContext;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, ivec2};

/// A run is this share of the diameter up to `TRUE_FROM`, and the true section from twice that.
const SLIM: f64 = 0.9;
const TRUE_FROM: f64 = 4.5;
const THICKEST_GLYPH: i32 = 4;
/// The greatest slope from the vertical of an upright log.
const UPRIGHT: f64 = 0.45;

#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Its column, or its row on a steep log.
    pub place: i32,
    /// It covers from `start` up to `end`, across the log.
    pub start: i32,
    pub end: i32,
    /// The share of the way from butt to tip.
    pub along: f64,
}

pub struct Runs {
    pub steep: bool,
    /// Whether the lit side is at a run's end. It is the top of a column or the sun's side of a row, whatever
    /// the light: otherwise a low sun would turn logs upside down.
    pub lit_last: bool,
    /// The chord's slope, from 0 to 1.
    pub slope: f64,
    /// Whether the axis strays so little that it is drawn as its chord.
    pub straight: bool,
    /// Whether the axis advances along the runs all the way, and is long enough to follow.
    pub followable: bool,
    pub runs: Vec<Run>,
}

impl Run {
    pub fn len(&self) -> i32 {
        self.end - self.start
    }
}

impl Runs {
    /// The runs go on for `beyond` pixels past each end.
    pub fn new(context: &PaintContext, log: &Log, beyond: f64) -> Self {
        let seen: Vec<DVec3> = log.axis.iter().map(|ball| context.view(ball.centre)).collect();
        let chord = (seen[seen.len() - 1] - seen[0]).xy();
        let steep = chord.y.abs() > chord.x.abs() + 1e-9;
        let mut axis: Vec<DVec2> =
            seen.iter().map(|point| if steep { point.yx() } else { point.xy() }).collect();
        let (last, first, chord) = (axis.len() - 1, axis[0], axis[axis.len() - 1] - axis[0]);
        let advances = axis.windows(2).all(|pair| {
            (pair[1].x - pair[0].x) * chord.x > 0.3 * (pair[1].y - pair[0].y).abs() * chord.x.abs()
        });
        let straight = !advances
            || axis.iter().all(|point| chord.normalize_or_zero().perp_dot(point - first).abs() < 1.0);
        if straight {
            (0..).zip(&mut axis).for_each(|(n, point)| *point = first + chord * f64::from(n) / last as f64);
        }
        let slope = (chord.y / chord.x).abs().min(1.0);
        let slope = if chord.x == 0.0 { 0.0 } else { slope };
        let share = SLIM + (log.size / TRUE_FROM - 1.0).clamp(0.0, 1.0) * (slope.hypot(1.0) - SLIM);

        let run = |place: i32| {
            let middle = f64::from(place) + 0.5;
            let span = (0..last - 1).find(|&n| (axis[n + 1].x - middle) * chord.x > 0.0).unwrap_or(last - 1);
            let length = axis[span + 1].x - axis[span].x;
            let t = if length.abs() < 1e-6 { 0.5 } else { (middle - axis[span].x) / length };
            let (held, between) = (t.clamp(0.0, 1.0), |a: f64, b: f64, t: f64| a + (b - a) * t);
            let along = (span as f64 + held) / last as f64;
            let (across, smooth) =
                (between(axis[span].y, axis[span + 1].y, t), 2.0 * share * log.at(along).radius);
            let length = round(smooth * between(log.lumps[span], log.lumps[span + 1], held) + 1e-9).max(1);
            // This edge is free of lumps, so the log lies flat; the other shows them.
            let end = round(across + smooth / 2.0 + 1e-9);
            Run {
                place,
                start: end - if log.traced { length } else { length.min(THICKEST_GLYPH) },
                end,
                along,
            }
        };
        // Only the runs near this piece are made, with enough to spare for the bumps at its edge.
        let (window, major) = (context.piece.window.grow(8), usize::from(steep));
        let from = round(first.x.min(axis[last].x) - beyond);
        let to = round(first.x.max(axis[last].x) + beyond).max(from + 1);
        let mut runs: Vec<Run> = (from.max(window.min[major])..to.min(window.max[major])).map(run).collect();
        level_bumps(&mut runs, |run| &mut run.end);
        level_bumps(&mut runs, |run| &mut run.start);
        for n in 0..runs.len() {
            // Each run touches the one before, however the axis bends.
            let before = runs[n.saturating_sub(1)];
            runs[n].start = runs[n].start.min(runs[n].end - 1).min(before.end);
            runs[n].end = runs[n].end.max(before.start);
        }
        Self {
            steep,
            lit_last: steep && context.sun_side() > 0,
            slope,
            straight,
            followable: advances && chord.length() >= log.size,
            runs,
        }
    }

    /// Whether it runs so nearly up the screen that it could be taken for a post.
    pub fn is_upright(&self) -> bool {
        self.steep && self.slope < UPRIGHT
    }

    /// The pixel `inset` into a run from its lit side.
    pub fn pixel(&self, run: &Run, inset: i32) -> IVec2 {
        let across = if self.lit_last { run.end - 1 - inset } else { run.start + inset };
        if self.steep { ivec2(across, run.place) } else { ivec2(run.place, across) }
    }
}

/// Levels each stretch of one or two pixels that stands out from an edge, or into it.
fn level_bumps(runs: &mut [Run], edge: fn(&mut Run) -> &mut i32) {
    for n in 1..runs.len() {
        let (before, own) = (*edge(&mut runs[n - 1]), *edge(&mut runs[n]));
        let after = (n + 1..runs.len().min(n + 3)).find(|&later| *edge(&mut runs[later]) != own);
        if let Some(after) = after.filter(|&after| (own - before) * (own - *edge(&mut runs[after])) > 0) {
            runs[n..after].iter_mut().for_each(|run| *edge(run) = before);
        }
    }
}
