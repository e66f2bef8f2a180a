"""Block descent: hold one parameter, minimise over the rest, and hold the next.

One step is one such minimisation, by Levenberg-Marquardt. A lone parameter is never held.
"""

import math
from itertools import islice
from typing import Any, cast

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Method, Point, Points, Setting, Settings, number
from fitscope.optimizers.walk import UNDEFINED
from fitscope.problem import Objective


class _Pinned:
    """An objective whose bounds have closed on the held parameters."""

    def __init__(self, objective: Objective, values: Array, held: Mask) -> None:
        self._objective = objective
        self.lower = np.where(held, values, objective.lower)
        self.upper = np.where(held, values, objective.upper)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._objective, name)


def block_descent(objective: Objective, start: Array, settings: Settings) -> Points:
    values, rss = start, objective.rss(start)
    if not math.isfinite(rss):
        return UNDEFINED
    while True:
        before = rss
        for held in np.eye(len(start), dtype=bool) & (len(start) > 1):
            rest = cast(Objective, _Pinned(objective, values, held))
            for point in islice(levenberg_marquardt(rest, values, {}), int(number(settings, "inner_steps"))):
                values = point.values
            rss = objective.rss(values)
            yield Point(values, rss)
        if rss >= before:
            return "Holding each parameter in turn lowered the loss no further."


METHOD = Method(
    "block",
    "Block descent",
    "Holds one parameter, fits all the others, then holds the next.",
    block_descent,
    (Setting("inner_steps", "Steps per block", "The most spent on fitting one block.", 50, 1, 10_000, True),),
    max_steps=1_000,
)
