"""Coordinate descent: θᵢ ← θᵢ − η gᵢ, from the last parameter to the first, each seeing those just moved.

One step is one such sweep. With no learning rate, each parameter moves to the lowest point along its axis.
"""

import math

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.line_search import search_line
from fitscope.optimizers.method import Method, Points, Settings
from fitscope.optimizers.walk import LEARNING_RATE, NO_WAY_DOWN, Walk
from fitscope.problem import Objective


def coordinate_descent(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    while walk.goes_on():
        before = walk.values
        for axis in np.eye(len(start), dtype=bool)[::-1]:
            step = np.where(axis, walk.downhill(walk.gradient), 0.0)
            if walk.is_automatic:
                search_line(walk, step, curvature=0.1)
            else:
                trial = walk.inside(walk.values + step)
                walk.go_to(trial, objective.linearize(trial))
            if not math.isfinite(walk.here.rss):
                break
        if np.array_equal(walk.values, before):
            return NO_WAY_DOWN
        yield walk.point
    return walk.reason


METHOD = Method(
    "coordinate",
    "Coordinate descent",
    "Moves one parameter at a time, the last first, each seeing those just moved.",
    coordinate_descent,
    (LEARNING_RATE,),
    max_steps=5_000,
)
