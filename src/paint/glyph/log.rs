//! A thin log is a stroke along its axis. Traced, it would be ragged and holed.

use crate::model::Log;
use crate::paint::log::runs::Runs;
use crate::paint::log::{classes, touches_ground};
use crate::paint::sprite::{Dot, PaintContext, Sprite};
use crate::palette::Scale;
use crate::scene::{self, End};
use glam::DVec3;

/// A broken end gains a row in this many pixels.
const SPLINTER: f64 = 1.6;

pub fn paint(context: &PaintContext, log: &Log, spec: &scene::Log) -> Sprite {
    let inks = context.materials.inks(spec.material, Scale::WOOD);
    let mut sprite = Sprite::new(context.piece.window);
    // Seen end-on it is as long as its end is round.
    let bulge = f64::from(context.facing(log.end_cut(0).normal).z.abs()) * log.size / 2.0;
    let runs = Runs::new(context, log, 0.6 * bulge);
    let chord =
        context.view(log.at(0.0).centre).truncate().distance(context.view(log.at(1.0).centre).truncate());
    let probes = context.body.probes.len();
    let shaded = |along: f64| context.shaded(((along * probes as f64) as usize).min(probes - 1));
    for run in &runs.runs {
        let ball = log.at(run.along);
        if context.is_buried(ball.centre + DVec3::Z * ball.radius) {
            continue;
        }
        let (dull, z) =
            (context.light.overcast || shaded(run.along), (context.view(ball.centre).z + ball.radius) as f32);
        // A broken end runs out to a point on the lit side.
        let to_break =
            (0..2).filter(|&end| spec.ends[end] == End::Broken).map(|end| (run.along - end as f64).abs());
        let rows = to_break.map(|share| 1 + (share * chord / SPLINTER) as i32).fold(run.len(), i32::min);
        for inset in 0..rows {
            sprite.put(
                runs.pixel(run, inset),
                Dot { ink: inks[usize::from(classes::thin_step(run.len(), inset, dull))], z },
            );
        }
        let contact = classes::contact(run.len())
            .filter(|_| rows == run.len() && touches_ground(context, log, run.along));
        sprite.marks.extend(contact.map(|mark| (runs.pixel(run, run.len()), mark)));
    }

    // A sawn end that faces the sun gets one bright pixel.
    for end in
        (0..2).filter(|&end| spec.ends[end] == End::Sawn && !context.light.overcast && !shaded(end as f64))
    {
        let from_end = |along: f64| (along - end as f64).abs();
        let outer = [runs.runs.first(), runs.runs.last()]
            .into_iter()
            .flatten()
            .min_by(|a, b| from_end(a.along).total_cmp(&from_end(b.along)));
        let Some(run) = outer else { continue };
        let normal = context.facing(log.end_cut(end).normal);
        // Where the log runs out of this piece, that run lies outside the sprite.
        let mut paint = |inset: i32, step: usize| {
            let dot = sprite.dots.get(runs.pixel(run, inset));
            if dot.ink.is_some() {
                sprite.dots[runs.pixel(run, inset)] = Dot { ink: inks[step], ..dot };
            }
        };
        // Up the screen, only the pale width of its near end tells a log from a post.
        if runs.is_upright() && normal.z > 0.0 && run.len() >= 3 {
            (0..run.len()).for_each(|inset| paint(inset, if inset + 1 < run.len() { 6 } else { 5 }));
        }
        if normal.dot(context.light.sun) > 0.1 {
            paint((run.len() - 1) / 2, 7);
        }
    }
    sprite
}
