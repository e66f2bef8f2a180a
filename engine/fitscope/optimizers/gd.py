"""Gradient descent."""

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.method import Method, Point, Points, Setting, Settings
from fitscope.problem import Objective


def gradient_descent(objective: Objective, start: Array, settings: Settings) -> Points:
    values = start
    norms = objective.linearize(start).norms
    automatic = objective.n_points / len(start) / np.where(norms > 0, norms, np.inf) ** 2
    _, gradient = objective.loss_and_gradient(values)
    while True:
        moved = values - (settings["learning_rate"] or automatic) * gradient
        moved = np.clip(moved, objective.lower, objective.upper)
        if np.array_equal(moved, values):
            return "A further step changes no parameter."
        values = moved
        loss, gradient = objective.loss_and_gradient(values)
        yield Point(values, 2 * objective.n_points * loss)


METHOD = Method(
    "gd",
    "Gradient descent",
    "Steps straight downhill, by the slope times the learning rate.",
    gradient_descent,
    (Setting("learning_rate", "Learning rate", "The step is this times the slope of the loss.", None),),
)
