//! Fits an object's drawing to the terrain. It was drawn over a plane, so it loses what nearer ground hides, and its
//! shadow is moved from that plane to the true ground.

use super::GroundView;
use crate::grid::{Grid, Rect};
use crate::model::{Base, PreparedScene, Sight, Spot};
use crate::paint::Layer;
use crate::raster::{Frame, Uneven};
use crate::scene::Kind;
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, IVec2};

/// In rows: how far under the ground a pixel must be to be hidden. What is painted has pixels that are only near their
/// true places.
const EXACT: f64 = 0.05;
const PAINTED: f64 = 1.2;
/// A landscape's anchor may lie this many rows from where it is drawn.
const ROUNDING: f64 = 1.5;

pub struct Fit<'a> {
    view: &'a GroundView,
    sight: &'a Sight<'a>,
    base: &'a Base,
    frame: &'a Frame,
    /// To the right, away as a spot counts it, and up.
    anchor: DVec3,
    px_per_m: f64,
    /// In pixels, if each dot is judged by its own depth.
    slack: Option<f64>,
    /// Else ground that is nearer than this hides it.
    front: f32,
    /// The ground that it can mark lies between these distances.
    span: [f32; 2],
    /// As [`Camera::bend_of`](crate::model::Camera::bend_of) gives it.
    bend: DVec2,
}

impl<'a> Fit<'a> {
    /// `None` on level ground.
    pub fn new(
        prepared: &'a PreparedScene,
        sight: &'a Sight,
        view: &'a GroundView,
        index: usize,
        frame: &'a Frame,
    ) -> Option<Self> {
        let (object, base, camera) = (&prepared.objects[index], prepared.base(index)?, &prepared.camera);
        let (px_per_m, plan) = (camera.scale_at(object.at), camera.plan(object.at.truncate()));
        let (scale, line, is_flat) =
            (object.scale(px_per_m) / px_per_m, camera.ground_line(plan.y), camera.perspective.is_none());
        let radius = object.reach() * scale;
        // How far it reaches toward the eye along the ground, and whether its pixels have true depths.
        let (toward, slack) = match &object.kind {
            Kind::Block(_) => (radius, Some(PAINTED)),
            Kind::Tube(tube) => {
                (radius, is_flat.then_some(if tube.style.is_some() { PAINTED } else { EXACT }))
            }
            Kind::Figure(figure) if figure.is_as_is() => (radius, is_flat.then_some(EXACT)),
            Kind::Stone(stone) => (stone.length * scale / 2.0, (is_flat && base.bend > 0).then_some(PAINTED)),
            Kind::Log(log) => (
                (log.length * camera.ahead(object).y.abs() / 2.0 + 2.0 * log.diameter) * scale,
                (is_flat && base.bend > 0).then_some(PAINTED),
            ),
            Kind::Figure(figure) => {
                let (rear, front) = figure.breed.extent;
                ((0.35 + front.max(-rear) * camera.ahead(object).y.abs()) * figure.height * scale, None)
            }
            Kind::Tree(_) | Kind::Stamp(_) => (0.1 * radius, None),
        };
        // A landscape draws its objects from higher up than it sees its ground.
        let (stretch, rounding) = match is_flat {
            true => (1.0, 2.0 / px_per_m),
            false => ((sight.sin * px_per_m / line.rows_per_m).max(1.0), ROUNDING / line.rows_per_m),
        };
        let (anchor, slope) = (DVec3::new(plan.x, plan.y - sight.start, object.at.z), base.slope.as_dvec2());
        let cast =
            |sun: DVec3| -sun.y * (base.clearance + radius) / (sun.z - slope.dot(sun.truncate())).max(0.05);
        let (tip, round) = (camera.setting.sun.map_or(0.0, cast) * 1.25, radius * stretch + 2.0 * rounding);
        Some(Self {
            view,
            sight,
            base,
            frame,
            anchor,
            px_per_m,
            slack: slack.map(|rows| {
                rows * if is_flat { 1.0 / sight.sin.max(0.1) } else { px_per_m / line.rows_per_m }
            }),
            front: (anchor.y - toward * stretch - rounding) as f32,
            span: [anchor.y - round + tip.min(0.0), anchor.y + round + tip.max(0.0)].map(|away| away as f32),
            bend: camera
                .setting
                .slide(&frame.stance, slope)
                .map_or(DVec2::ZERO, |slide| camera.bend_of(slide)),
        })
    }

    #[inline]
    fn spot(&self, pixel: IVec2) -> Spot {
        self.view.spots.get(pixel + self.frame.pixel)
    }

    #[inline]
    fn is_astray(&self, pixel: IVec2) -> bool {
        !self.sight.sees_all() && !(self.span[0]..=self.span[1]).contains(&self.spot(pixel).away)
    }

    /// Whether the ground all along one of a layer's rows passes a test. In any column, higher rows see farther ground.
    #[inline]
    fn all_along(&self, rect: Rect, y: i32, test: impl Fn(f32) -> bool) -> bool {
        let (all, own) = (self.view.spots.rect, rect.shift(self.frame.pixel).intersect(self.view.spots.rect));
        let start = own.min.with_y((y + self.frame.pixel.y).clamp(all.min.y, all.max.y - 1));
        own.is_empty()
            || self.view.spots.cells[all.offset(start)..][..own.size().x as usize]
                .iter()
                .fold(true, |all, spot| all & test(spot.away))
    }

    /// Whether it works on each pixel of a layer.
    pub fn is_slow(&self) -> bool {
        self.base.bend > 0 || self.slack.is_some()
    }

    /// The layer as it shows, unless that is just as it is.
    pub fn layer(&self, layer: &Layer) -> Option<Layer> {
        if let Some(samples) = (self.base.bend > 0).then(|| layer.samples()).flatten() {
            let bent = self.shadow(&samples, self.view.spots.rect.shift(-self.frame.pixel));
            return Some(Layer::of_shadow(&bent, bent.rect));
        }
        let rect = layer.rect;
        if self.slack.is_none() && self.sight.sees_all() {
            return None;
        }
        let shows = layer.dots().last().is_none_or(|last| {
            self.slack.is_none() && self.all_along(rect, last.at.y, |away| away >= self.front)
        });
        let rows = layer.marks().iter().map(|own| own.at.y).chain(layer.fringe().iter().map(|own| own.at.y));
        let lies = rows.clone().min().zip(rows.max()).is_none_or(|(top, bottom)| {
            self.all_along(rect, bottom, |away| away >= self.span[0])
                && self.all_along(rect, top, |away| away <= self.span[1])
        });
        if shows && lies {
            return None;
        }
        layer.without(|pixel, z| !shows && self.hides(pixel, z), |pixel| !lies && self.is_astray(pixel))
    }
}

impl Uneven for Fit<'_> {
    #[inline]
    fn hides(&self, pixel: IVec2, z: f32) -> bool {
        let spot = self.spot(pixel);
        let Some(slack) = self.slack else { return !self.sight.sees_all() && spot.away < self.front };
        let toward = (f64::from(spot.height) - self.anchor.z) * self.sight.sin
            - (f64::from(spot.away) - self.anchor.y) * self.sight.cos;
        toward * self.px_per_m > f64::from(z) + slack
    }

    fn shadow(&self, samples: &Grid<u16>, within: Rect) -> Grid<u16> {
        let (margin, slope, view) = (f64::from(self.base.bend), self.base.slope.as_dvec2(), &self.view.spots);
        let reach = (self.bend.normalize_or_zero().abs() * margin).ceil().as_ivec2();
        let rect = Rect::new(samples.rect.min - reach, samples.rect.max + reach).intersect(within);
        if self.base.bend == 0 {
            return Grid::from_fn(rect, |pixel| {
                if samples[pixel] == 0 || self.is_astray(pixel) { 0 } else { samples[pixel] }
            });
        }
        let (mut bent, width) = (Grid::new(rect), rect.size().x as usize);
        // Metres to a pixel at a distance of 0, and more for each metre farther.
        let metres = self.sight.px_per_m(0.0).recip();
        let growth = self.sight.camera.perspective.map_or(0.0, |view| metres / view.distance);
        let plane = self.anchor.z - self.base.clearance - slope.dot(self.anchor.truncate());
        let (moves, most) = (self.bend * self.px_per_m, margin / self.px_per_m / self.bend.length());
        let first = self.sight.place(rect.min + self.frame.pixel).x - self.sight.fraction.x;
        let (rises, mut sources): (Vec<f64>, _) =
            ((0..width).map(|x| slope.x * (first + x as f64)).collect(), vec![0; width]);
        let (size, nearest) = (samples.rect.size().as_uvec2(), self.span[0]);
        for (y, row) in (rect.min.y..).zip(bent.cells.chunks_mut(width.max(1))) {
            let start = rect.min.with_y(y);
            let spots = &view.cells[view.rect.offset(start + self.frame.pixel)..][..width];
            let from = (start - samples.rect.min).as_uvec2();
            // With no branch in it, this loop takes several pixels at once.
            dispatch!(Level::new(), _simd => for (x, ((source, spot), rise)) in sources.iter_mut().zip(spots).zip(&rises).enumerate() {
                let away = f64::from(spot.away);
                let over = f64::from(spot.height) - plane - rise * (metres + growth * away) - slope.y * away;
                let column = from.x.wrapping_add(x as u32).wrapping_add(rounded(moves.x * over));
                let line = from.y.wrapping_add(rounded(moves.y * over));
                let lands = (over.abs() <= most) & (spot.away >= nearest) & (column < size.x) & (line < size.y);
                *source = if lands { line.wrapping_mul(size.x).wrapping_add(column) } else { u32::MAX };
            });
            for (own, &source) in row.iter_mut().zip(&sources) {
                *own = samples.cells.get(source as usize).copied().unwrap_or(0);
            }
        }
        bent
    }
}

/// The nearest whole number to a small one, wrapped. Adding 1.5 × 2⁵² leaves it in the low bits.
#[inline(always)]
fn rounded(value: f64) -> u32 {
    (value + 1.5 * (1_u64 << 52) as f64).to_bits() as u32
}
