import doctest
import inspect
import re
import runpy
import shutil
import subprocess
import sys

import dotform
import pytest
from conftest import ROOT, probe
from gymnasium.utils.env_checker import check_env

EXAMPLES = ROOT / "python/examples"


@pytest.mark.parametrize(
    ("name", "output", "start"),
    [
        ("mesa_epidemic", "a.gif", "480,270,"),
        ("jupedsim_bottleneck", "a.mp4", "1920,1080,12/1"),
        ("gymnasium_herding", "a.apng", "320,180,10/1"),
    ],
)
def test_each_example_writes_its_film(name, output, start):
    subprocess.run([sys.executable, EXAMPLES / f"{name}.py", output], check=True)
    found = probe(output)
    assert found.startswith(start) and int(found.split(",")[-1]) > 50, found


def test_gymnasium_accepts_the_environment():
    env = runpy.run_path(EXAMPLES / "gymnasium_herding.py")["Herding"]("rgb_array")
    check_env(env, skip_render_check=True)
    before = env.render()
    env.step(env.action_space.high)
    assert before.shape == (180, 320, 3) and (env.render() != before).any()


def test_the_manuals_code_runs():
    shutil.copytree(ROOT / "scenes", "scenes")
    for page in ["README.md", "docs/python.md"]:
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert blocks
        exec("\n".join(blocks), {})
    assert doctest.testmod(dotform) == (0, 4)


def test_all_that_is_public_has_a_docstring():
    for name in set(dotform.__all__) - {"__version__"}:
        own = getattr(dotform, name)
        members = [member for key, member in vars(own).items() if not key.startswith("_")]
        assert all(map(inspect.getdoc, [own, *members])), name
