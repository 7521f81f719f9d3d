import subprocess
import sys
from pathlib import Path

import dotform
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def renderer():
    return dotform.Renderer("cpu")


def command(*arguments):
    ran = subprocess.run([sys.executable, "-m", "dotform", *map(str, arguments)], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran


def png(scene):
    return dotform.Renderer("cpu").render(scene).to_png()


def same(a, b):
    return Path(a).read_bytes() == Path(b).read_bytes()


def probe(path):
    entries = "stream=width,height,r_frame_rate,nb_read_frames"
    flags = ["-v", "error", "-count_frames", "-of", "csv=p=0", "-show_entries", entries]
    return subprocess.check_output(["ffprobe", *flags, path], text=True).strip()
