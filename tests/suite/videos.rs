//! MP4 and WebM, read back by ffprobe and ffmpeg, and films that are written a frame at a time.

use crate::batches::contents;
use crate::films::{Reel, play_gif, refused};
use crate::support::*;
use dotform::spec::{Hour, Sun};
use dotform::{Film, FilmWriter, Renderer, Take, Timing};
use std::process::Command;

const CAT: &str = "canvas.size = [81, 45]\nfigure = { species = 'cat', pose = 'walk', color = '#e2553f' }";

fn probe(folder: &Folder, name: &str) -> String {
    let entries = "stream=codec_name,width,height,pix_fmt,r_frame_rate,nb_read_frames";
    let flags = ["-v", "error", "-count_frames", "-of", "csv=p=0", "-show_entries", entries];
    Ran::from(Command::new("ffprobe").args(flags).arg(folder.path(name))).out.trim().into()
}

#[test]
fn a_video_has_the_stated_frames_and_rate_and_each_pixel_is_a_flat_square_of_its_colour() {
    let folder = Folder::with(&[("scene.toml", &format!("animation = {{ frames = 7, fps = 7.5 }}\n{CAT}"))]);
    for (name, codec) in [("a.mp4", "h264"), ("-a.webm", "vp9")] {
        folder.ok(&format!("render scene.toml --output={name}"));
        assert_eq!(probe(&folder, name), format!("{codec},1296,720,yuv420p,15/2,7"));
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.arg("-i").arg(folder.path(name)).args("-frames:v 1 -f rawvideo -pix_fmt rgba -".split(' '));
        let (played, drawn) = (
            ffmpeg.output().unwrap().stdout,
            Reel::of(&folder).frame(0).picture.enlarged(16).unwrap().rgba(),
        );
        let off = played.iter().zip(&drawn).filter(|(a, b)| a.abs_diff(**b) > 6).count();
        assert!(played.len() == drawn.len() && 200 * off < drawn.len(), "{name}: {off}");
    }
    let place = |word: &[u8]| folder.read("a.mp4").windows(4).position(|own| own == word);
    assert!(place(b"moov") < place(b"mdat"));
    assert!(folder.ok("render scene.toml -o b.mp4 --scale 1").err.contains("an even one keeps edges hard"));
    assert!(probe(&folder, "b.mp4").starts_with("h264,82,46,"));
    folder.ok("batch scene.toml -o out --format webm --scale 2");
    assert_eq!(probe(&folder, "out/scene.webm"), "vp9,162,90,yuv420p,15/2,7");
}

#[test]
#[cfg(unix)]
fn with_no_ffmpeg_or_one_that_fails_the_old_file_stays_and_the_cause_is_told() {
    use std::os::unix::fs::PermissionsExt;
    let failing = "#!/bin/sh\necho half; echo 'Unknown encoder' >&2; exit 1";
    let folder = Folder::with(&[("s.toml", CAT), ("a.mp4", "old"), ("bin/ffmpeg", failing)]);
    std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let before = contents(&folder, "");
    for (path, cause) in [("none", "apt install ffmpeg"), ("bin", "Unknown encoder")] {
        let ran =
            Ran::from(folder.command("render s.toml -o a.mp4 --coco a.json").env("PATH", folder.path(path)));
        assert!(ran.code == 1 && ran.err.contains(cause) && contents(&folder, "") == before, "{}", ran.err);
    }
    refused(&folder, "render s.toml -o a.mp4 --scale 120", &["8192 × 4320 at most"]);
}

#[test]
fn a_writer_gives_the_bytes_of_a_film_and_follows_a_palette_that_changes() {
    let (folder, mut scene) = (Folder::with(&[]), scene(CAT));
    let (film, mut renderer) =
        (Film::new(&scene, &Timing::default()).unwrap(), Renderer::new(&Default::default()).unwrap());
    for ending in ["gif", "apng", "aseprite"] {
        let [whole, each] = ["whole", "each"].map(|name| format!("{name}.{ending}"));
        film.save(&mut renderer, folder.path(&whole), &Take::default(), |_| ()).unwrap();
        let mut writer = FilmWriter::new(folder.path(&each), film.fps(), &Take::default()).unwrap();
        (0..film.frames()).for_each(|frame| drop(writer.draw(&mut renderer, &film.frame(frame)).unwrap()));
        assert!(!folder.path(&each).exists() && writer.finish().unwrap().is_empty());
        assert!(folder.read(&whole) == folder.read(&each), "{ending}");
    }
    let (mut writer, mut drawn) =
        (FilmWriter::new(folder.path("day.gif"), 2.0, &Take::default()).unwrap(), Vec::new());
    for hour in [Hour::Dawn, Hour::Dusk, Hour::Dawn] {
        scene.set(Sun::new().hour(hour)).unwrap();
        drawn.push(writer.draw(&mut renderer, &scene).unwrap().rgba());
    }
    let larger = renderer.render(&scene).unwrap().enlarged(2).unwrap();
    assert!(writer.add(&larger).unwrap_err().to_string().contains("frame 3 is 162 × 90"));
    writer.finish().unwrap();
    assert!(play_gif(&folder.read("day.gif")).0.iter().map(|frame| &frame.rgba).eq(&drawn));
}
