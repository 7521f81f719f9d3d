import re
from pathlib import Path

import dotform
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import ROOT, command, png, same

XY = np.array([[-4, 0], [0, 2], [4, -1]])
GUARD = ROOT / "scenes/models/guard.glb"
COTTAGE = ROOT / "scenes/models/cottage.glb"
BVH = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n"
BVH += "MOTION\nFrames: 2\nFrame Time: 0.1\n0\n0.1\n"


def blank(**keys):
    return dotform.Scene(canvas={"size": [200, 120]}, camera={"px_per_m": 14}, **keys)


def written(text):
    return dotform.Scene.from_toml(f"canvas.size = [200, 120]\ncamera.px_per_m = 14\n{text}")


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "scenes").glob("*.toml")))
def test_every_example_has_the_commands_bytes(name, renderer):
    command("render", ROOT / "scenes" / name, "-o", "theirs.png", "--backend", "cpu", "--buffers", "b")
    picture = renderer.render(dotform.Scene.load(ROOT / "scenes" / name), buffers=["object", "normal", "depth"])
    picture.save("ours.png")
    assert same("ours.png", "theirs.png")
    for key, array in picture.buffers.items():
        saved = np.load(f"b/{key}.npy")
        assert array.dtype == saved.dtype and np.array_equal(array, saved)


@pytest.mark.parametrize(
    ("kind", "keys", "text"),
    [
        ("figure", {"species": "elk", "pose": "walk"}, "species = 'elk', pose = 'walk'"),
        ("figure", {"species": GUARD, "hide": []}, f"species = '{GUARD}'"),
        ("stone", {"facets": np.int8(3)}, "facets = 3"),
        ("log", {"butt": "roots"}, "butt = 'roots'"),
        ("tree", {"height": 3}, "height = 3"),
        ("model", {"file": COTTAGE, "height": 2}, f"file = '{COTTAGE}', height = 2"),
        ("stamp", {"stamp": "heart"}, "stamp = 'heart'"),
        ("bvh", {"file": "a.bvh"}, "file = 'a.bvh'"),
    ],
)
def test_each_kind_from_arrays_is_the_files_entries(kind, keys, text):
    Path("a.bvh").write_text(BVH)
    scene = blank()
    first, rest = scene.add(kind, at=XY[0], **keys), scene.add(kind, at=XY[1:], **keys)
    assert (first + rest).ids.tolist() == [1, 2, 3]
    entries = ", ".join(f"{{ at = {at}, {text} }}" for at in XY.tolist())
    assert png(scene) == png(written(f"{kind} = [{entries}]")) != png(blank())


def test_tubes_scatters_and_lists_of_lists():
    scene, points = blank(), np.array([[[0, 0, 1, 0.25], [1, 0, 1, 0.5]], [[3, 0, 1, 0.25], [3, 2, 1, 0.25]]])
    tubes = scene.add("tube", points=points * 0.5, color=["#4a8fe0", None])
    tubes.set(points=points)
    scene.add("figure", species="person", at=XY[:2], path=[[[1, 1]], [[2, 2], [3, 3]]], seed=np.uint64([2**64 - 1, 7]))
    assert len(scene.add("scatter", kind="stone", count=9, length=[0.2, 0.6], area=[-5, -4, 5, -2])) == 9
    assert png(scene) == png(
        written(f"""
            tube = [{{ points = {points[0].tolist()}, color = '#4a8fe0' }}, {{ points = {points[1].tolist()} }}]
            figure = [{{ species = 'person', at = [-4, 0], path = [[1, 1]], seed = -1 }},
                      {{ species = 'person', at = [0, 2], path = [[2, 2], [3, 3]], seed = 7 }}]
            scatter = {{ kind = 'stone', count = 9, length = [0.2, 0.6], area = [-5, -4, 5, -2] }}""")
    )


def forms(array):
    padded = np.repeat(array, 3, axis=0)
    yield from (array.astype(kind) for kind in ["f2", "f4", ">f8", "g", "i1", "i8", "O"])
    yield from [array.tolist(), tuple(array), np.asfortranarray(array), padded[::3], array[::-1].copy()[::-1]]
    yield np.frombuffer(b" " + array.astype(float).tobytes(), offset=1).reshape(array.shape)
    frame = (pd.DataFrame if array.ndim == 2 else pd.Series)(array, index=[7, 3, 5])
    yield from [frame, frame.astype("Int64")]


def test_arrays_of_any_type_or_stride_and_lists_and_columns_are_alike():
    headings, poses, pictures = np.array([0, 90, 120]), ["walk", "stand", "trot"], set()
    texts = [poses, np.array(poses), pd.Series(poses), pd.Series(poses, dtype="category")]
    for n, (at, heading) in enumerate(zip(forms(XY), forms(headings), strict=True)):
        added, moved = blank(), blank()
        added.add("figure", species="elk", at=at, heading=heading, pose=texts[n % 4])
        moved.add("figure", species=["elk"] * 3).set(at=at, heading=heading, pose=texts[n % 4])
        pictures |= {png(added), png(moved)}
    assert len(pictures) == 1


def test_ids_go_on_and_never_change(renderer):
    scene = written("stone = [{ at = [0, -3] }]")
    herd = scene.add("figure", species="elk", at=XY, name=["a", "Zoë", "c"])
    herd[0].remove()
    nobody = scene.add("figure", species="elk", at=np.empty((0, 2)))
    nobody.set(at=np.empty((0, 2)), heading=[])
    assert scene.add("stone", at=[3, -3]).ids.tolist() == [5] and scene.find("ZOË").ids.tolist() == [3]
    picture = renderer.render(scene, buffers="object")
    assert np.unique(picture.buffers["object"]).tolist() == [0, *scene.objects.ids] == [0, 1, 3, 4, 5]
    assert picture.legend["objects"][1]["name"] == "Zoë"


def test_a_step_turns_a_figure_and_moves_its_phase_by_the_way_it_went():
    herd = blank().add("figure", species="elk", pose="walk", vary=0, at=XY, heading=10)
    herd.step_to(XY + [[0, 0.2], [-0.4, 0], [0, 0]])
    assert herd.heading.tolist() == pytest.approx([90, 180, 10]) and herd.at[1].tolist() == [-0.4, 2, 0]
    assert herd.phase[1] == pytest.approx(2 * herd.phase[0]) and herd.phase[0] > 0 == herd.phase[2]


def test_a_data_frame_is_the_table_that_its_file_would_be():
    log = pd.DataFrame(
        {"Step": [0, 0, 1, 1], "AgentID": [1, 2, 1, 2], "x": [0, 1.1, 0.3, 1], "y": 0.5, "team": [*"abab"]}
    )
    log.to_csv("log.csv", index=False)
    keys = {"species": "person", "color_by": "team", "columns": {"frame": "Step", "name": "AgentID"}}
    films = []
    for source in [
        "log.csv",
        log,
        log.set_index(["Step", "AgentID"]),
        {key: own.to_numpy() for key, own in log.items()},
        pl.read_csv("log.csv"),
    ]:
        scene = blank()
        assert len(scene.add("table", file=source, **keys)) == 2
        films.append([picture.to_png() for picture in dotform.Film(scene)])
    assert len(films[0]) == 2 and films.count(films[0]) == 5
    with pytest.warns(dotform.Remark, match="DataFrame") as caught:
        alone = dotform.Scene.load(log, set={"overlay.title": 'a "b"', "canvas.size": (90, 60)})
    assert alone.size == (90, 60) and len(dotform.Film(alone)) == 2 and caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, h: s.add("figure", species="elk", at=XY, pose=["walk", "wlak", "walk"]), "figure[1].pose: unknown"),
        (lambda s, h: s.add("figure", species=["bear", "cat"], at=[[0, 0], [0, np.nan]]), "figure[1].at: expected"),
        (lambda s, h: s.add("stone", at=XY, length=[1, 2]), "length: expected one value or 3, as `at` has, found 2"),
        (lambda s, h: s.add("stone", lenght=[1, 2]), "did you mean `length`"),
        (lambda s, h: s.add("stone", length=[1, object()]), "stone[1].length: expected numbers, text"),
        (lambda s, h: s.add("stone", length=np.ones(2_000_001)), "the limit is 2000000"),
        (lambda s, h: s.add("stoen"), "did you mean `stone`"),
        (lambda s, h: s.add("table", kind="stone", file=pd.DataFrame({"x": [1, "a"], "y": 0})), "DataFrame:3"),
        (lambda s, h: h.set(at=XY + 1, heading=[0, np.inf, 0]), "heading[1]: expected a number"),
        (lambda s, h: h.set(at=XY + 1, heading=[0, 0, "north"]), "heading[2]: expected numbers"),
        (lambda s, h: h.set(phase=np.ma.masked_equal([0, 0, 1], 1)), "phase[2]"),
        (lambda s, h: h.set(color="#4a8fe0", pose=["walk", "walk", "fly"]), "pose[2]: unknown"),
        (lambda s, h: h.set(at=XY + 1, color=["#4a8fe0", "blu", "red"]), "color[1]: unknown"),
        (lambda s, h: h.set(at=XY[:2]), "at: expected one value or 3, found 2"),
        (lambda s, h: h.set(at=np.zeros((3, 4))), "at: expected [x, y]"),
        (lambda s, h: h.set(species="bear"), "`species` cannot be changed"),
        (lambda s, h: h.set(points=[[0, 0, 0, 1]]), "has no `chains`"),
        (lambda s, h: h.step_to([[0, 0], [1, np.nan], [2, 2]]), "at[1]"),
        (lambda s, h: (h + dotform.Group(s, [9])).remove(), "there is no object 9"),
        (lambda s, h: s.set(sun={"hour": "dusk"}, camera={"elevation": 100}), "camera.elevation: expected"),
        (lambda s, h: s.set(camera={"px_per_m": None}), "camera.px_per_m: one key cannot"),
        (lambda s, h: s.set(camra={}), "did you mean `camera`"),
        (lambda s, h: setattr(s, "time", np.nan), "time: expected"),
        (lambda s, h: dotform.Scene(canvas={"size": [0, 1]}), "canvas.size: expected"),
        (lambda s, h: dotform.Renderer("cuda"), "backend: expected one of"),
        (lambda s, h: dotform.Renderer().render(s, buffers=["objects"]), "did you mean `object`"),
        (lambda s, h: dotform.Film(s, frames=-1), "frames: -1"),
        (lambda s, h: dotform.Sheet("cat", directions=2.5), "directions: 2.5"),
    ],
)
def test_wrong_input_names_its_key_and_row_and_changes_nothing(call, message):
    scene = blank()
    herd = scene.add("figure", species="elk", at=XY)
    before = png(scene)
    with pytest.raises(dotform.Error, match=re.escape(message)) as caught:
        call(scene, herd)
    assert isinstance(caught.value, ValueError) and png(scene) == before
    assert scene.add("stone").ids.tolist() == [4]


def test_a_material_that_nothing_uses_is_a_remark_once_the_scene_is_drawn(renderer, recwarn):
    scene = blank(materials={"elk.coat": "#884422", "elk.caot": "#884422"})
    scene.add("figure", species="elk")
    assert not recwarn
    renderer.render(scene)
    renderer.render(scene)
    assert ["`elk.caot`" in str(own.message) for own in recwarn] == [True]


def test_a_picture_is_an_array_with_no_copy_and_replaces_no_input(renderer):
    renderer.render(blank()).save("colours.png")
    picture = renderer.render(blank(palette="colours.png"), buffers="depth")
    array = np.asarray(picture)
    assert array.shape == (120, 200, 4) and array.dtype == np.uint8 and np.shares_memory(array, np.asarray(picture))
    assert np.array(picture).flags.writeable and not picture.buffers["depth"].flags.owndata
    with pytest.raises(dotform.Error, match="is an input"):
        picture.save("./colours.png")
    with pytest.raises(dotform.OutputError):
        picture.save("colours.png/a.png")


def test_the_shaders_draw_what_the_cpu_does():
    scene, renderer = blank(overlay={"scale_bar": True}), dotform.Renderer("gpu")
    scene.set(camera={"follow": scene.add("figure", species="elk", at=XY + 50, color="red")})
    assert renderer.render(scene).to_png() == png(scene) and renderer.adapter
    assert len(np.unique(renderer.render(scene, buffers="object").buffers["object"])) == 4
