//! `dotform._native`: values in, and arrays out. The classes that users see are in `dotform/`.

mod film;
mod picture;
mod renderer;
mod scene;
mod sheet;
mod threads;
mod values;

use dotform::ErrorKind;
use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::process::ExitCode;

create_exception!(dotform, Error, PyValueError, "Wrong input. Whatever was being changed is as it was.");
create_exception!(dotform, DeviceError, Error, "There is no usable GPU, or it failed.");
create_exception!(dotform, OutputError, Error, "A file could not be written.");

fn raised(error: dotform::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Device => DeviceError::new_err(error.to_string()),
        ErrorKind::Output => OutputError::new_err(error.to_string()),
        _ => Error::new_err(error.to_string()),
    }
}

/// Runs the `dotform` command, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| dotform::cli::run(arguments));
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(1)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", py.get_type::<Error>())?;
    module.add("DeviceError", py.get_type::<DeviceError>())?;
    module.add("OutputError", py.get_type::<OutputError>())?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(scene::depths, module)?)?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<renderer::Renderer>()?;
    module.add_class::<picture::Picture>()?;
    module.add_class::<picture::Legend>()?;
    module.add_class::<film::Film>()?;
    module.add_class::<film::Writer>()?;
    module.add_class::<sheet::Sheet>()
}
