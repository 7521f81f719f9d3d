use crate::picture::Picture;
use crate::renderer::Renderer;
use crate::scene::Scene;
use crate::threads::{held, run, until_interrupted};
use crate::values::{argument, take};
use crate::{Error, raised};
use dotform::{FilmWriter, Timing, binding};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::Mutex;

#[pyclass(frozen, module = "dotform._native")]
pub struct Film(dotform::Film);

#[pymethods]
impl Film {
    #[new]
    fn new(py: Python, scene: &Scene, keys: &Bound<PyDict>) -> PyResult<Self> {
        let mut timing = Timing::default();
        (timing.frames, timing.fps) = (argument(keys, "frames")?, argument(keys, "fps")?);
        py.detach(|| {
            let scene = &*held(scene.0.read());
            run(|| dotform::Film::new(scene, &timing)).map(Self)
        })
    }

    #[staticmethod]
    fn is_name(path: PathBuf) -> bool {
        dotform::Film::is_name(path)
    }

    fn frames(&self) -> u32 {
        self.0.frames()
    }

    fn fps(&self) -> f64 {
        self.0.fps()
    }

    fn scene(&self, py: Python, frame: u32) -> PyResult<Scene> {
        Scene::made(py, || Ok(self.0.frame(frame)))
    }

    fn save(&self, py: Python, renderer: &Renderer, path: PathBuf, keys: &Bound<PyDict>) -> PyResult<()> {
        let take = take(keys)?;
        until_interrupted(py, |go_on| {
            renderer.with(|renderer| binding::save_film(&self.0, renderer, &path, &take, go_on))
        })
    }
}

/// It holds nothing once it is closed.
#[pyclass(frozen, module = "dotform._native")]
pub struct Writer(Mutex<Option<FilmWriter>>);

fn closed() -> PyErr {
    Error::new_err("this writer is closed")
}

#[pymethods]
impl Writer {
    #[new]
    fn new(py: Python, path: PathBuf, keys: &Bound<PyDict>) -> PyResult<Self> {
        let (take, fps) = (take(keys)?, argument(keys, "fps")?.unwrap_or(f64::NAN));
        py.detach(|| FilmWriter::new(path, fps, &take))
            .map(|writer| Self(Some(writer).into()))
            .map_err(raised)
    }

    fn draw(&self, py: Python, renderer: &Renderer, scene: &Scene) -> PyResult<Picture> {
        py.detach(|| {
            let (mut writer, scene) = (held(self.0.lock()), held(scene.0.read()));
            let (writer, scene) = (writer.as_mut().ok_or_else(closed)?, &*scene);
            renderer.with(|renderer| writer.draw(renderer, scene)).map(Picture)
        })
    }

    fn add(&self, py: Python, picture: &Picture) -> PyResult<()> {
        py.detach(|| held(self.0.lock()).as_mut().ok_or_else(closed)?.add(&picture.0).map_err(raised))
    }

    fn finish(&self, py: Python) -> PyResult<Vec<String>> {
        until_interrupted(py, |go_on| {
            let writer = held(self.0.lock()).take();
            writer.map_or(Ok(Vec::new()), |writer| run(|| binding::finish_film(writer, go_on)))
        })
    }

    fn discard(&self, py: Python) {
        py.detach(|| drop(held(self.0.lock()).take()));
    }
}
