"""Draws scenes."""

import os
from collections.abc import Iterable
from typing import Any, Literal

from . import _native, _values
from ._native import Error
from ._picture import Picture
from ._remarks import warn
from ._scene import Scene
from ._values import PathLike

Names = str | Iterable[str]


def take(scale: int | None, buffers: PathLike | None, arrays: Names | None, coco: PathLike | None) -> dict[str, Any]:
    chosen = None if arrays is None else _values.names("arrays", arrays)
    return {"scale": scale, "buffers": buffers, "arrays": chosen, "coco": coco}


class Renderer:
    """Draws scenes, without the GIL. Keep one: it keeps what it has drawn, so a frame costs what has changed.

    The arguments are the command's flags. Threads may share it and take turns, and it pickles as its arguments.
    """

    def __init__(
        self,
        backend: Literal["auto", "cpu", "gpu"] = "auto",
        *,
        adapter: int | str | None = None,
        require_hardware: bool = False,
        painter: Literal["auto", "traced", "glyph"] = "auto",
        cache_bytes: int | None = None,
    ) -> None:
        self.__setstate__(
            {
                "backend": backend,
                "adapter": None if adapter is None else str(adapter),
                "require_hardware": require_hardware,
                "painter": painter,
                "cache_bytes": cache_bytes,
            }
        )

    @property
    def adapter(self) -> str | None:
        """The name of the adapter that runs the shaders, or `None` while the CPU draws."""
        return self._native.adapter()

    def render(self, scene: Scene, *, buffers: Names = (), time: float | None = None) -> Picture:
        """Draws a scene as it stands, or with its poses, paths and tables as they are at a time in seconds.

        `buffers` names any of id, coverage, depth, normal, footprint, shaded, object, material and step.
        """
        return self._render(scene._to_draw(), scene._recipe.files, buffers, time)

    def _render(self, scene: _native.Scene, inputs: Iterable[str], buffers: Names, time: float | None) -> Picture:
        picture, arrays = self._native.render(scene, {"buffers": _values.names("buffers", buffers), "time": time})
        self._warn()
        return Picture(picture, inputs, arrays)

    def _warn(self) -> None:
        warn(self._native.take_remarks())

    def save(
        self,
        scene: Scene,
        path: PathLike,
        *,
        scale: int | None = None,
        buffers: PathLike | None = None,
        arrays: Names | None = None,
        coco: PathLike | None = None,
    ) -> None:
        """Draws a scene into a `.png` or a `.txt`, as `dotform render` does.

        `buffers` is a folder for all the arrays, or those named in `arrays`. `coco` is a `.json` file for labels.
        """
        if _native.Film.is_name(path):
            raise Error(f"{path} is the name of a film: write that with `dotform.Film(scene).save`")
        self._native.save(scene._to_draw(), path, take(scale, buffers, arrays, coco))
        self._warn()

    def __getstate__(self) -> dict[str, Any]:
        return self._options

    def __setstate__(self, options: dict[str, Any]) -> None:
        # Mesa's layer that picks the display's GPU prints an error that means nothing where there is no display.
        if not {"XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"} & os.environ.keys():
            os.environ.setdefault("NODEVICE_SELECT", "1")
        self._options, self._native = options, _native.Renderer(options)
