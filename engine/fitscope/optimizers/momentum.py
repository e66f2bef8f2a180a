"""Descent that keeps some of its velocity v, the step before.

Polyak's heavy ball:  v ← μ v − η g(θ),        θ ← θ + v
Nesterov:             v ← μ v − η g(θ + μ v),  θ ← θ + v
"""

from fitscope.arrays import Array
from fitscope.optimizers.method import Method, Points, Setting, Settings, number
from fitscope.optimizers.walk import LEARNING_RATE, Walk
from fitscope.problem import Objective


def heavy_ball(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    while walk.goes_on():
        coasting = number(settings, "momentum") * walk.last_step
        if walk.move(coasting + walk.downhill(walk.gradient)):
            yield walk.point
    return walk.reason


def nesterov(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    while walk.goes_on():
        coasting = number(settings, "momentum") * walk.last_step
        _, ahead = objective.loss_and_gradient(walk.inside(walk.values + coasting))
        if walk.move(coasting + walk.downhill(ahead)):
            yield walk.point
    return walk.reason


_SETTINGS = (
    LEARNING_RATE,
    Setting("momentum", "Momentum", "The share of each step that carries over to the next.", 0.9, 0, 0.9999),
)

HEAVY_BALL = Method(
    "momentum",
    "Momentum",
    "Rolls downhill like a heavy ball, gathering speed along a valley.",
    heavy_ball,
    _SETTINGS,
)
NESTEROV = Method(
    "nesterov",
    "Nesterov momentum",
    "Momentum that reads the slope where it is about to land, and so brakes in time.",
    nesterov,
    _SETTINGS,
)
