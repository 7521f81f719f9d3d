"""Races 5,000 walkers from Python against the same from Rust, and against a Matplotlib scatter of their places.

    pip install ./python matplotlib
    python benches/walkers.py

Each time is from new places to an array of RGBA. Matplotlib keeps its figure and only moves the points. It is timed
as it is usually drawn, with axes, and again with nothing but the points blitted over a kept background.
"""

import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dotform
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

COUNT, FRAMES, ROUNDS = 5000, 240, 9
Array = NDArray[Any]
Draw = Callable[[Array, Array, Array], Array]


def timed(draw: Draw, frames: int = FRAMES) -> tuple[float, int]:
    """The median milliseconds of a warm frame, and the sum of the last one's bytes."""
    n, times = np.arange(COUNT), []
    for frame in range(frames):
        angles, phases = n * 37.0 + frame * 2, (n + frame) % 12 / 12
        sin, cos = np.sin(np.radians(angles)), np.cos(np.radians(angles))
        at = np.column_stack([n % 100 * 1.2 - 60 + 3 * sin, n // 100 * 1.9 - 48 - 3 * cos])
        start = time.perf_counter()
        rgba = draw(at, angles, phases)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[frames // 2 :]), int(rgba.sum())


def people() -> Draw:
    scene = dotform.Scene(canvas={"size": [640, 360]}, camera={"px_per_m": 5}, crowd={})
    crowd = scene.add("figure", species="person", pose="walk", size_px=9, at=np.zeros((COUNT, 2)))
    renderer = dotform.Renderer("cpu")

    def draw(at: Array, angles: Array, phases: Array) -> Array:
        crowd.set(at=at, heading=angles, phase=phases)
        return np.asarray(renderer.render(scene))

    return draw


def scatter(blits: bool, colours: bool = False) -> Draw:
    figure = Figure(figsize=(6.4, 3.6), dpi=100)
    canvas: Any = FigureCanvasAgg(figure)
    axes = figure.add_subplot(xlim=(-64, 64), ylim=(-51, 51))
    # A marker's size is the square of its width in points.
    points = axes.scatter(
        np.zeros(COUNT),
        np.zeros(COUNT),
        s=(9 * 72 / 100) ** 2,
        c=np.arange(COUNT) % 4 if colours else None,
        animated=blits,
    )
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def draw(at: Array, _angles: Array, _phases: Array) -> Array:
        points.set_offsets(at)
        if blits:
            canvas.restore_region(background)
            axes.draw_artist(points)
        else:
            canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    return draw


def from_rust() -> tuple[float, int]:
    command = ["cargo", "bench", "--quiet", "--bench", "walkers"]
    milliseconds, total = subprocess.check_output(command, cwd=Path(__file__).parent).split()
    return float(milliseconds), int(total)


def main() -> None:
    racers: dict[str, Callable[[], tuple[float, int]]] = {
        "Rust": from_rust,
        "Python": lambda: timed(people()),
        "Matplotlib": lambda: timed(scatter(blits=False), 40),
        "Matplotlib, blitted": lambda: timed(scatter(blits=True), 40),
        "Matplotlib, in four colours": lambda: timed(scatter(blits=False, colours=True), 40),
    }
    rounds = [{name: race() for name, race in racers.items()} for _ in range(ROUNDS)]
    if rounds[0]["Rust"][1] != rounds[0]["Python"][1]:
        raise SystemExit("Rust and Python drew different pictures")
    times = {name: statistics.median(own[name][0] for own in rounds) for name in racers}
    for name, milliseconds in times.items():
        print(f"{name}: {milliseconds:.2f} ms, {milliseconds / times['Python']:.2f} times Python's")


if __name__ == "__main__":
    main()
