//! Decides which pixels of a traced log are trunk, end face or limb.

use super::runs::{Run, Runs};
use super::splinters::{Splinters, Tear};
use crate::grid::{Grid, Rect, around, centre, pixel_at, round};
use crate::model::Log;
use crate::paint::bitmap::Bitmap;
use crate::paint::line::line;
use crate::paint::sprite::PaintContext;
use crate::paint::tidy::{flood, holes};
use crate::raster::Hit;
use crate::scene::End;
use glam::{DAffine3, DVec2, DVec3, IVec2, Vec3, Vec3Swizzles};

/// The sine of the greatest tilt on screen that an end loses.
const SQUARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Part {
    #[default]
    Empty,
    /// `inset` pixels from the lit side of a run of `length`, at `place` along the log.
    Trunk {
        inset: i32,
        length: i32,
        place: i32,
    },
    /// The butt (0) or the tip (1), at this share of its radius from the pith.
    Face {
        end: usize,
        radius: f32,
    },
    /// Torn wood at a broken end, `inset` pixels into a run of `length`.
    Torn {
        inset: i32,
        length: i32,
        tear: Tear,
    },
    Limb {
        normal: Vec3,
        cut: bool,
        branch: u8,
    },
    /// A gap that limbs close in.
    Hollow,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    pub part: Part,
    pub z: f32,
    pub shaded: bool,
}

/// An end as it shows on screen: an ellipse, `bulge` pixels deep along the log.
pub struct EndView {
    centre: DVec2,
    pub outward: DVec2,
    pub normal: Vec3,
    pub radius: f64,
    pub bulge: f64,
}

impl EndView {
    pub fn new(context: &PaintContext, log: &Log, runs: &Runs, end: usize) -> Self {
        let (ball, other) = (log.at(end as f64), log.at(1.0 - end as f64));
        // Up the screen, sag would tip the far end edge-on and square it off like the top of a post.
        let normal = if runs.straight || runs.is_upright() {
            (ball.centre - other.centre).normalize_or(DVec3::X)
        } else {
            log.end_cut(end).normal
        };
        let seen = context.view_from_local.transform_vector3(normal);
        let (centre, outward) = (context.view(ball.centre).xy(), seen.xy().normalize_or_zero());
        let bulge = ball.radius * seen.z.abs();
        // An end that is nearly square to the pixels is drawn square, or its edge would have one jog in it.
        let square = outward.abs().min_element().max(2.0 * runs.slope) < SQUARE;
        Self {
            centre,
            outward: if square { outward.round() } else { outward },
            normal: context.facing(normal),
            radius: ball.radius,
            bulge: if square && bulge < 1.0 { 0.0 } else { bulge },
        }
    }
}

pub struct Form<'a> {
    pub context: &'a PaintContext<'a>,
    pub log: &'a Log,
    pub runs: &'a Runs,
    pub kinds: [End; 2],
    pub ends: [EndView; 2],
}

impl Form<'_> {
    /// Also lists those that are not empty.
    pub fn pixels(&self) -> (Grid<Pixel>, Vec<IVec2>) {
        let traced = self.context.layer(Some);
        let mut grid = Grid::new(traced.rect);
        if self.runs.followable {
            let (to_local, splinters) =
                (self.context.view_from_local.inverse(), [0, 1].map(|end| self.splinters(end)));
            self.runs
                .runs
                .iter()
                .for_each(|run| self.lay_run(run, &to_local, &splinters, &traced, &mut grid));
        }
        let spans = self.log.axis.len() - 1;
        self.context.hits(|at, hit| {
            let part = match (hit.shape as usize).checked_sub(spans).map(|limb| &self.log.limbs[limb]) {
                Some(limb) => Part::Limb {
                    normal: hit.normal,
                    cut: limb.cut.is_some_and(|cut| self.lies_on(cut.normal, &hit)),
                    branch: limb.branch,
                },
                None if self.runs.followable => return,
                None => self.end_on(at, &hit),
            };
            grid.set(at, Pixel { part, z: hit.z, shaded: hit.shaded });
        });
        self.rejoin_limbs(&mut grid);
        let solid = Bitmap::from_fn(grid.rect, |at| !matches!(grid[at].part, Part::Empty));
        let mut pixels = Vec::with_capacity(grid.cells.len() / 2);
        solid.runs().into_iter().for_each(|run| pixels.extend(run.pixels()));
        trim(&mut grid, &solid, &pixels);
        pixels.retain(|&at| !matches!(grid[at].part, Part::Empty));
        let mut empty = Grid { rect: grid.rect, cells: vec![true; grid.cells.len()] };
        pixels.iter().for_each(|&at| empty[at] = false);
        for at in holes(empty) {
            let beside = around()
                .map(|step| grid.get(at + step))
                .find(|other| other.part != Part::Empty)
                .unwrap_or_default();
            grid[at] = Pixel { part: Part::Hollow, ..beside };
            pixels.push(at);
        }
        (grid, pixels)
    }

    fn lies_on(&self, plane: DVec3, hit: &Hit) -> bool {
        self.context.facing(plane).dot(hit.normal) > 0.995
    }

    fn splinters(&self, end: usize) -> Splinters {
        let (view, chord) = (&self.ends[end], self.ends[0].centre.distance(self.ends[1].centre));
        let foreshortened = f64::from(view.normal.truncate().length());
        let long = ((2.4 * view.radius + 2.0) * foreshortened).min(chord / 3.0);
        Splinters::new(self.context.object.seed.of("splinters").at(end as i64), long, view.radius)
    }

    /// The ends are ellipses fitted to the runs, not the traced ones, so that they meet the edges cleanly.
    fn lay_run(
        &self,
        run: &Run,
        to_local: &DAffine3,
        splinters: &[Splinters; 2],
        traced: &Grid<Option<Hit>>,
        grid: &mut Grid<Pixel>,
    ) {
        let (ball, length) = (self.log.at(run.along), run.len());
        let axis = self.context.view(ball.centre);
        let middle = traced.get(self.runs.pixel(run, length / 2));
        let (window, across) = (traced.rect, usize::from(!self.runs.steep));
        let span = run.start.max(window.min[across])..run.end.min(window.max[across]);
        'pixels: for inset in
            span.map(|at| if self.runs.lit_last { run.end - 1 - at } else { at - run.start })
        {
            let at = self.runs.pixel(run, inset);
            let aside = f64::from(2 * inset + 1) / f64::from(length) - 1.0;
            let (round_here, mut part) =
                ((1.0 - aside * aside).sqrt(), Part::Trunk { inset, length, place: run.place });
            for (end, view) in
                self.ends.iter().enumerate().filter(|(end, _)| (run.along - *end as f64).abs() <= 0.75)
            {
                let out = (centre(at) - view.centre).dot(view.outward);
                if self.kinds[end] == End::Broken {
                    let face = if view.normal.z > 0.0 { 2.0 * view.bulge * round_here } else { 0.0 };
                    match splinters[end].tear(inset, length, out - view.bulge * round_here, face) {
                        Tear::Gone => continue 'pixels,
                        Tear::Sound => {}
                        tear => part = Part::Torn { inset, length, tear },
                    }
                    continue;
                }
                if out > view.bulge * round_here + 1e-6 {
                    continue 'pixels;
                }
                // An end seen edge-on still shows a line of its face.
                let deep = if view.normal.z > 0.0 {
                    (view.bulge * round_here).max(1.0 - view.bulge)
                } else {
                    1.0 - 2.0 * view.bulge
                };
                if (view.normal.z > -0.08 || view.bulge == 0.0) && out > -deep + 1e-6 {
                    part = Part::Face { end, radius: aside.hypot(out / view.bulge.max(0.5)) as f32 };
                }
            }
            let hit = traced.get(at).filter(|hit| (hit.shape as usize) < self.log.axis.len() - 1);
            let z = hit.map_or((axis.z + ball.radius * round_here) as f32, |hit| hit.z);
            let point = || to_local.transform_point3(centre(at).extend(z.into()));
            if hit.is_some() || !self.context.is_buried(point() + DVec3::Z * 1.5) {
                grid.set(at, Pixel { part, z, shaded: hit.or(middle).is_some_and(|hit| hit.shaded) });
            }
        }
    }

    /// A log seen nearly end-on has no chord to follow, and keeps its traced mask.
    fn end_on(&self, at: IVec2, hit: &Hit) -> Part {
        let point = centre(at).extend(hit.z.into());
        if let Some(end) = (0..2).find(|&end| self.lies_on(self.log.end_cut(end).normal, hit)) {
            let ball = self.log.at(end as f64);
            let radius = point.distance(self.context.view(ball.centre)) / ball.radius.max(0.1);
            return Part::Face { end, radius: radius as f32 };
        }
        let lit = if self.runs.steep { hit.normal.x * self.context.sun_side() as f32 } else { hit.normal.y };
        let length = round(self.log.size).max(1);
        let inset = (((1.0 - lit) / 2.0 * length as f32) as i32).min(length - 1);
        Part::Trunk { inset, length, place: if self.runs.steep { at.y } else { at.x } }
    }

    /// A run that is narrower than the traced trunk, or a thin limb's own gaps, would leave limbs adrift.
    fn rejoin_limbs(&self, grid: &mut Grid<Pixel>) {
        for limb in self.log.limbs.iter().filter(|limb| limb.ends[1].radius < 4.0) {
            let [from, to] = limb.ends.map(|end| pixel_at(self.context.view(end.centre).xy()));
            let mut shaded = false;
            for (at, t) in line(from, to) {
                let ball = limb.ends[0].lerp(limb.ends[1], t);
                if grid.get(at).part == Part::Empty && !self.context.is_buried(ball.centre) {
                    let z = (self.context.view(ball.centre).z + ball.radius) as f32;
                    grid.set(
                        at,
                        Pixel {
                            part: Part::Limb {
                                normal: self.context.light.up,
                                cut: false,
                                branch: limb.branch,
                            },
                            z,
                            shaded,
                        },
                    );
                }
                shaded = grid.get(at).shaded;
            }
        }
    }
}

/// Takes off any nub that an end leaves on the trunk, and any splinter that has come adrift.
fn trim(grid: &mut Grid<Pixel>, solid: &Bitmap, pixels: &[IVec2]) {
    let (rect, is_on) = (grid.rect, |at: IVec2| grid.get(at).part != Part::Empty);
    let mut nubs = solid.find(|own, [a, b, c, d]| own & !(a & b | c & d | (a | b) & (c | d)));
    nubs.retain(|&at| {
        matches!(grid[at].part, Part::Trunk { length: 5.., .. } | Part::Face { .. })
            && around().filter(|&side| is_on(at + side)).count() > 1
    });
    nubs.into_iter().for_each(|at| grid[at] = Pixel::default());

    let torn: Vec<IVec2> =
        pixels.iter().copied().filter(|&at| matches!(grid[at].part, Part::Torn { .. })).collect();
    let mut adrift = Grid::new(Rect::holding(torn.iter().copied()));
    torn.iter().for_each(|&at| adrift[at] = true);
    // At the edge of a piece, a splinter may be held from outside.
    let is_held = |&at: &IVec2| {
        !rect.grow(-1).contains(at)
            || around().any(|side| !matches!(grid[at + side].part, Part::Empty | Part::Torn { .. }))
    };
    if !flood(&mut adrift, torn.iter().copied().filter(is_held), around()).is_empty() {
        torn.iter().filter(|&&at| adrift[at]).for_each(|&at| grid[at] = Pixel::default());
    }
}
