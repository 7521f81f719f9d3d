"""An epidemic among walkers in a Mesa model, filmed from the model's own loop.

pip install mesa networkx
python mesa_epidemic.py epidemic.gif
"""

import sys

import dotform
import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

COLORS = {"Susceptible": "#eee8da", "Infected": "#e2553f", "Recovered": "#4a8fe0"}
WIDTH, HEIGHT, STEP = 44.0, 30.0, 0.125


class Walker(ContinuousSpaceAgent):  # type: ignore[misc]
    """Strolls about, and infects those whom it passes for five seconds after it has been infected."""

    def __init__(self, town: "Town") -> None:
        super().__init__(town.space, town)
        self.position = town.rng.uniform([0, 0], [WIDTH, HEIGHT])
        self.angle, self.state, self.ill_for = town.rng.uniform(0, 2 * np.pi), "Susceptible", 0.0

    def step(self) -> None:
        self.angle += self.model.rng.normal(0, 0.15)
        ahead = self.position + 1.3 * STEP * np.array([np.cos(self.angle), np.sin(self.angle)])
        if self.space.in_bounds(ahead):
            self.position = ahead
        else:
            self.angle += np.pi / 4
        if self.state == "Infected":
            self.ill_for += STEP
            self.state = "Recovered" if self.ill_for > 5 else self.state
            for other in self.get_neighbors_in_radius(2.4)[0]:
                if other.state == "Susceptible" and self.model.rng.random() < 0.25:
                    other.state = "Infected"


class Town(mesa.Model):  # type: ignore[misc]
    def __init__(self, people: int) -> None:
        super().__init__(rng=3)
        self.space = ContinuousSpace([[0, WIDTH], [0, HEIGHT]], random=self.random, n_agents=people)
        self.walkers = [Walker(self) for _ in range(people)]
        min(self.walkers, key=lambda own: np.hypot(*(own.position - [WIDTH / 2, HEIGHT / 2]))).state = "Infected"

    def step(self) -> None:
        self.agents.shuffle_do("step")


def film(path: str, steps: int = 120) -> None:
    town = Town(people=220)
    scene = dotform.Scene(
        canvas={"size": [480, 270]},
        camera={"px_per_m": 10, "target": [WIDTH / 2, HEIGHT / 2]},
        sun={"hour": "noon"},
        overlay={"title": "An epidemic among walkers", "legend": COLORS, "clock": True, "scale_bar": True},
        crowd={},
    )
    people = scene.add("figure", species="person", pose="walk", at=[own.position for own in town.walkers])
    with dotform.Writer(path, fps=1 / STEP) as writer:
        for _ in range(steps):
            town.step()
            people.step_to([own.position for own in town.walkers])
            people.set(color=[COLORS[own.state] for own in town.walkers])
            writer.write(scene)


if __name__ == "__main__":
    film(sys.argv[1])
