"""What the command prints as notes."""

import inspect
import warnings
from collections.abc import Iterable


class Remark(UserWarning):
    """Something that is allowed but worth knowing, such as what a log's columns were taken for."""


def warn(remarks: Iterable[str]) -> None:
    """Warns of each, at the line that called into the package."""
    for remark in remarks:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(remark, Remark, stacklevel=level)
