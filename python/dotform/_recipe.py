"""How a scene was made, from which another process makes it again."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from . import _native
from ._native import Error
from ._values import Csv, lists


@dataclass(frozen=True)
class Step:
    """A method of the native scene, and the working directory when it was called."""

    method: str
    arguments: tuple[Any, ...]
    folder: str = field(default_factory=os.getcwd)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: mapped(own, change) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    return change(value)


@contextmanager
def frames_as_files(arguments: tuple[Any, ...], paths: list[str]) -> Iterator[tuple[Any, ...]]:
    """Adds the paths of the files to `paths`. They are gone at the end."""

    def written(value: Any) -> Any:
        if not isinstance(value, Csv):
            return value
        with tempfile.NamedTemporaryFile(suffix=".csv", delete=False) as file:
            paths.append(file.name)
            file.write(value.data)
        return file.name

    try:
        yield mapped(arguments, written)
    finally:
        for path in paths:
            os.remove(path)


def call(scene: Any, step: Step, folder: str) -> tuple[Any, list[str]]:
    """Takes a step, with its paths from `folder`. Returns its result, and the files that its data frames were."""
    frames: list[str] = []
    with frames_as_files(step.arguments, frames) as arguments:
        try:
            match step.method, arguments:
                case "load", (path, keys):
                    palette = keys["palette"] and os.path.join(folder, keys["palette"])
                    return scene.load(os.path.join(folder, path), {**keys, "palette": palette}), frames
                case "from_keys" | "from_toml", (source,):
                    return getattr(scene, step.method)(lists(source), folder), frames
                case "add", (kind, shared, columns, count):
                    return scene.add(kind, lists(shared), list(lists(columns).items()), count, folder), frames
                case "set", (tables,):
                    return scene.set(list(lists(tables).items())), frames
                case _:
                    return getattr(scene, step.method)(*arguments), frames
        except Error as error:
            raise type(error)(without(str(error), frames)) from None


def without(text: str, frames: list[str]) -> str:
    for path in frames:
        text = text.replace(path, "DataFrame").replace(os.path.basename(path), "DataFrame")
    return text


def version(path: str) -> tuple[int, int] | None:
    status = os.stat(path) if os.path.isfile(path) else None
    return status and (status.st_size, status.st_mtime_ns)


def merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old if new is None else new
    return {**old, **{key: merged(old.get(key), own) for key, own in new.items()}}


class Recipe:
    """The steps that add or remove something, and the files that they read."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.files: dict[str, tuple[int, int] | None] = {}
        self.frames: list[str] = []
        self.copies: tempfile.TemporaryDirectory[str] | None = None

    def note_files(self, scene: _native.Scene, frames: list[str]) -> None:
        self.frames += frames
        for path in map(str, scene.inputs()):
            if path not in self.files and path not in self.frames:
                self.files[path] = version(path)

    def fold_settings(self, tables: dict[str, Any]) -> bool:
        """Merges a change that adds no material into the last of its table, so that a loop leaves one step."""
        for index in reversed(range(len(self.steps))):
            step = self.steps[index]
            if step.method != "set" or None in step.arguments[0].values() or None in tables.values():
                break
            if tables.keys() <= step.arguments[0].keys():
                self.steps[index] = replace(step, arguments=(merged(step.arguments[0], tables),))
                return True
            if tables.keys() & step.arguments[0].keys():
                break
        return False

    def contents(self) -> dict[str, bytes]:
        for path, then in self.files.items():
            if version(path) != then:
                raise Error(f"{path} has changed since the scene read it, so the scene cannot be pickled")
        return {path: Path(path).read_bytes() for path, then in self.files.items() if then}

    def replay(self, steps: list[Step], contents: dict[str, bytes]) -> _native.Scene:
        """Unless all the files are here as they were, it reads copies of them."""
        if not all(os.path.isfile(path) and Path(path).read_bytes() == own for path, own in contents.items()):
            steps = self.with_copies(steps, contents)
        scene: Any = _native.Scene
        for step in steps:
            result, frames = call(scene, step, step.folder)
            scene = result if isinstance(result, _native.Scene) else scene
            self.frames += frames
        self.steps = steps
        self.note_files(scene, [])
        for path in self.files.keys() & contents.keys():
            if Path(path).read_bytes() != contents[path]:
                raise Error(f"{path} is named by its full path in a file, and differs here from the pickled scene's")
        return scene  # type: ignore[no-any-return]

    def with_copies(self, steps: list[Step], contents: dict[str, bytes]) -> list[Step]:
        self.copies = copies = tempfile.TemporaryDirectory(prefix="dotform-")

        def copy_of(path: str) -> str:
            parts = Path(os.path.abspath(path)).parts
            return os.path.join(copies.name, parts[0].strip(":/\\"), *parts[1:])

        for path in [*contents, *(os.path.join(step.folder, "_") for step in steps)]:
            # Each folder on the way has to be there, even one that `..` leaves again.
            for parent in Path(path).parents:
                os.makedirs(copy_of(str(parent)), exist_ok=True)
        for path, own in contents.items():
            Path(copy_of(path)).write_bytes(own)

        def moved(value: Any) -> Any:
            if getattr(value, "dtype", None) is not None and value.dtype.kind == "U":
                return mapped(value.tolist(), moved)
            return (
                copy_of(value)
                if isinstance(value, str) and os.path.isabs(value) and str(Path(value)) in contents
                else value
            )

        return [Step(step.method, mapped(step.arguments, moved), copy_of(step.folder)) for step in steps]
