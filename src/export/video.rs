//! MP4 and WebM, through the user's `ffmpeg`.

use super::film::{FrameStream, looked_up};
use crate::error::{Error, Result};
use glam::IVec2;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// Unless it is given a scale, a video is enlarged until a side reaches the first of these, as far as the second allows.
const USUAL_SIZES: [IVec2; 2] = [IVec2::new(1280, 720), IVec2::new(3840, 2160)];
/// The most that H.264 has a level for.
const MAX_SIZE: IVec2 = IVec2::new(8192, 4320);

pub const MP4: &str = "-c:v libx264 -crf 12 -tune animation -movflags +faststart -f mp4";
pub const WEBM: &str = "-c:v libvpx-vp9 -crf 14 -b:v 0 -cpu-used 4 -row-mt 1 -f webm";
/// All players take 4:2:0, in which a square of four pixels has one hue, so its sides must be even.
const COLOURS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,\
                       scale=out_color_matrix=bt709:out_range=tv:flags=neighbor+accurate_rnd,format=yuv420p \
                       -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -fflags +bitexact";

fn fits(size: IVec2, most: IVec2) -> bool {
    size.max_element() <= most.x && size.min_element() <= most.y
}

/// It is even, so that each pixel keeps its own hue.
pub fn usual_scale(size: IVec2) -> u32 {
    let scales = (2..).step_by(2).take_while(|&scale| fits(size * scale, USUAL_SIZES[1]));
    let is_enough = |scale: &i32| (size * *scale).cmpge(USUAL_SIZES[0]).any();
    scales.clone().find(is_enough).or(scales.last()).unwrap_or(1) as u32
}

/// `size` is before it is enlarged.
pub fn check(path: &Path, size: IVec2, scale: u32) -> Result<Option<String>> {
    let size = size * scale as i32;
    if !fits(size, MAX_SIZE) {
        let (most, own) = (format!("{} × {}", MAX_SIZE.x, MAX_SIZE.y), format!("{} × {}", size.x, size.y));
        return Err(Error::input(format!(
            "a video may be {most} at most, not {own}: lower its scale or its canvas"
        )));
    }
    if let Err(cause) = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output() {
        let advice = "Install it with `apt install ffmpeg`, `brew install ffmpeg`, `winget install ffmpeg` or \
                      `conda install ffmpeg`, or write a .gif or an .apng";
        return Err(Error::output(path, format!("a video needs `ffmpeg` on the PATH ({cause}). {advice}")));
    }
    Ok((scale % 2 == 1).then(|| {
        format!("at a scale of {scale}, neighbours in a video share their hues: an even one keeps edges hard")
    }))
}

pub fn write(film: &mut FrameStream, out: &mut dyn Write, codec: &str) -> io::Result<()> {
    let mut picture = film.next()?;
    // ffmpeg reads its output back, so that cannot be a pipe. On Linux it needs no name, and nothing can be left behind.
    let (mut video, name) = tempfile::NamedTempFile::new()?.into_parts();
    let name = Some(name).filter(|_| !cfg!(target_os = "linux"));
    let (mut log, (width, height)) = (tempfile::tempfile()?, picture.size());
    let input = format!(
        "-v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {} -i pipe:0",
        film.fps
    );
    let mut ffmpeg = Command::new("ffmpeg")
        .args([&*input, COLOURS, codec].into_iter().flat_map(str::split_whitespace))
        .arg(name.as_deref().unwrap_or(Path::new("/proc/self/fd/1")))
        .stdin(Stdio::piped())
        .stdout(video.try_clone()?)
        .stderr(log.try_clone()?)
        .spawn()?;
    let mut pipe = ffmpeg.stdin.take().expect("it is piped");
    let mut sent = Ok(());
    for n in 0..film.numbers.len() {
        if n > 0 {
            picture = film.next().inspect_err(|_| drop(ffmpeg.kill().and_then(|()| ffmpeg.wait())))?;
        }
        let palette = &picture.palette;
        let colours =
            palette.table(|ink| palette.place(ink).map_or([255; 3], |place| palette.colours[place]));
        sent = pipe.write_all(looked_up(&picture, picture.rect(), &colours).as_flattened());
        if sent.is_err() {
            break;
        }
    }
    drop(pipe);
    let status = ffmpeg.wait()?;
    if !status.success() || sent.is_err() {
        let mut said = Vec::new();
        log.rewind().and_then(|()| log.take(2000).read_to_end(&mut said))?;
        return Err(io::Error::other(format!(
            "ffmpeg failed ({status}): {}",
            String::from_utf8_lossy(&said).trim()
        )));
    }
    video.rewind()?;
    io::copy(&mut video, out).map(drop)
}
