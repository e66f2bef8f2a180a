"""The linearized problem that one step of Levenberg-Marquardt solves.

It minimises |r + J d|^2 within |D d| <= radius, where D scales every parameter by the length of its column of
J. From the curvatures c and slopes g along the principal axes of J/D, the step for damping L has the
components -g/(c + L), so one decomposition serves every damping that is tried.
"""

import math
from operator import mul, truediv

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.problem import Linearization, Objective
from fitscope.problem.algebra import eigh

Box = tuple[Array, Array]


class Trial:
    __slots__ = ("length", "promised", "values")

    def __init__(self, values: Array, length: float, promised: float) -> None:
        self.values = values
        self.length = length
        """Of the scaled step."""
        self.promised = promised
        """The fall in the sum of squares that the linearization predicts."""


def box_of(objective: Objective) -> Box | None:
    """None where no parameter has a bound."""
    is_bounded = any(map(math.isfinite, objective.lower.tolist() + objective.upper.tolist()))
    return (objective.lower, objective.upper) if is_bounded else None


class Subproblem:
    def __init__(
        self, values: Array, here: Linearization, scale: Array, box: Box | None, moving: Mask | None = None
    ) -> None:
        if box and moving is None and (blocked := _pushed_out(box, values, -here.gradient)).any():
            moving = ~blocked
        self.values, self.here, self.scale, self._box, self._moving = values, here, scale, box, moving
        if moving is None:
            self._curvatures, self._axes, self._slopes = here.bowl(scale)
        else:
            self._curvatures, axes, self._slopes = here.of_columns(moving).bowl(scale[moving])
            self._axes = np.zeros((len(scale), len(self._slopes)))
            self._axes[moving] = axes
        self._undamped: list[float] = list(map(truediv, self._slopes, self._curvatures))
        self._most = sum(map(mul, self._undamped, self._slopes))
        self.reachable = math.sqrt(self._most)
        """The length of the part of the residuals that a full step would remove."""

    def trial(self, radius: float) -> Trial:
        """The best point within `radius` and the box."""
        parts, length = self._undamped, math.hypot(*self._undamped)
        if length > 1.1 * radius:
            parts, length = self._damped(radius, length)
        back = self._axes.dot(parts) / self.scale
        values = self.values - back
        if self._box and _is_outside(self._box, values):
            if (blocked := _pushed_out(self._box, self.values, -back)).any():
                moving = ~blocked if self._moving is None else self._moving & ~blocked
                return Subproblem(self.values, self.here, self.scale, self._box, moving).trial(radius)
            values = np.clip(values, *self._box)
            parts = ((self.values - values) * self.scale).dot(self._axes).tolist()
        if parts is self._undamped:
            return Trial(values, length, self._most)
        rise = sum(map(mul, map(mul, parts, self._curvatures), parts))
        return Trial(values, length, 2 * sum(map(mul, parts, self._slopes)) - rise)

    def unit_moves(self) -> Array:
        """As columns, the move along each axis that changes the residuals by a length of 1."""
        return self._axes / np.sqrt(self._curvatures) / self.scale[:, None]

    def newton_trial(self, curvature: Array) -> Trial | None:
        """The minimum of the model with `curvature` added to J'J. None if it has none within the box."""
        moves = self.unit_moves()
        bends, axes = eigh(moves.T.dot(curvature).dot(moves))
        slopes = (self._slopes / np.sqrt(self._curvatures)).dot(axes)
        parts = slopes / (bends + 1)
        back, promised = moves.dot(axes.dot(parts)), float(parts.dot(slopes))
        values = self.values - back
        if not 0 < promised < math.inf or (self._box and _is_outside(self._box, values)):
            return None
        return Trial(values, math.hypot(*(back * self.scale).tolist()), promised)

    def _damped(self, radius: float, length: float) -> tuple[list[float], float]:
        """The best step no longer than `radius`, by Newton's method on the reciprocal of its length."""
        parts, stiffness = self._undamped, self._curvatures
        for _ in range(50):
            slope = math.hypot(*map(truediv, parts, map(math.sqrt, stiffness))) / length
            damping = (length / radius - 1) / slope / slope if slope else math.inf
            stiffness = [each + damping for each in stiffness]
            parts = list(map(truediv, self._slopes, stiffness))
            if (length := math.hypot(*parts)) <= 1.1 * radius:
                break
        return parts, length


def _is_outside(box: Box, values: Array) -> bool:
    return bool(((values < box[0]) | (values > box[1])).any())


def _pushed_out(box: Box, values: Array, direction: Array) -> Mask:
    return ((values <= box[0]) & (direction < 0)) | ((values >= box[1]) & (direction > 0))
