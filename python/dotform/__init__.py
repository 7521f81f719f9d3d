"""Turns simulations, models and scenes into pixel art that looks drawn.

>>> import dotform
>>> scene = dotform.Scene(canvas={"size": [160, 90]}, camera={"px_per_m": 12})
>>> herd = scene.add("figure", species="elk", pose="walk", at=[[-2, 0], [2, 1]])
>>> dotform.Renderer().render(scene).rgba.shape
(90, 160, 4)
"""

from ._film import Film, Writer
from ._native import VERSION as __version__
from ._native import DeviceError, Error, OutputError
from ._picture import Picture
from ._remarks import Remark
from ._renderer import Renderer
from ._scene import Group, Scene
from ._sheet import Sheet

__all__ = [
    "DeviceError",
    "Error",
    "Film",
    "Group",
    "OutputError",
    "Picture",
    "Remark",
    "Renderer",
    "Scene",
    "Sheet",
    "Writer",
    "__version__",
]
