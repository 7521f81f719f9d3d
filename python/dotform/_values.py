"""Takes values as users have them: arrays of any type, lists, pandas columns and data frames."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Error

PathLike = str | os.PathLike[str]
MAX_DEPTH = 32
MAX_ROWS = 2_000_000


@dataclass(frozen=True)
class Csv:
    """A data frame, as the table reader takes it."""

    data: bytes


def is_frame(value: object) -> bool:
    return hasattr(value, "to_csv") or hasattr(value, "write_csv") or isinstance(value, Mapping)


def as_csv(frame: Any) -> Csv:
    """Of a pandas or a Polars data frame, or a dict of columns. An index is kept if it has names."""
    if hasattr(frame, "to_csv"):
        return Csv(frame.to_csv(index=any(name is not None for name in frame.index.names)).encode())
    if hasattr(frame, "write_csv"):
        return Csv(frame.write_csv().encode())
    columns, text = {key: lists(copied(column, key)) for key, column in frame.items()}, io.StringIO()
    if not all(isinstance(column, list) for column in columns.values()):
        raise Error("file: expected a path, a data frame, or a dict whose values are columns")
    row_count(columns, repeats=False)
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return Csv(text.getvalue().encode())


def copied(value: Any, key: str, depth: int = 0) -> Any:
    """A copy made of numbers, text, lists, dicts and arrays, which the caller cannot change later."""
    if depth > MAX_DEPTH:
        raise Error(f"{key}: values may be nested {MAX_DEPTH} deep at most")
    if isinstance(value, np.generic):
        return float(value) if isinstance(value, np.floating) else value.item()
    if value is None or isinstance(value, int | float | str | bytes):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if key in ("file", "links") and is_frame(value):
        return as_csv(value)
    if isinstance(value, Mapping):
        return {str(name): copied(own, str(name), depth + 1) for name, own in value.items()}
    if hasattr(value, "__array__"):
        array = np.array(value, subok=isinstance(value, np.ma.MaskedArray))
        if array.dtype.kind == "O" or array.ndim == 0:
            return copied(array.tolist(), key, depth + 1)
        return array.astype(np.float64, copy=False) if array.dtype.kind == "f" else array
    if isinstance(value, Sequence):
        return [copied(item, key, depth + 1) for item in value]
    return value


def lists(value: Any) -> Any:
    """The same, with lists for its arrays."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        return {key: lists(own) for key, own in value.items()}
    return [lists(item) for item in value] if isinstance(value, list) else value


def depth_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.ndim
    return 1 + depth_of(next((item for item in value if item is not None), None)) if isinstance(value, list) else 0


def row_count(columns: Mapping[str, Any], repeats: bool) -> int:
    """How long the columns are. If it `repeats`, a column of one stands for any number."""
    lengths = {key: len(column) for key, column in columns.items() if not repeats or len(column) != 1}
    first, count = next(iter(lengths.items()), ("", 1))
    for key, length in lengths.items():
        if length != count:
            raise Error(f"{key}: expected {'one value or ' * repeats}{count}, as `{first}` has, found {length}")
    return count


def split(kind: str, keys: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], int | None]:
    """The keys that have one value, those that have one for each object, and how many objects that makes."""
    depths, columns = _native.depths(kind) or {}, {}
    for key, value in keys.items():
        is_no_places = key == "at" and depth_of(value) == 1 and len(value) == 0
        if key.lower() in depths and (depth_of(value) > depths[key.lower()] or is_no_places):
            columns[key] = value
    if not columns:
        return dict(keys), {}, None
    count = row_count(columns, repeats=True)
    if count > MAX_ROWS:
        raise Error(f"this makes {count} objects, and the limit is {MAX_ROWS}")
    shared = {
        key: value[0] if key in columns else value
        for key, value in keys.items()
        if key not in columns or len(value) != count
    }
    return copied(shared, kind), {key: own for key, own in columns.items() if key not in shared}, count


def numbers(key: str, value: Any, dimensions: int) -> NDArray[np.float64]:
    """One value or many, as an array of rows. One that is already just that is not copied."""
    try:
        array = np.asanyarray(value)
        if array.dtype.kind not in "iufO":
            raise TypeError(f"found {array.dtype.name}")
        array = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    except (TypeError, ValueError) as cause:
        is_rows = dimensions == 1 and isinstance(value, Iterable) and not isinstance(value, str)
        wrong = (n for n, own in enumerate(value if is_rows else []) if not isinstance(own, int | float | np.number))
        raise Error(f"{key}{next((f'[{row}]' for row in wrong), '')}: expected numbers: {cause}") from None
    if array.shape == (0,) and dimensions == 2:
        array = array.reshape(0, 2)
    if array.ndim not in (dimensions - 1, dimensions):
        raise Error(f"{key}: expected one value, or one for each object, found an array of shape {array.shape}")
    return np.require(array if array.ndim == dimensions else array[np.newaxis], np.float64, ["C", "A"])


def names(key: str, value: Any) -> list[str]:
    """One name or path, or several."""
    own = value.tolist() if hasattr(value, "tolist") else value
    own = list(own) if isinstance(own, Iterable) and not isinstance(own, str) else [own]
    for row, name in enumerate(own):
        if not isinstance(name, str):
            if not isinstance(name, os.PathLike):
                raise Error(f"{key}[{row}]: expected text, found {name!r}")
            own[row] = os.fspath(name)
    return own


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def overrides(seed: int | None, palette: PathLike | None, values: Mapping[str, Any] | None) -> dict[str, Any]:
    """As the command's `--seed`, `--palette` and `--set`."""
    pairs = [(key, as_toml(lists(copied(value, key)))) for key, value in (values or {}).items()]
    return {"seed": seed, "palette": copied(palette, "palette"), "set": pairs}
