//! Wide tables of keypoints, in which a row holds every part of a body, and the bones that join those.

use super::aliases::stem_and_unit;
use crate::error::Result;
use crate::input::Csv;
use crate::scene::rows::{Joint, NO_PARENT, Row};

const MAX_PARTS: usize = 500;
/// The lengths of bones are judged from this many bodies.
const SAMPLES: usize = 1000;

/// One joint's columns.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub joint: String,
    /// Whose it is, if the header says.
    pub individual: Option<String>,
    pub place: [Option<usize>; 3],
    pub likelihood: Option<usize>,
}

/// `head.x` or `head_x` as the part and what is told of it.
pub fn split(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once(['.', '_']).filter(|(_, told)| ["x", "y", "z", "score", "likelihood"].contains(told))
}

/// Each part that has an x and a y. They are named in the header, or in rows of their own above it.
pub fn parts(csv: &Csv) -> Result<Vec<Part>> {
    let above = |title: &str| csv.above().find(|row| stem_and_unit(&row[0].to_lowercase()).0 == title);
    let (joints, individuals, mut parts) = (above("bodyparts"), above("individuals"), Vec::<Part>::new());
    for (column, name) in csv.header.iter().enumerate() {
        let stacked = joints.as_ref().and_then(|row| Some((*row.get(column)?, name.as_str())));
        let Some((joint, told)) = stacked.or(split(name)) else { continue };
        let individual = individuals.as_ref().and_then(|row| row.get(column)).map(|&name| name.to_owned());
        let known = parts.iter().position(|part| part.joint == joint && part.individual == individual);
        let at = known.unwrap_or_else(|| {
            parts.push(Part { joint: joint.into(), individual, ..Part::default() });
            parts.len() - 1
        });
        if at > MAX_PARTS {
            return Err(csv.error(
                csv.header_place,
                Some(column),
                format!("a row may have {MAX_PARTS} keypoints at most"),
            ));
        }
        match ["x", "y", "z", "score", "likelihood"].iter().position(|&own| own == told) {
            Some(axis @ 0..3) => parts[at].place[axis] = Some(column),
            Some(_) => parts[at].likelihood = Some(column),
            None => {}
        }
    }
    parts.retain(|part| part.place[0].and(part.place[1]).is_some());
    Ok(parts)
}

/// Joins the parts that each body shows by the tree whose bones are, on average, the shortest. There are `count` joints.
pub fn join(rows: &mut [Row<Joint>], count: usize) {
    let (mut sums, bodies) = (vec![(0.0, 0.0); count * count], rows.chunk_by(Row::same_body));
    let pair = |a: &Row<Joint>, b: &Row<Joint>| a.own.number as usize * count + b.own.number as usize;
    for body in bodies.clone().step_by(bodies.count().div_ceil(SAMPLES).max(1)) {
        for (a, b) in body.iter().flat_map(|a| body.iter().map(move |b| (a, b))) {
            let (sum, seen) = &mut sums[pair(a, b)];
            (*sum, *seen) = (*sum + a.at.distance(b.at), *seen + 1.0);
        }
    }
    for body in rows.chunk_by_mut(Row::same_body) {
        // Each joint that is not yet in the tree, with its shortest bone to one that is.
        let mut open: Vec<(usize, f64)> = (0..body.len()).map(|n| (n, f64::INFINITY)).collect();
        body[0].own.parent = NO_PARENT;
        while let Some(nearest) = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)) {
            let joined = body[open.remove(nearest).0];
            for (n, shortest) in &mut open {
                let (sum, seen) = sums[pair(&joined, &body[*n])];
                let length = if seen > 0.0 { sum / seen } else { joined.at.distance(body[*n].at) };
                if length < *shortest {
                    (*shortest, body[*n].own.parent) = (length, joined.own.number);
                }
            }
        }
    }
}
