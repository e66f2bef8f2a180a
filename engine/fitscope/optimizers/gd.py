"""Gradient descent: θ ← θ − η g."""

from fitscope.arrays import Array
from fitscope.optimizers.method import Method, Points, Settings
from fitscope.optimizers.walk import LEARNING_RATE, Walk
from fitscope.problem import Objective


def gradient_descent(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    while walk.goes_on():
        if walk.move(walk.downhill(walk.gradient)):
            yield walk.point
    return walk.reason


METHOD = Method(
    "gd",
    "Gradient descent",
    "Steps straight downhill, by the slope times the learning rate.",
    gradient_descent,
    (LEARNING_RATE,),
)
