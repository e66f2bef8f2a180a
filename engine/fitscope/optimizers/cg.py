"""Nonlinear conjugate gradient, after Polak and Ribière, with a Wolfe line search.

    β = max(0, z'(g − g₋) / z₋'g₋),   d ← −z + β d

z is the gradient g in natural units, and ₋ marks the step before. Where d leads no lower, or the parameters
that rest on bounds have changed, it starts afresh from the steepest descent.
"""

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.line_search import curvature_setting, search_line
from fitscope.optimizers.method import Method, Points, Settings, number
from fitscope.optimizers.walk import NO_WAY_DOWN, Walk
from fitscope.problem import Objective


def conjugate_gradient(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    direction, old, old_size = np.zeros(len(start)), np.zeros(len(start)), 0.0
    while walk.goes_on():
        gradient = walk.free_gradient()
        steepest = walk.preconditioned(gradient)
        is_fresh = not old_size or not np.array_equal(gradient == 0, old == 0)
        beta = 0.0 if is_fresh else max(0.0, float(steepest @ (gradient - old)) / old_size)
        direction = beta * direction - steepest
        old, old_size = gradient, float(steepest @ gradient)
        if search_line(walk, direction, number(settings, "curvature")):
            yield walk.point
        elif beta:
            old_size = 0.0
        else:
            return NO_WAY_DOWN
    return walk.reason


METHOD = Method(
    "cg",
    "Conjugate gradient",
    "Searches along a line, then turns so as not to undo what the last line gained.",
    conjugate_gradient,
    (curvature_setting(0.1),),
    max_steps=5_000,
)
