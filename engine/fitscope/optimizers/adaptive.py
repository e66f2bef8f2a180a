"""Methods that divide each parameter's slope by its own typical size.

AdaGrad:  s ← s + g²,                                  θ ← θ − η g / (√s + ε)
RMSProp:  s ← ρ s + (1 − ρ) g²,                        θ ← θ − η g / (√s + ε)
Adam:     m ← β₁ m + (1 − β₁) g, s as RMSProp with β₂,  θ ← θ − η m̂ / (√ŝ + ε)

Adam's hats undo the pull of the zeros that m and s start from. √s is what is stored, since g² can overflow
or vanish in extreme units.
"""

import math

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.method import Method, Points, Setting, Settings, number
from fitscope.optimizers.walk import LEARNING_RATE, Walk
from fitscope.problem import Objective


def _running_rms(old: Array, gradient: Array, decay: float) -> Array:
    return np.hypot(math.sqrt(decay) * old, math.sqrt(1 - decay) * gradient)


def adagrad(objective: Objective, start: Array, settings: Settings) -> Points:
    walk, root = Walk(objective, start, settings), np.zeros(len(start))
    while walk.goes_on():
        root = np.hypot(root, walk.gradient)
        if walk.move(walk.normalized(walk.gradient, root)):
            yield walk.point
    return walk.reason


def rmsprop(objective: Objective, start: Array, settings: Settings) -> Points:
    walk, root = Walk(objective, start, settings), np.zeros(len(start))
    while walk.goes_on():
        root = _running_rms(root, walk.gradient, number(settings, "decay"))
        if walk.move(walk.normalized(walk.gradient, root)):
            yield walk.point
    return walk.reason


def adam(objective: Objective, start: Array, settings: Settings) -> Points:
    walk = Walk(objective, start, settings)
    mean, root = np.zeros(len(start)), np.zeros(len(start))
    mean_bias = root_bias = 1.0  # β to the power of the step count, even if β changes in mid-run
    while walk.goes_on():
        beta1, beta2 = number(settings, "beta1"), number(settings, "beta2")
        mean = beta1 * mean + (1 - beta1) * walk.gradient
        root = _running_rms(root, walk.gradient, beta2)
        mean_bias, root_bias = mean_bias * beta1, root_bias * beta2
        if walk.move(walk.normalized(mean / (1 - mean_bias), root / math.sqrt(1 - root_bias))):
            yield walk.point
        else:
            mean, mean_bias = np.zeros(len(start)), 1.0
    return walk.reason


def _memory(name: str, label: str, subject: str, default: float) -> Setting:
    return Setting(name, label, f"The share of the {subject} that each step keeps.", default, 0, 0.999999)


_EPSILON = Setting(
    "epsilon", "Epsilon", "Added to the divisor. Automatic is 1e-8 with a given learning rate, else 0.", None
)

ADAGRAD = Method(
    "adagrad",
    "AdaGrad",
    "Gives each parameter its own rate, which shrinks as its slopes add up.",
    adagrad,
    (LEARNING_RATE, _EPSILON),
)
RMSPROP = Method(
    "rmsprop",
    "RMSProp",
    "Divides each parameter's slope by its recent size, so all move at a like pace.",
    rmsprop,
    (LEARNING_RATE, _memory("decay", "Decay", "mean squared slope", 0.9), _EPSILON),
)
ADAM = Method(
    "adam",
    "Adam",
    "Momentum and RMSProp together: the recent mean slope over its recent size.",
    adam,
    (
        LEARNING_RATE,
        _memory("beta1", "Beta 1", "mean slope", 0.9),
        _memory("beta2", "Beta 2", "mean squared slope", 0.999),
        _EPSILON,
    ),
)
