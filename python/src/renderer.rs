use crate::picture::{Arrays, Picture, arrays};
use crate::scene::Scene;
use crate::threads::{held, run};
use crate::values::{argument, buffers, take, word};
use dotform::{Backend, Options, Painter, Request};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::Mutex;

#[pyclass(frozen, module = "dotform._native")]
pub struct Renderer(Mutex<dotform::Renderer>);

impl Renderer {
    /// The GIL must have been let go.
    pub fn with<T: Send>(
        &self,
        work: impl FnOnce(&mut dotform::Renderer) -> dotform::Result<T> + Send,
    ) -> PyResult<T> {
        let renderer = &mut *held(self.0.lock());
        run(|| work(renderer))
    }

    pub fn draw<T: Send>(
        &self,
        py: Python,
        scene: &Scene,
        work: impl FnOnce(&mut dotform::Renderer, &dotform::Scene) -> dotform::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let scene = &*held(scene.0.read());
            self.with(|renderer| work(renderer, scene))
        })
    }
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python, keys: &Bound<PyDict>) -> PyResult<Self> {
        let text = |key: &str| argument::<String>(keys, key).map(|text| text.unwrap_or("auto".into()));
        let backends = [("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu)];
        let painters = [("auto", Painter::Auto), ("traced", Painter::Traced), ("glyph", Painter::Glyph)];
        let mut options = Options::default();
        options.backend = word("backend", &text("backend")?, &backends)?;
        options.painter = word("painter", &text("painter")?, &painters)?;
        (options.adapter, options.cache_bytes) = (argument(keys, "adapter")?, argument(keys, "cache_bytes")?);
        options.require_hardware = argument(keys, "require_hardware")?.unwrap_or(false);
        options.fall_back = true;
        py.detach(|| run(|| dotform::Renderer::new(&options))).map(|renderer| Self(renderer.into()))
    }

    fn render<'py>(
        &self,
        scene: &Scene,
        keys: &Bound<'py, PyDict>,
    ) -> PyResult<(Picture, Option<Arrays<'py>>)> {
        let (py, wanted) =
            (keys.py(), buffers(&argument::<Vec<String>>(keys, "buffers")?.unwrap_or_default())?);
        let mut request = Request::default().with(&wanted);
        request.time = argument(keys, "time")?;
        if wanted.is_empty() && request.time.is_none() {
            return Ok((Picture(self.draw(py, scene, |renderer, scene| renderer.render(scene))?), None));
        }
        let (picture, buffers) =
            self.draw(py, scene, |renderer, scene| renderer.render_with(scene, &request))?;
        Ok((Picture(picture), (!wanted.is_empty()).then(|| arrays(py, buffers)).transpose()?))
    }

    fn save(&self, py: Python, scene: &Scene, path: PathBuf, keys: &Bound<PyDict>) -> PyResult<()> {
        let take = take(keys)?;
        self.draw(py, scene, |renderer, scene| renderer.save(scene, path, &take).map(drop))
    }

    fn take_remarks(&self, py: Python) -> Vec<String> {
        py.detach(|| held(self.0.lock()).take_remarks())
    }

    fn adapter(&self, py: Python) -> Option<String> {
        py.detach(|| held(self.0.lock()).adapter().map(|adapter| adapter.name.clone()))
    }
}
