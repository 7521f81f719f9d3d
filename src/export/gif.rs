//! GIF, which loops for ever and counts time in hundredths of a second.

use super::film::{FrameStream, changed, looked_up};
use crate::palette::Indexed;
use crate::render::Picture;
use std::io::{self, Write};

/// Browsers play a delay of one hundredth as ten.
pub const MAX_FPS: f64 = 50.0;

pub fn write(film: &mut FrameStream, out: &mut dyn Write) -> io::Result<()> {
    let (mut picture, mut before) = (film.next()?, None::<Picture>);
    let shared = Indexed::whole(&picture.palette);
    let mut colours = shared.as_ref().map(|shared| shared.colours.concat()).unwrap_or_default();
    // A spare index stands for a pixel that is as it was, and long runs of it take next to no room.
    let unchanged = shared
        .as_ref()
        .filter(|shared| !shared.clear)
        .and_then(|shared| u8::try_from(shared.colours.len()).ok());
    colours.extend(unchanged.map(|_| [0; 3]).iter().flatten());
    let mut encoder = gif::Encoder::new(out, picture.size.x as u16, picture.size.y as u16, &colours)
        .map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    for n in 0..film.numbers.len() {
        if n > 0 {
            before = Some(std::mem::replace(&mut picture, film.next()?));
        }
        let own = if shared.is_none() { Indexed::of(&picture) } else { None };
        let indexed = shared.as_ref().or(own.as_ref()).ok_or_else(|| {
            io::Error::other("a frame has more than 256 colours, which a GIF cannot hold: write an .apng")
        })?;
        // On a clear ground each frame has to wipe the last. Otherwise it need only hold what has changed.
        let part = before
            .as_ref()
            .filter(|_| !indexed.clear)
            .map_or(picture.rect(), |before| changed(before, &picture));
        let mut indices = looked_up(&picture, part, &indexed.index);
        if let Some((before, unchanged)) = before.as_ref().zip(unchanged) {
            let pairs = indices.iter_mut().zip(looked_up(before, part, &indexed.index));
            pairs.filter(|(new, old)| **new == *old).for_each(|(new, _)| *new = unchanged);
        }
        let frame = gif::Frame {
            delay: film.delay(n, 100.0),
            dispose: if indexed.clear { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep },
            transparent: indexed.clear.then_some(0).or(unchanged.filter(|_| n > 0)),
            left: part.min.x as u16,
            top: part.min.y as u16,
            width: part.size().x as u16,
            height: part.size().y as u16,
            palette: own.as_ref().map(|own| own.colours.concat()),
            buffer: indices.into(),
            ..gif::Frame::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
