//! Python's values as those of a file.

use crate::Error;
use dotform::binding::Data;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

/// `key` names the value in an error. In a dictionary, `None` is a key that is left out.
pub fn data(value: &Bound<PyAny>, key: &dyn Fn() -> String) -> PyResult<Data> {
    Ok(if let Ok(number) = value.cast::<PyFloat>() {
        Data::Real(number.value())
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Data::Flag(flag.is_true())
    } else if value.is_instance_of::<PyInt>() {
        value.extract().map_or(Data::Real(f64::INFINITY), Data::Whole)
    } else if let Ok(text) = value.cast::<PyString>() {
        Data::Text(text.to_string_lossy().into_owned().into())
    } else if let Ok(items) = value.cast::<PyList>() {
        Data::List(items.iter().map(|item| data(&item, key)).collect::<PyResult<_>>()?)
    } else if let Ok(table) = value.cast::<PyDict>() {
        Data::Table(pairs(table, key)?.into_iter().collect())
    } else {
        let found = if value.is_none() { "None".into() } else { value.get_type().name()?.to_string() };
        return Err(Error::new_err(format!(
            "{}: expected numbers, text, lists or dicts, found {found}",
            key()
        )));
    })
}

pub fn pairs(table: &Bound<PyDict>, within: &dyn Fn() -> String) -> PyResult<Vec<(String, Data)>> {
    let pair = |(key, value): (Bound<PyAny>, Bound<PyAny>)| {
        let key = key.to_string();
        let value = data(&value, &|| format!("{}.{key}", within()).trim_start_matches('.').into())?;
        Ok((key, value))
    };
    table.iter().filter(|pair| !pair.1.is_none()).map(pair).collect()
}

/// The choice that a word stands for, in any letter case.
pub fn word<T: Copy>(key: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(given)).map(|choice| choice.1).ok_or_else(
        || {
            let known: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            Error::new_err(format!("{key}: expected one of {}, found {given:?}", known.join(", ")))
        },
    )
}

/// A keyword argument, unless it is `None`.
pub fn argument<'py, T: FromPyObjectOwned<'py>>(keys: &Bound<'py, PyDict>, key: &str) -> PyResult<Option<T>> {
    let read = |value: Bound<'py, PyAny>| {
        value.extract::<T>().map_err(|cause| {
            let cause: PyErr = cause.into();
            Error::new_err(format!("{key}: {value:?} will not do: {}", cause.value(keys.py())))
        })
    };
    keys.get_item(key)?.filter(|value| !value.is_none()).map(read).transpose()
}

pub fn overrides(keys: &Bound<PyDict>) -> PyResult<dotform::Overrides> {
    let mut overrides = dotform::Overrides::default();
    let seed: Option<i128> = argument(keys, "seed")?;
    (overrides.seed, overrides.palette) = (seed.map(|seed| seed as u64), argument(keys, "palette")?);
    overrides.values = argument(keys, "set")?.unwrap_or_default();
    Ok(overrides)
}

pub fn buffers(names: &[String]) -> PyResult<Vec<dotform::Buffer>> {
    names.iter().map(|name| name.parse().map_err(crate::raised)).collect()
}

pub fn take(keys: &Bound<PyDict>) -> PyResult<dotform::Take> {
    let (mut take, scale) = (dotform::Take::default(), argument(keys, "scale")?);
    (take.scale, take.keep_size) = (scale.unwrap_or(1), scale.is_some());
    (take.buffers, take.coco) = (argument(keys, "buffers")?, argument(keys, "coco")?);
    take.arrays = argument::<Vec<String>>(keys, "arrays")?.map(|names| buffers(&names)).transpose()?;
    take.range = argument(keys, "only")?.map(|(start, stop)| start..stop);
    Ok(take)
}
