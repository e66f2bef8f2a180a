"""Limited-memory BFGS, with a Wolfe line search.

The last few steps s and the changes y of the gradient over them stand in for the inverse Hessian H, and two
loops over them give the direction −H g (Nocedal and Wright, Numerical Optimization, algorithm 7.4). H starts
from the natural units. Parameters that rest on a bound are left out; when they change, it forgets.
"""

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.line_search import curvature_setting, search_line
from fitscope.optimizers.method import Method, Points, Setting, Settings, number
from fitscope.optimizers.walk import NO_WAY_DOWN, Walk
from fitscope.problem import Objective


def _inverse_hessian_times(gradient: Array, pairs: list[tuple[Array, Array]], walk: Walk) -> Array:
    q, alphas = gradient, []
    for s, y in reversed(pairs):
        alphas.append((s @ q) / (s @ y))
        q = q - alphas[-1] * y
    r = walk.preconditioned(q)
    if pairs:
        s, y = pairs[-1]
        r *= (s @ y) / (y @ walk.preconditioned(y))
    for (s, y), alpha in zip(pairs, reversed(alphas), strict=True):
        r += (alpha - (y @ r) / (s @ y)) * s
    return r


def limited_memory_bfgs(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    pairs: list[tuple[Array, Array]] = []
    while walk.goes_on():
        gradient = walk.free_gradient()
        direction = -_inverse_hessian_times(gradient, pairs, walk)
        if search_line(walk, direction, number(settings, "curvature"), 1.0 if pairs else None):
            yield walk.point
            s, y = walk.last_step, walk.free_gradient() - gradient
            if not np.array_equal(walk.free_gradient() == 0, gradient == 0):
                pairs = []
            elif s @ y > 0:
                pairs = [*pairs, (s, y)][-int(number(settings, "memory")) :]
        elif pairs:
            pairs = []
        else:
            return NO_WAY_DOWN
    return walk.reason


METHOD = Method(
    "lbfgs",
    "L-BFGS",
    "Learns the curvature of the loss from its last few steps, and aims at the minimum that it implies.",
    limited_memory_bfgs,
    (
        Setting("memory", "Memory", "How many past steps it learns from.", 10, 1, 200, True),
        curvature_setting(0.9),
    ),
    max_steps=5_000,
)
