"""Races Blender's Workbench on a model's sprite sheet: 8 directions of 12 frames at 32 px.

    pip install bpy
    python benches/blender.py MODEL.glb CLIP

Blender draws one sample a pixel, with no anti-aliasing, and its time leaves out starting, importing and the first
frame. dotform's is given for the whole command, and less that of `list`, which only starts and imports.
DOTFORM names its binary, if that is not target/release/dotform.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy  # type: ignore[import-not-found]
from mathutils import Euler, Vector  # type: ignore[import-not-found]

SIZE, DIRECTIONS, FRAMES, ROUNDS = 32, 8, 12, 5
CELL = SIZE * 3 // 2


class Workbench:
    """A model in Blender, playing one clip before an orthographic camera."""

    def __init__(self, model: str, clip: str) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=model, disable_bone_shape=True)
        self.scene = bpy.context.scene
        action = min(
            (own for own in bpy.data.actions if clip.lower() in own.name.lower()), key=lambda own: len(own.name)
        )
        self.last_frame = action.frame_range[1]
        for own in self.scene.objects:
            if own.type == "ARMATURE":
                own.animation_data.action = action
        meshes = [own for own in self.scene.objects if own.type == "MESH"]
        corners = [own.matrix_world @ Vector(corner) for own in meshes for corner in own.bound_box]
        low, high = (Vector([pick(axis) for axis in zip(*corners, strict=True)]) for pick in (min, max))
        self.middle, self.longest = (low + high) / 2, max(high - low)

        self.scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        self.scene.collection.objects.link(self.scene.camera)
        lens, render = self.scene.camera.data, self.scene.render
        lens.type, lens.ortho_scale, lens.clip_end = "ORTHO", self.longest * CELL / SIZE, 4 * self.longest
        render.engine, render.film_transparent = "BLENDER_WORKBENCH", True
        render.resolution_x = render.resolution_y = CELL
        self.scene.display.render_aa = "OFF"

    def draw(self, number: int, folder: Path) -> None:
        turn = Euler((math.radians(60), 0, math.tau * (number // FRAMES) / DIRECTIONS))
        self.scene.camera.rotation_euler = turn
        self.scene.camera.location = self.middle + turn.to_matrix() @ Vector((0, 0, 2 * self.longest))
        share, whole = math.modf(self.last_frame * (number % FRAMES) / FRAMES)
        self.scene.frame_set(int(whole), subframe=share)
        self.scene.render.filepath = str(folder / f"{number}.png")
        bpy.ops.render.render(write_still=True)


def main(model: str, clip: str) -> None:
    binary = os.environ.get("DOTFORM", str(Path(__file__).parent.parent / "target/release/dotform"))
    flags = f"--size {SIZE} --directions {DIRECTIONS} --poses {clip}:{FRAMES} --backend cpu".split()
    peer, count = Workbench(model, clip), DIRECTIONS * FRAMES
    loads, ours, theirs = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        peer.draw(0, Path(folder))
        for _ in range(ROUNDS):
            first = time.perf_counter()
            subprocess.run([binary, "list", model], check=True, capture_output=True)
            start = time.perf_counter()
            subprocess.run([binary, "sheet", model, *flags, "-o", f"{folder}/sheet.png"], check=True)
            between = time.perf_counter()
            for number in range(count):
                peer.draw(number, Path(folder))
            loads.append(start - first)
            ours.append(between - start)
            theirs.append(time.perf_counter() - between)
    load, own, other = (statistics.median(times) * 1e3 / count for times in (loads, ours, theirs))
    print(f"Blender {bpy.app.version_string}: {other:.2f} ms a frame")
    for name, each in ("the whole command", own), ("less starting and importing", own - load):
        print(f"dotform, {name}: {each:.2f} ms a frame, {other / each:.1f} times faster")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
