"""What the gradient methods share: bounds, natural units, the automatic learning rate and when to stop.

A learning rate that is given is applied as the textbook has it, whatever comes of it. Otherwise each
parameter is measured in its natural unit, the reciprocal of the length of its column of the Jacobian, which
makes the path the same in any units. A step must then lower the loss: one that does raises the rate a
little, and one that does not is taken back and halves it.
"""

import math

import numpy as np

from fitscope.arrays import EPS, Array, Mask
from fitscope.optimizers.method import Point, Setting, Settings
from fitscope.problem import Linearization, Objective

LEARNING_RATE = Setting(
    "learning_rate",
    "Learning rate",
    "Multiplies each step. Left automatic, it adapts itself and every parameter gets its natural unit.",
    None,
    positive=True,
)

UNDEFINED = "The model is undefined at the start."
LEVEL = "The slope of the loss is zero to within rounding error."
NO_WAY_DOWN = "No step that this method tries lowers the loss any further."

_IDLE_STEPS = 100
"""Momentum may press on a bound for a while before it turns, so one idle step is not the end."""


class Walk:
    """A point that moves over the loss rss/(2n), within the bounds."""

    def __init__(self, objective: Objective, start: Array, settings: Settings) -> None:
        self.objective, self.settings = objective, settings
        self.values, self.here = start, objective.linearize(start)
        self.last_step = np.zeros(len(start))
        """Zero after a step was taken back."""
        self.scale = self.here.norms
        self.boldness = 1 / len(start)
        """The automatic rate in natural units, where the greatest curvature is at most len(start)."""
        self.reason = "" if math.isfinite(self.here.rss) else UNDEFINED
        self._idle = 0

    @property
    def point(self) -> Point:
        return Point(self.values, self.here.rss)

    @property
    def gradient(self) -> Array:
        return self.here.gradient / self.objective.n_points

    @property
    def is_automatic(self) -> bool:
        return self.settings.get("learning_rate") is None

    @property
    def units(self) -> Array:
        """The natural unit of each parameter; zero for one that has no effect here."""
        return 1 / np.where(self.scale > 0, self.scale, np.inf)

    def preconditioned(self, gradient: Array) -> Array:
        """The step that a gradient stands for in natural units."""
        return gradient * self.units * self.units * self.objective.n_points

    def downhill(self, gradient: Array) -> Array:
        """Minus the learning rate times `gradient`."""
        rate = self.settings.get("learning_rate")
        return -self.boldness * self.preconditioned(gradient) if rate is None else -rate * gradient

    def normalized(self, gradient: Array, typical: Array) -> Array:
        """Minus the learning rate times `gradient` over its `typical` size, plus epsilon."""
        rate, epsilon = self.settings.get("learning_rate"), self.settings.get("epsilon")
        if epsilon is None:
            epsilon = 0.0 if rate is None else 1e-8
        ratio = gradient / np.where(typical + epsilon > 0, typical + epsilon, np.inf)
        if rate is None:
            return -0.1 * self.boldness * math.sqrt(self.here.rss) * self.units * ratio
        return -rate * ratio

    def inside(self, values: Array) -> Array:
        return np.minimum(np.maximum(values, self.objective.lower), self.objective.upper)

    def blocked(self, direction: Array) -> Mask:
        """The parameters that rest on a bound through which `direction` would push them."""
        at_lower, at_upper = self.values <= self.objective.lower, self.values >= self.objective.upper
        return (at_lower & (direction < 0)) | (at_upper & (direction > 0))

    def free_gradient(self) -> Array:
        return np.where(self.blocked(-self.here.gradient), 0.0, self.gradient)

    def goes_on(self) -> bool:
        """False, with the `reason` set, once there is nothing left to gain."""
        if not self.reason and self._is_level():
            self.reason = LEVEL
        return not self.reason

    def move(self, step: Array) -> bool:
        """Takes the step, unless the rate is automatic and the step does not lower the loss."""
        moved = self.attempt(step, self.here.rss)
        if self.is_automatic:
            self.boldness *= 1.05 if moved else 0.5
        return moved

    def attempt(self, step: Array, ceiling: float) -> bool:
        """Takes the step, unless the rate is automatic and the rss does not end below `ceiling`."""
        trial = self.inside(self.values + step)
        there = self.objective.linearize(trial)
        if self.is_automatic and not (there.rss < ceiling and self.is_safe(trial, there)):
            self.last_step = np.zeros(len(step))
            if self.boldness < EPS**2 or self.is_negligible(step):
                self.reason = NO_WAY_DOWN
            return False
        self.go_to(trial, there)
        self._idle = 0 if self.last_step.any() else self._idle + 1
        if self._idle >= _IDLE_STEPS:
            self.reason = "The steps have become too small to change any parameter."
        return True

    def go_to(self, values: Array, there: Linearization) -> None:
        self.last_step = values - self.values
        self.values, self.here = values, there
        if math.isfinite(there.rss):
            # Units that changed with every step would spoil what a method has learnt of the curvature.
            drifted = (there.norms > 1.5 * self.scale) | (there.norms < self.scale / 1.5)
            self.scale = np.where(drifted, np.maximum(there.norms, self.scale / 1.5), self.scale)

    def is_negligible(self, step: Array) -> bool:
        """Whether the step changes the curve by no more than rounding error."""
        return bool((np.abs(step) * self.here.norms <= EPS * self.objective.data_norm / 16).all())

    def is_safe(self, trial: Array, there: Linearization) -> bool:
        """False for a blind leap onto a plateau, where a parameter has no effect and so no way back."""
        if not np.isfinite(there.gram).all():
            return False
        if (there.norms >= 0.2 * self.here.norms).all():
            return True
        step = np.append(trial - self.values, 1.0)
        foreseen = self.here.rss - float(step @ self.here.gram @ step)
        return abs(self.here.rss - there.rss - foreseen) <= 0.02 * abs(foreseen)

    def _is_level(self) -> bool:
        """Whether even a Gauss-Newton step would lower the loss by no more than its rounding error."""
        here = self.here
        if not math.isfinite(here.gram.trace()):
            return False
        tolerance = max(math.sqrt(EPS * here.rss), EPS * self.objective.data_norm)
        moving = ~self.blocked(-here.gradient)
        if ((np.abs(here.gradient) > tolerance * here.norms) & moving).any():
            return False
        return not moving.any() or -float(here.newton_step(moving) @ here.gradient) <= tolerance**2
