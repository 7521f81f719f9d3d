"""Films: of a scene that moves by itself, and of a program's own loop."""

import operator
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

from . import _native, _notebook
from ._native import Error
from ._picture import Picture, check_output
from ._remarks import warn
from ._renderer import Names, Renderer, take
from ._scene import Scene
from ._values import PathLike

# A notebook holds no more of a film than this.
MAX_SHOWN_FRAMES = 600
MAX_SHOWN_BYTES = 50 << 20


class Film:
    """A scene in motion, as it is now: its poses, paths and tables. It is a sequence of pictures, drawn as asked for.

    `frames` and `fps` are the scene's if they are left out. A notebook plays its first 600 frames.
    """

    def __init__(
        self, scene: Scene, *, frames: int | None = None, fps: float | None = None, renderer: Renderer | None = None
    ) -> None:
        self._native = _native.Film(scene._to_draw(), {"frames": frames, "fps": fps})
        self._renderer, self._inputs, self._size = renderer or Renderer(), tuple(scene._recipe.files), scene.size

    @property
    def fps(self) -> float:
        """Its frames a second."""
        return self._native.fps()

    def frame(self, number: int, *, buffers: Names = ()) -> Picture:
        """One frame, counted from 0, with buffers as for `Renderer.render`."""
        scene = self._native.scene(range(len(self))[operator.index(number)])
        return self._renderer._render(scene, self._inputs, buffers, None)

    def save(
        self,
        path: PathLike,
        *,
        scale: int | None = None,
        only: range | None = None,
        buffers: PathLike | None = None,
        arrays: Names | None = None,
        coco: PathLike | None = None,
    ) -> None:
        """Writes a `.gif`, `.apng`, `.aseprite`, `.mp4` or `.webm`, or frames as in `frames/%04d.png`.

        `only` is a range of its frames, and the rest is as for `Renderer.save`. Ctrl-C stops it, and leaves no part
        of a file.
        """
        if only is not None and (not isinstance(only, range) or only.step != 1):
            raise Error(f"only: expected a range with no step, found {only!r}")
        part = None if only is None else (only.start, only.stop)
        self._native.save(self._renderer._native, path, {**take(scale, buffers, arrays, coco), "only": part})
        self._renderer._warn()

    def __len__(self) -> int:
        return self._native.frames()

    def __getitem__(self, number: int) -> Picture:
        return self.frame(number)

    def __iter__(self) -> Iterator[Picture]:
        return map(self.frame, range(len(self)))

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "film.apng")
            self.save(path, only=range(min(len(self), MAX_SHOWN_FRAMES)))
            return _notebook.html(path.read_bytes(), ".apng", self._size)

    def __repr__(self) -> str:
        return f"<dotform.Film of {len(self)} frames at {self.fps:g} a second>"


class Writer:
    """Writes a film a frame at a time, for a simulation's own loop. The arguments are as for `Film.save`.

    Use it in a `with` block. Its file is written at the end of that, or not at all if an exception ends it. A notebook
    then plays it.
    """

    frames: int
    """How many it has been given."""

    def __init__(
        self,
        path: PathLike,
        *,
        fps: float = 12,
        scale: int | None = None,
        buffers: PathLike | None = None,
        arrays: Names | None = None,
        coco: PathLike | None = None,
        renderer: Renderer | None = None,
    ) -> None:
        self._native = _native.Writer(path, {**take(scale, buffers, arrays, coco), "fps": fps})
        self._path, self._fps, self._renderer = Path(path), fps, renderer or Renderer()
        self._size, self.frames = (1, 1), 0
        self._is_open, self._is_written = True, False

    def write(self, frame: Scene | Picture) -> Picture:
        """Adds a picture, or draws a scene and adds that. A scene whose `time` you never set gets the film's."""
        if isinstance(frame, Scene):
            if frame.time is None:
                frame._native.set_time(self.frames / self._fps)
            picture = Picture(self._native.draw(self._renderer._native, frame._to_draw()), frame._recipe.files)
            self._renderer._warn()
        elif isinstance(frame, Picture):
            check_output(self._path, frame._inputs)
            self._native.add(frame._native)
            picture = frame
        else:
            raise Error(f"a frame is a Scene or a Picture, not {type(frame).__name__}")
        self._size, self.frames = picture.size, self.frames + 1
        return picture

    def close(self) -> None:
        """Writes the film."""
        if self._is_open:
            self._is_open = False
            warn(self._native.finish())
            self._is_written = True

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if kind is None:
            self.close()
        else:
            self._is_open = False
            self._native.discard()

    def __del__(self) -> None:
        if getattr(self, "_is_open", False) and self.frames:
            warn([f"the writer of {self._path} was never closed, so its film was not finished"])

    def _repr_html_(self) -> str | None:
        ending = self._path.suffix.lower()
        if not (self._is_written and ending in _notebook.TYPES and self._path.is_file()):
            return None
        is_small = self._path.stat().st_size <= MAX_SHOWN_BYTES
        return _notebook.html(self._path.read_bytes(), ending, self._size) if is_small else None

    def __repr__(self) -> str:
        return f"<dotform.Writer of {self.frames} frames to {self._path}>"
