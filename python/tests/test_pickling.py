import copy
import multiprocessing
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dotform
import numpy as np
import pytest
from conftest import ROOT, png
from dask.distributed import Client


def lived_in(steps, seed=1):
    """A scene that has been through everything that can be done to one."""
    dice = np.random.default_rng(seed)
    scene = dotform.Scene(canvas={"size": [200, 120]}, camera={"px_per_m": 9}, overlay={"clock": True, "trails": 1})
    herd = scene.add("figure", species="elk", pose="walk", at=dice.uniform(-6, 6, (8, 2)))
    worm = scene.add("tube", points=[[0, 0, 1, 0.2], [1, 0, 1, 0.2]])
    for step in range(steps):
        herd.step_to(herd.at[:, :2] + dice.normal(0, 0.1, (len(herd), 2)))
        herd[dice.random(len(herd)) < 0.3].set(color=dice.choice(["#e2553f", "#4a8fe0"]), size_px=12)
        worm.set(points=dice.uniform(0.1, 0.9, (3, 4)))
        scene.set(camera={"azimuth": step % 7}, overlay={"title": f"Step {step}"})
        scene.time = step / 10
        if step == 5:
            scene.add("scatter", kind="stone", count=30, area=[-7, -7, 7, 7])
            scene.add("table", kind="log", file={"x": [1, 5], "y": [2, 0]})
            scene.set(sun={"hour": "golden"}, materials={"granite": "#886655"}, ground={"material": "sand"})
            herd[0].remove()
            herd = herd[1:]
            herd.set(pose="trot")
    return scene, herd


@pytest.mark.parametrize("steps", [0, 3, 6, 20])
def test_a_scene_comes_back_as_it_was_and_goes_on_alike(steps):
    ours = lived_in(steps)
    all_three = [ours, pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(ours)))), copy.deepcopy(ours)]
    assert len({png(scene) for scene, _ in all_three}) == 1
    for scene, herd in all_three:
        herd.step_to(herd.at + 0.5)
        scene.time = steps / 10
        scene.add("figure", species="bear")
    assert len({png(scene) for scene, _ in all_three}) == 1


def test_a_loop_does_not_make_it_grow():
    assert len(pickle.dumps(lived_in(400)[0])) < 1.1 * len(pickle.dumps(lived_in(40)[0]))


def test_a_scene_takes_its_files_along():
    shutil.copytree(ROOT / "scenes", "here/scenes")
    os.chdir("here/scenes/species")
    scene = dotform.Scene.load("../hamlet.toml")
    scene.add("figure", species=np.array([os.path.abspath("../models/ram.glb"), "../models/captain.toml"]))
    data, picture = pickle.dumps(scene), png(scene)
    Path("../models/captain.toml").write_text("")
    with pytest.raises(dotform.Error, match="captain.toml has changed"):
        pickle.dumps(scene)
    assert png(pickle.loads(data)) == picture
    os.chdir("../../..")
    shutil.rmtree("here")
    assert png(pickle.loads(pickle.dumps(pickle.loads(data)))) == picture


def test_a_picture_comes_back_with_its_buffers(renderer):
    picture = pickle.loads(pickle.dumps(renderer)).render(lived_in(6)[0], buffers=["object"])
    back = pickle.loads(pickle.dumps(picture))
    assert back.to_png() == picture.to_png() and back.legend == picture.legend
    assert np.array_equal(back.buffers["object"], picture.buffers["object"])


def test_a_dask_cluster_gets_the_bytes_of_one_process(renderer):
    scenes = [lived_in(8, seed)[0] for seed in range(5)] + [dotform.Scene.load(ROOT / "scenes/hamlet.toml")]
    with Client(n_workers=2, threads_per_worker=2, dashboard_address=None) as client:
        pictures = client.gather(client.map(renderer.render, scenes))
        with pytest.raises(dotform.Error, match="unknown array"):
            client.submit(renderer.render, scenes[0], buffers="x").result()
    assert [picture.to_png() for picture in pictures] == list(map(png, scenes))


def test_threads_share_a_renderer_and_a_forked_process_draws(renderer):
    scenes = [lived_in(6, seed)[0] for seed in range(4)]
    alone = list(map(png, scenes))
    with ThreadPoolExecutor(4) as threads:
        assert [picture.to_png() for picture in threads.map(renderer.render, scenes * 4)] == alone * 4
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(png, scenes).get(timeout=120) == alone
