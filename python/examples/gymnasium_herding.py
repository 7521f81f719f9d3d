"""A Gymnasium environment whose `render()` is dotform's: a person drives elk onto a patch of sand.

pip install gymnasium
python gymnasium_herding.py herding.gif
"""

import sys
from typing import Any

import dotform
import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
ELK, FPS, REACH = 6, 10, 12.0
PEN = np.array([7.0, 0.0])


class Herding(gym.Env[Array, Array]):
    """The action is the herder's velocity. The observation is her place, and then each elk's."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.action_space = gym.spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = gym.spaces.Box(-REACH, REACH, (2 + 2 * ELK,), np.float32)
        self.renderer = dotform.Renderer()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        herd = np.mgrid[-5:-1:3, -3:4:3].reshape(2, -1).T + self.np_random.normal(0, 0.4, (ELK, 2))
        self.places = np.vstack([[-10.0, 0.0], herd])
        pen = PEN + 4 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        self.scene = dotform.Scene(camera={"px_per_m": 12}, region={"material": "sand", "points": pen})
        self.figures = self.scene.add("figure", species=["person"] + ["elk"] * ELK, pose="walk", at=self.places)
        return self.places.astype(np.float32).ravel(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        away = self.places[1:] - self.places[0]
        distance = np.linalg.norm(away, axis=1, keepdims=True) + 1e-6
        flight = away / distance * np.clip(3.5 - distance / 3, 0, 1.5) - 0.12 * (
            self.places[1:] - self.places[1:].mean(0)
        )
        self.places = np.clip(self.places + np.vstack([1.4 * action, flight]) / FPS, -REACH, REACH)
        self.figures.step_to(self.places)
        miss = float(np.linalg.norm(self.places[1:].mean(axis=0) - PEN))
        return self.places.astype(np.float32).ravel(), -miss, miss < 1, False, {}

    def render(self) -> Any:
        return self.renderer.render(self.scene).rgba[..., :3].copy() if self.render_mode == "rgb_array" else None


def film(path: str) -> None:
    env = Herding()
    env.reset(seed=1)
    with dotform.Writer(path, fps=FPS, renderer=env.renderer) as writer:
        while writer.frames < 100 and not env.step(np.array([1, 0], np.float32))[2]:
            writer.write(env.scene)


if __name__ == "__main__":
    film(sys.argv[1])
