"""A finished picture."""

import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _notebook
from ._native import Error
from ._values import PathLike


def check_output(path: PathLike, inputs: Iterable[str]) -> None:
    if os.path.isfile(path) and any(os.path.isfile(own) and os.path.samefile(own, path) for own in inputs):
        raise Error(f"{os.fspath(path)} is an input, and would be replaced: give the output another name")


class Picture:
    """Pixel art. `np.asarray(picture)` is its `rgba`, and a notebook shows it."""

    buffers: dict[str, NDArray[Any]]
    """The arrays that were asked for, each as in the `.npy` file of its name."""

    def __init__(
        self,
        native: _native.Picture,
        inputs: Iterable[str] = (),
        arrays: tuple[dict[str, NDArray[Any]], _native.Legend] | None = None,
    ) -> None:
        self._native, self._inputs = native, tuple(inputs)
        self._rgba: NDArray[np.uint8] | None = None
        self._legend: _native.Legend | str | None = arrays[1] if arrays else None
        shape, flat = self.size[::-1], arrays[0] if arrays else {}
        self.buffers = {name: own.reshape(shape + (3,) * (name == "normal")) for name, own in flat.items()}

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height in pixels."""
        return self._native.size()

    @property
    def rgba(self) -> NDArray[np.uint8]:
        """H × W × 4, made once. It is read-only, since `save` would not see a change: copy it to draw on it."""
        if self._rgba is None:
            self._rgba = self._native.rgba().reshape(*self.size[::-1], 4)
            self._rgba.flags.writeable = False
        return self._rgba

    def _legend_json(self) -> str | None:
        return self._legend.json() if isinstance(self._legend, _native.Legend) else self._legend

    @property
    def legend(self) -> dict[str, Any]:
        """As in `legend.json`: the materials, the camera, and with the `object` or `id` buffer, the objects."""
        text = self._legend_json()
        if text is None:
            raise Error("a legend comes with buffers: render with buffers=['object']")
        return dict(json.loads(text))

    def enlarged(self, scale: int) -> "Picture":
        """The same picture with each pixel a square of this side, and with no buffers."""
        if not isinstance(scale, int | np.integer) or not 1 <= scale < 2**32:
            raise Error(f"scale: expected a whole number from 1 up, found {scale!r}")
        return self if scale == 1 else Picture(self._native.enlarged(scale), self._inputs)

    def to_png(self) -> bytes:
        """The bytes of an indexed PNG."""
        return self._native.png()

    def save(self, path: PathLike, *, scale: int = 1) -> None:
        """Writes a `.png`, or a text dump as `.txt`. The file is complete or absent."""
        check_output(path, self._inputs)
        self.enlarged(scale)._native.save(path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.rgba, dtype) if copy else np.asarray(self.rgba, dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_rgba": None, "_legend": self._legend_json()}

    def _repr_png_(self) -> bytes:
        return self.enlarged(_notebook.zoom(self.size)).to_png()

    def _repr_html_(self) -> str:
        return _notebook.html(self.to_png(), ".png", self.size)

    def __repr__(self) -> str:
        return "<dotform.Picture of {} × {}>".format(*self.size)
