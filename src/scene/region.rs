//! Regions of the ground. Each becomes one fine polygon, which both the painter and the scatters go by.

use super::catalogue::Catalogue;
use super::{Ground, kinds, spec};
use crate::error::Result;
use crate::input::{Bounds, Node, Table, unknown};
use crate::random::Seed;
use glam::{DVec2, DVec3};

/// A pixel's region is held in a byte, with one value for the ground and one for the sky.
const MAX_REGIONS: usize = 254;
/// Corners of the polygon from one given point to the next.
const FINENESS: u32 = 24;
/// At a `rough` of 1 an edge strays by about this share of the way between its points.
const STRAY: f64 = 0.16;
/// What a scatter calls the ground that no region paints.
const BARE: &str = "ground";

#[derive(Debug)]
pub struct Region {
    name: Option<String>,
    /// Left out, it only guides scatters.
    pub ground: Option<Ground>,
    pub edge: Vec<DVec2>,
    bounds: [DVec2; 2],
}

/// Where a scatter may stand.
pub struct RegionFilter<'a> {
    regions: &'a [Region],
    /// Indices into the regions, with `None` for the bare ground.
    chosen: Vec<Option<usize>>,
}

/// Where a polygon crosses the line at `y`, and which way. What the sum of the ways to its left leaves other
/// than 0 is inside.
pub fn crossings(polygon: &[DVec2], y: f64) -> impl Iterator<Item = (f64, i32)> {
    let sides = polygon.iter().zip(polygon.iter().cycle().skip(1));
    sides
        .filter(move |(a, b)| (a.y <= y) != (b.y <= y))
        .map(move |(a, b)| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y <= y { 1 } else { -1 }))
}

/// A curve through points of x, y and width, as places along it with the length of the span that each is in.
/// Tangents are held to the shorter span at each point, so that uneven spacing makes no loops.
fn curve(points: &[DVec3], closed: bool) -> Vec<(DVec3, f64)> {
    let count = points.len() as i64;
    let point = |n: i64| points[if closed { n.rem_euclid(count) } else { n.clamp(0, count - 1) } as usize];
    let length = |n: i64| (point(n + 1) - point(n)).truncate().length();
    let tangent = |n: i64| {
        let way = |n: i64| (point(n + 1) - point(n)) / length(n).max(1e-12);
        way(n - 1).midpoint(way(n)) * length(n - 1).min(length(n))
    };
    let span = |n: i64| {
        let (from, to) = (point(n), point(n + 1));
        let (a, b) = (from + tangent(n) / 3.0, to - tangent(n + 1) / 3.0);
        (0..FINENESS).map(move |step| {
            let t = f64::from(step) / f64::from(FINENESS);
            let (first, middle, last) = (from.lerp(a, t), a.lerp(b, t), b.lerp(to, t));
            (first.lerp(middle, t).lerp(middle.lerp(last, t), t), length(n))
        })
    };
    let end = (!closed).then(|| (point(count - 1), length(count - 2)));
    (0..count - i64::from(!closed)).flat_map(span).chain(end).collect()
}

/// One side of a curve: `side` times its half-width to the left of it, and made to wander.
fn bank(curve: &[(DVec3, f64)], side: f64, rough: f64, seed: Seed) -> Vec<DVec2> {
    let corner = |(n, &(at, span)): (usize, &(DVec3, f64))| {
        let way = curve[(n + 1).min(curve.len() - 1)].0 - curve[n.saturating_sub(1)].0;
        let along = n as f64 / f64::from(FINENESS);
        let wander = seed.at(0).wave(2.3 * along) + 0.5 * seed.at(1).wave(6.1 * along);
        // A river's banks must not meet.
        let room = if side == 0.0 { span } else { span.min(1.8 * at.z) };
        let aside = side * at.z / 2.0 + STRAY * rough * room * wander;
        at.truncate() + way.truncate().normalize_or_zero().perp() * aside
    };
    curve.iter().enumerate().map(corner).collect()
}

impl Region {
    pub(super) fn read_all(file: &Table, seed: Seed, catalogue: &mut Catalogue) -> Result<Vec<Self>> {
        if let Some(extra) = file.each("region").get(MAX_REGIONS) {
            return Err(extra.error(format!("a scene may have {MAX_REGIONS} regions at most")));
        }
        let mut regions: Vec<Self> = Vec::new();
        for (index, node) in (0..).zip(file.each("region")) {
            regions.push(Self::read(node, seed.of("region").at(index), catalogue)?);
        }
        Ok(regions)
    }

    fn read(node: &Node, seed: Seed, catalogue: &mut Catalogue) -> Result<Self> {
        let table = node.table(&spec::REGION)?;
        let (seed, rough) = (kinds::seed(&table, seed)?, table.number("rough")?);
        let list = |node: &Node, least: usize, point: &dyn Fn(&Node) -> Result<DVec3>| {
            let mut points: Vec<DVec3> = node.list()?.iter().map(point).collect::<Result<_>>()?;
            points.dedup_by_key(|point| point.truncate());
            // An outline is closed whether or not it ends with its first point.
            points.truncate(
                points.len() - usize::from(least > 2 && points.len() > 1 && points.first() == points.last()),
            );
            (points.len() >= least)
                .then_some(points)
                .ok_or_else(|| node.error(format!("this needs at least {least} different points")))
        };
        let edge = match (table.get("points"), table.get("course")) {
            (Some(node), None) => {
                let point = |node: &Node| Ok(DVec2::from(table.tuple("points", node)?).extend(0.0));
                bank(&curve(&list(node, 3, &point)?, true), 0.0, rough, seed)
            }
            (None, Some(node)) => {
                let point = |node: &Node| {
                    let point = table.tuple::<3>("course", node)?;
                    node.list()?[2].number(Bounds::RADIUS).map(|_| point.into())
                };
                let middle = curve(&list(node, 2, &point)?, false);
                let [left, right] = [1, -1].map(|side| bank(&middle, side.into(), rough, seed.at(side)));
                left.into_iter().chain(right.into_iter().rev()).collect()
            }
            (Some(_), Some(course)) => return Err(course.error("give `points` or `course`, not both")),
            (None, None) => return Err(node.error("a region needs `points` round it, or a `course`")),
        };
        let name = table.read("name", Node::name)?;
        match (name.as_deref(), table.get("material"), table.get("texture")) {
            (Some(BARE), ..) => {
                return Err(table.about("name").error(format!("`{BARE}` stands for what lies in no region")));
            }
            (_, None, Some(texture)) => return Err(texture.error("`texture` goes with `material`")),
            (None, None, _) => {
                return Err(node.error("a region needs a `material`, or a `name` for scatters"));
            }
            _ => {}
        }
        Ok(Self {
            name,
            ground: table.read("material", |_| Ground::read(&table, catalogue))?,
            bounds: edge.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(at), max.max(at)]),
            edge,
        })
    }

    fn contains(&self, at: DVec2) -> bool {
        let to_left = || crossings(&self.edge, at.y).filter(|crossing| crossing.0 <= at.x);
        at.cmpge(self.bounds[0]).all()
            && at.cmple(self.bounds[1]).all()
            && to_left().map(|crossing| crossing.1).sum::<i32>() != 0
    }
}

impl<'a> RegionFilter<'a> {
    /// Reads a scatter's `region`: a name, or a list of them. Several regions may share a name.
    pub(super) fn read(node: &Node, regions: &'a [Region]) -> Result<Self> {
        let mut chosen = Vec::new();
        for node in node.one_or_more() {
            let (name, before) = (node.word()?, chosen.len());
            let named = (0..regions.len()).filter(|&n| regions[n].name.as_ref() == Some(&name));
            chosen.extend(named.map(Some).chain((name == BARE).then_some(None)));
            if chosen.len() == before {
                let known = regions.iter().filter_map(|region| region.name.as_deref()).chain([BARE]);
                return Err(node.error(unknown("region", node.text()?, known)));
            }
        }
        if chosen.is_empty() { Err(node.expected("at least one name")) } else { Ok(Self { regions, chosen }) }
    }

    /// The box round them, unless the bare ground is among them.
    pub(super) fn bounds(&self) -> Option<[DVec2; 2]> {
        self.chosen.iter().try_fold([DVec2::MAX, DVec2::MIN], |[min, max], &n| {
            let [low, high] = self.regions[n?].bounds;
            Some([min.min(low), max.max(high)])
        })
    }

    /// Whether a point is in one of them, and not under a later region's paint.
    pub(super) fn hold(&self, at: DVec2) -> bool {
        self.chosen.iter().any(|&n| {
            let later = &self.regions[n.map_or(0, |n| n + 1)..];
            n.is_none_or(|n| self.regions[n].contains(at))
                && !later.iter().any(|region| region.ground.is_some() && region.contains(at))
        })
    }
}
