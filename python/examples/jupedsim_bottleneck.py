"""A JuPedSim crowd at a bottleneck, filmed from a data frame of its trajectories.

pip install jupedsim pandas
python jupedsim_bottleneck.py bottleneck.mp4
"""

import sys

import dotform
import jupedsim as jps
import numpy as np
import pandas as pd

# A hall, a corridor of 1.4 m, and a second hall.
FLOOR = [
    (0, 0),
    (10, 0),
    (10, 3.3),
    (13, 3.3),
    (13, 0),
    (20, 0),
    (20, 8),
    (13, 8),
    (13, 4.7),
    (10, 4.7),
    (10, 8),
    (0, 8),
]
EXIT = [(19, 0), (20, 0), (20, 8), (19, 8)]


def simulate() -> pd.DataFrame:
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=FLOOR, dt=0.02)
    stage = simulation.add_exit_stage(EXIT)
    journey = simulation.add_journey(jps.JourneyDescription([stage]))
    for place in 1.1 * np.mgrid[1:7, 1:7].reshape(2, -1).T + np.random.default_rng(1).uniform(-0.2, 0.2, (36, 2)):
        parameters = jps.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey, stage_id=stage, position=tuple(place)
        )
        simulation.add_agent(parameters)
    rows: list[tuple[float, ...]] = []
    while simulation.agent_count() and simulation.elapsed_time() < 60:
        rows += [(simulation.elapsed_time(), agent.id, *agent.position) for agent in simulation.agents()]
        simulation.iterate(10)
    log = pd.DataFrame(rows, columns=["time", "name", "x", "y"])
    steps = log.groupby("name")[["time", "x", "y"]].diff().bfill()
    return log.assign(**{"speed (m/s)": np.hypot(steps.x, steps.y) / steps.time})


def film(path: str) -> None:
    # Many points to each side keep the floor's corners square.
    outline = np.concatenate(
        [np.linspace(a, b, 12, endpoint=False) for a, b in zip(FLOOR, np.roll(FLOOR, -1, 0), strict=True)]
    )
    scene = dotform.Scene(
        canvas={"size": [480, 270]},
        camera={"px_per_m": 21, "elevation": 55, "target": [10, 3.5]},
        sun={"hour": "noon"},
        region={"material": "sand", "texture": "plain", "points": outline, "rough": 0},
        overlay={"title": "A bottleneck of 1.4 m", "legend": True, "clock": True, "scale_bar": True, "trails": 1.5},
    )
    scene.add("table", file=simulate(), species="person", color_by="speed (m/s)", color_range=[0, 1.2])
    dotform.Film(scene).save(path)


if __name__ == "__main__":
    film(sys.argv[1])
