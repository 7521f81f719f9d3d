//! Which poses a sheet shows, in which directions, and in how many frames.

use super::{Sheet, within};
use crate::error::{Error, Result};
use crate::export::Play;
use crate::input::{folded, unknown};
use crate::motion::{pose_travel, wholeness};
use crate::scene::{Figure, Kind, Object};

const COMPASS: [&str; 16] =
    ["e", "ene", "ne", "nne", "n", "nnw", "nw", "wnw", "w", "wsw", "sw", "ssw", "s", "sse", "se", "ese"];
const MAX_FRAMES: f64 = 256.0;
/// The frames that a gait may be cut into, and the number that is best if the stride suits it.
const GAIT_FRAMES: [u32; 7] = [12, 16, 8, 10, 6, 20, 4];
const BEST_FRAMES: f64 = 12.0;
const ACTION_FRAMES: u32 = 8;
const IDLE_FRAMES: u32 = 4;
/// Of a model's clip, and of a long one.
const CLIP_FRAMES: [u32; 2] = [8, 12];

pub struct Directions {
    count: usize,
    mirror: bool,
}

impl Directions {
    pub fn new(count: u32, mirror: bool) -> Result<Self> {
        within("the number of directions", count.into(), 1.0, 360.0)?;
        if mirror && count % 2 == 1 {
            return Err(Error::input(
                "mirroring needs an even number of directions, so that each has its opposite",
            ));
        }
        Ok(Self { count: count as usize, mirror })
    }

    pub fn heading(&self, direction: usize) -> f64 {
        360.0 * direction as f64 / self.count as f64
    }

    /// A point of the compass with north up the screen, if all are such, or else degrees.
    pub fn name(&self, direction: usize) -> String {
        match COMPASS.len() % self.count {
            0 => COMPASS[direction * COMPASS.len() / self.count].into(),
            _ => format!("{:03}", self.heading(direction).round()),
        }
    }

    fn named(&self, word: &str) -> Result<usize> {
        let names: Vec<String> = (0..self.count).map(|direction| self.name(direction)).collect();
        let is = |&n: &usize| {
            names[n].eq_ignore_ascii_case(word.trim()) || word.trim().parse() == Ok(self.heading(n).round())
        };
        (0..self.count)
            .find(is)
            .ok_or_else(|| Error::input(unknown("direction", word, names.iter().map(String::as_str))))
    }

    /// The direction that is drawn for this one: itself, or its mirror image.
    pub fn source(&self, direction: usize) -> usize {
        let leftward = (self.count + 1..3 * self.count).contains(&(4 * direction));
        if self.mirror && leftward { (self.count * 3 / 2 - direction) % self.count } else { direction }
    }

    /// Which of those offered is the least turn away. Of two, the one more toward the viewer.
    pub fn nearest(&self, direction: usize, offered: &[usize]) -> usize {
        let cost = |n: &usize| {
            let apart = offered[*n].abs_diff(direction);
            (
                apart.min(self.count - apart),
                (self.heading(offered[*n]).to_radians().sin() * 1e6).round() as i64,
            )
        };
        (0..offered.len()).min_by_key(cost).unwrap_or(0)
    }
}

/// One pose of one species.
pub struct Clip<'a> {
    pub object: &'a Object,
    pub figure: &'a Figure,
    pub pose: usize,
    pub phases: Vec<f64>,
    pub play: Play,
    pub milliseconds: u16,
    /// In whole pixels a cycle, across the screen.
    pub travel: f64,
    pub offered: Vec<usize>,
}

/// The frames in which a gait's stride is nearest an even step of whole pixels.
fn gait_frames(advance: f64) -> u32 {
    let cost = |frames: u32| {
        Some((
            wholeness(advance, frames.into())? + 0.15 * (f64::from(frames) / BEST_FRAMES).ln().abs(),
            frames,
        ))
    };
    let best = GAIT_FRAMES.into_iter().filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((advance.round() as u32).clamp(4, 2 * BEST_FRAMES as u32), |best| best.1)
}

impl<'a> Clip<'a> {
    /// Those of the sheet's poses that this species has.
    pub fn all(
        sheet: &Sheet,
        object: &'a Object,
        figure: &'a Figure,
        px_per_m: f64,
        directions: &Directions,
    ) -> Result<Vec<Self>> {
        let species = &figure.breed.species;
        let is = |pose: usize, word: &str| species.poses[pose].name == folded(word.trim());
        let mut chosen: Vec<(usize, Option<u32>)> = Vec::new();
        for (word, frames) in &sheet.poses {
            let pose = (0..species.poses.len())
                .find(|&pose| is(pose, word) && chosen.iter().all(|own| own.0 != pose));
            chosen.extend(pose.map(|pose| (pose, *frames)));
        }
        if sheet.poses.is_empty() {
            chosen.extend((0..species.poses.len()).map(|pose| (pose, None)));
        }
        let advance = |pose: usize| species.poses[pose].advance() * figure.height * px_per_m;
        // Gaits share the first one's number of frames where they can, so that a game can change gait in stride.
        let shared = species.first_gait().map(|first| gait_frames(advance(first)));
        let clip = |(index, own_frames): (usize, Option<u32>)| {
            let (pose, advance) = (&species.poses[index], advance(index));
            let idles = pose.clip.is_none() && pose.gait.is_none() && pose.keys.len() == 1 && !pose.once;
            let frames = own_frames.or(sheet.frames.filter(|_| !idles)).unwrap_or_else(|| match idles {
                _ if !pose.moves() => 1,
                true => IDLE_FRAMES,
                false if pose.clip.is_some() => CLIP_FRAMES[usize::from(pose.seconds(species) > 1.25)],
                false if advance == 0.0 => ACTION_FRAMES,
                false => shared
                    .filter(|&frames| wholeness(advance, frames.into()).is_some())
                    .unwrap_or_else(|| gait_frames(advance)),
            });
            within("a pose's number of frames", frames.into(), 1.0, MAX_FRAMES)?;
            let (count, gaps) = (f64::from(frames), f64::from(frames.max(2) - 1));
            // A ping-pong runs from one extreme of the slowest wave to its other.
            let wave = pose
                .waves
                .iter()
                .min_by(|a, b| a.per_cycle.total_cmp(&b.per_cycle))
                .filter(|_| idles && frames > 1);
            let (play, first, step, share) = match wave {
                Some(wave) => {
                    (Play::PingPong, wave.phase, 0.5 / wave.per_cycle / gaps, 0.5 / wave.per_cycle / gaps)
                }
                None if pose.once => (Play::Once, 0.0, 1.0 / gaps, 1.0 / count),
                None => (Play::Loop, 0.0, 1.0 / count, 1.0 / count),
            };
            let mut offered = Vec::new();
            for word in sheet.only.iter().filter(|only| is(index, &only.0)).flat_map(|only| &only.1) {
                offered.push(directions.named(word)?);
            }
            offered.sort_unstable();
            offered.dedup();
            Ok(Self {
                object,
                figure,
                pose: index,
                phases: (0..frames).map(|n| first + step * f64::from(n)).collect(),
                play,
                milliseconds: (1000.0 * sheet.fps.map_or(pose.seconds(species) * share, f64::recip))
                    .round()
                    .max(1.0) as u16,
                travel: if advance > 0.0 { pose_travel(pose, advance, count) } else { 0.0 },
                offered: if offered.is_empty() { (0..directions.count).collect() } else { offered },
            })
        };
        chosen.into_iter().map(clip).collect()
    }
}

/// Refuses a pose that was asked for and that no species has, and a species left with no pose.
pub fn check_names(sheet: &Sheet, figures: &[Object], clips: &[Clip]) -> Result<()> {
    let species = figures.iter().filter_map(|object| {
        if let Kind::Figure(own) = &object.kind { Some(&own.breed.species) } else { None }
    });
    let mut known: Vec<&str> = Vec::new();
    for pose in species.clone().flat_map(|species| &species.poses) {
        known.extend((!known.contains(&&*pose.name)).then_some(&*pose.name));
    }
    let drawn: Vec<&str> =
        clips.iter().map(|clip| &*clip.figure.breed.species.poses[clip.pose].name).collect();
    let asked = sheet
        .poses
        .iter()
        .map(|pose| (&pose.0, &known))
        .chain(sheet.only.iter().map(|only| (&only.0, &drawn)));
    for (word, among) in asked {
        if !among.contains(&&*folded(word.trim())) {
            return Err(Error::input(unknown("pose", word, among.iter().copied())));
        }
    }
    match species
        .into_iter()
        .find(|species| clips.iter().all(|clip| clip.figure.breed.species.name != species.name))
    {
        Some(species) => Err(Error::input(format!("`{}` has none of these poses", species.name))),
        None => Ok(()),
    }
}
