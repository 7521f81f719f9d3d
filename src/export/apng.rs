//! Animated PNG, whose delays are exact fractions of a second.

use super::film::{FrameStream, changed, looked_up};
use super::png::encoder;
use crate::palette::Indexed;
use std::io::{self, Write};

/// Browsers play a delay of under 11 ms as 100.
pub const MAX_BROWSER_FPS: f64 = 1000.0 / 11.0;

/// The numerator and denominator that come nearest a frame's time.
fn delay(fps: f64) -> (u16, u16) {
    let fractions = (1..=u16::MAX).map(|seconds| (seconds, (f64::from(seconds) * fps).round()));
    let miss = |&(seconds, frames): &(u16, f64)| ((frames / f64::from(seconds) - fps).abs() * 1e12) as u64;
    let fits = fractions.filter(|&(_, frames)| (1.0..=u16::MAX.into()).contains(&frames));
    fits.min_by_key(miss).map_or((1, 1), |(seconds, frames)| (seconds, frames as u16))
}

pub fn write(film: &mut FrameStream, out: &mut dyn Write) -> io::Result<()> {
    let mut picture = film.next()?;
    // The file has one palette, which has to serve frames that are yet to be drawn.
    let indexed = Indexed::whole(&picture.palette);
    let colours = picture.palette.table(|ink| picture.palette.rgba(ink));
    let mut encoder = encoder(out, picture.size(), indexed.as_ref());
    encoder.set_animated(film.numbers.len() as u32, 0)?;
    let (seconds, frames) = delay(film.fps);
    encoder.set_frame_delay(seconds, frames)?;
    let (mut writer, mut part) = (encoder.write_header()?, picture.rect());
    for n in 0..film.numbers.len() {
        if n > 0 {
            let before = std::mem::replace(&mut picture, film.next()?);
            part = changed(&before, &picture);
            writer.reset_frame_position()?;
            writer.set_frame_dimension(part.size().x as u32, part.size().y as u32)?;
            writer.set_frame_position(part.min.x as u32, part.min.y as u32)?;
        }
        writer.write_image_data(&match &indexed {
            Some(indexed) => looked_up(&picture, part, &indexed.index),
            None => looked_up(&picture, part, &colours).into_flattened(),
        })?;
    }
    Ok(writer.finish()?)
}
