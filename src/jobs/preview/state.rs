//! The last good reading of the scene, and the frame that was last drawn from it.

use super::views::{self, VIEWS};
use crate::error::{Error, Result};
use crate::input::{Bounds, with_files, word_of};
use crate::model::Camera;
use crate::palette::Hour;
use crate::render::{Buffer, Buffers, Film, Picture, Renderer, Request, Timing};
use crate::scene::spec::Sun;
use crate::scene::{MAX_FRAMES, Overrides, Scene};
use serde_json::json;
use std::path::{Path, PathBuf};

/// The views that follow the picture itself.
const PAINTED: [Buffer; 3] = [Buffer::Object, Buffer::Material, Buffer::Step];

pub struct PreviewState {
    path: PathBuf,
    overrides: Overrides,
    timing: Timing,
    readings: u64,
    scene: Option<Scene>,
    error: Option<Error>,
    /// The scene's film at some hour and azimuth.
    playback: Option<Playback>,
    drawn: Option<(Shot, Picture, Buffers)>,
}

struct Playback {
    hour: Option<Hour>,
    azimuth: f64,
    film: Film,
    /// What `render` draws, if that is not simply the film's first frame.
    still: Option<Scene>,
}

/// What the page's controls ask for. The angles are added to the scene's own.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shot {
    frame: u32,
    hour: Option<Hour>,
    heading: f64,
    azimuth: f64,
}

/// A number in a request, which is 0 if it is left out.
pub fn number<'a>(asked: impl Fn(&str) -> Option<&'a str>, key: &str) -> Result<f64> {
    let number = asked(key).map_or(Some(0.0), |text| text.parse().ok());
    number
        .filter(|n: &f64| n.abs() <= Bounds::ANGLE.1)
        .ok_or_else(|| Error::input(format!("`{key}` is not a number")))
}

impl Shot {
    pub fn read<'a>(asked: impl Fn(&str) -> Option<&'a str> + Copy) -> Result<Self> {
        Ok(Self {
            frame: (number(asked, "frame")? as u32).min(MAX_FRAMES),
            hour: asked("hour")
                .filter(|name| !name.is_empty())
                .map(|name| word_of("hour", name))
                .transpose()?,
            heading: number(asked, "heading")?,
            azimuth: number(asked, "azimuth")?,
        })
    }
}

impl Playback {
    fn new(scene: &Scene, timing: &Timing, Shot { hour, azimuth, .. }: Shot) -> Result<Self> {
        let mut scene = scene.clone();
        hour.iter().try_for_each(|&hour| scene.set(Sun::new().hour(hour)))?;
        scene.camera.azimuth += azimuth;
        // A scene that asks for no film is shown as its still picture is, and plays a cycle before that camera.
        let plain = scene.script.is_still() && timing.frames.is_none();
        if plain {
            let camera = Camera::framing(&scene);
            (scene.camera.px_per_m, scene.camera.target) = (Some(camera.px_per_m), Some(camera.target));
        }
        Ok(Self { hour, azimuth, film: Film::new(&scene, timing)?, still: plain.then_some(scene) })
    }

    fn frame(&self, frame: u32) -> Scene {
        let frame = frame.min(self.film.frames() - 1);
        self.still.as_ref().filter(|_| frame == 0).map_or_else(|| self.film.frame(frame), Scene::clone)
    }
}

impl PreviewState {
    pub fn new(path: &Path, overrides: &Overrides, timing: &Timing) -> Self {
        let (path, overrides) = (path.to_owned(), overrides.clone());
        Self {
            path,
            overrides,
            timing: *timing,
            readings: 0,
            scene: None,
            error: None,
            playback: None,
            drawn: None,
        }
    }

    /// Reads the scene again, and returns the files that it asked for. After a mistake the last good one stays.
    pub fn reload(&mut self) -> Vec<PathBuf> {
        let (scene, files) = with_files(|| Scene::load_with(&self.path, &self.overrides));
        let checked = scene.and_then(|scene| {
            let playback = Playback::new(&scene, &self.timing, Shot::default())?;
            Renderer::check(&playback.frame(0)).map(|()| (scene, playback))
        });
        self.readings += 1;
        match checked {
            Ok((scene, playback)) => {
                (self.scene, self.playback, self.drawn, self.error) =
                    (Some(scene), Some(playback), None, None)
            }
            Err(error) => self.error = Some(error),
        }
        files.into_keys().chain([self.path.clone()]).collect()
    }

    /// It differs for each reading, and from one run to the next, so that a page left open catches up.
    pub fn version(&self) -> String {
        format!("{}-{}", std::process::id(), self.readings)
    }

    pub fn to_json(&self) -> String {
        let scene = self.scene.as_ref().zip(self.playback.as_ref()).map(|(scene, playback)| {
            json!({
                "size": scene.size(),
                "objects": scene.object_count(),
                "frames": playback.film.frames(),
                "fps": playback.film.fps(),
                "remarks": scene.remarks(),
            })
        });
        let state = json!({
            "version": self.version(),
            "name": self.path.display().to_string(),
            "error": self.error.as_ref().map(Error::to_string),
            "scene": scene,
            "hours": Hour::NAMES,
            "views": VIEWS,
        });
        state.to_string()
    }

    /// The rasterizer's arrays are made only if they are `traced`, since for them no drawing can be used again.
    fn draw(&mut self, shot: Shot, traced: bool, renderer: &mut Renderer) -> Result<(&Picture, &Buffers)> {
        let drawn =
            match self.drawn.take().filter(|drawn| drawn.0 == shot && !(traced && drawn.2.id.is_empty())) {
                Some(drawn) => drawn,
                None => {
                    let scene =
                        self.scene.as_ref().ok_or_else(|| Error::input("there is no good picture yet"))?;
                    if self
                        .playback
                        .as_ref()
                        .is_none_or(|playback| (playback.hour, playback.azimuth) != (shot.hour, shot.azimuth))
                    {
                        self.playback = Some(Playback::new(scene, &self.timing, shot)?);
                    }
                    let mut still = self
                        .playback
                        .as_ref()
                        .map_or_else(|| scene.clone(), |playback| playback.frame(shot.frame));
                    still.objects.iter_mut().for_each(|object| object.heading += shot.heading);
                    let (picture, buffers) = renderer.render_with(
                        &still,
                        &Request::default().with(if traced { &Buffer::ALL } else { &PAINTED }),
                    )?;
                    (shot, picture, buffers)
                }
            };
        let (_, picture, buffers) = self.drawn.insert(drawn);
        Ok((picture, buffers))
    }

    pub fn picture(&mut self, shot: Shot, view: &str, renderer: &mut Renderer) -> Result<Vec<u8>> {
        let (picture, buffers) = self.draw(shot, !VIEWS[..=PAINTED.len()].contains(&view), renderer)?;
        views::png(view, picture, buffers)
    }

    /// What is painted at a pixel, as JSON.
    pub fn pixel(&mut self, shot: Shot, x: f64, y: f64, renderer: &mut Renderer) -> Result<String> {
        let (picture, buffers) = self.draw(shot, false, renderer)?;
        let at = glam::DVec2::new(x, y).floor().as_ivec2();
        let n = picture.rect().contains(at).then(|| picture.rect().offset(at));
        let n = n.ok_or_else(|| Error::input("that pixel is outside the picture"))?;
        let [red, green, blue, alpha] = picture.palette.rgba(picture.inks[n]);
        let about = json!({
            "object": (buffers.object[n] as usize).checked_sub(1).map(|index| &buffers.legend.objects[index]),
            "material": buffers.legend.materials[usize::from(buffers.material[n])],
            "step": buffers.step[n],
            "color": (alpha > 0).then(|| format!("#{red:02x}{green:02x}{blue:02x}")),
        });
        Ok(about.to_string())
    }
}
