"""The linearized problem that one step of Levenberg-Marquardt solves.

It minimises |r + J d|^2 within |D d| <= radius, where D scales every parameter by the length of its column of
J. From the singular values s of J/D and the residuals c along them, the step for damping L has the
components -s c/(s^2 + L), so one decomposition serves every damping that is tried.
"""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.problem import Linearization, Objective
from fitscope.problem.linearization import RANK_TOLERANCE

Box = tuple[Array, Array]


class Trial(NamedTuple):
    values: Array
    length: float
    """Of the scaled step."""
    promised: float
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
        singular, directions, projections = here.spectrum(scale, moving)
        # Python floats: at these sizes they are faster than arrays.
        self._singular: list[float] = singular.tolist()
        while self._singular and not self._singular[-1] > max(RANK_TOLERANCE * self._singular[0], 1e-100):
            self._singular.pop()
        rank = len(self._singular)
        self._projections: list[float] = projections.tolist()[:rank]
        self._directions = directions[:rank]
        if moving is not None:
            self._directions = np.zeros((rank, len(scale)))
            self._directions[:, moving] = directions[:rank]
        self.reachable = math.hypot(*self._projections)
        """The length of the part of the residuals that a full step would remove."""

    def trial(self, radius: float) -> Trial:
        """The best point within `radius` and the box."""
        components = self._components(radius)
        step = np.array(components).dot(self._directions) / self.scale
        values, length = self.values + step, math.hypot(*components)
        if self._box and ((values < self._box[0]) | (values > self._box[1])).any():
            if (blocked := _pushed_out(self._box, self.values, step)).any():
                moving = ~blocked if self._moving is None else self._moving & ~blocked
                return Subproblem(self.values, self.here, self.scale, self._box, moving).trial(radius)
            values = np.clip(values, *self._box)
            components = (self._directions @ ((values - self.values) * self.scale)).tolist()
        terms = zip(self._singular, self._projections, components, strict=True)
        return Trial(values, length, -sum([s * z * (2 * c + s * z) for s, c, z in terms]))

    def newton_trial(self, curvature: Array) -> Trial | None:
        """The minimum of the model with `curvature` added to J'J. None if it has none within the box."""
        axes = self._directions / self.scale / np.array(self._singular)[:, None]
        hessian = axes @ curvature @ axes.T
        hessian.flat[:: len(hessian) + 1] += 1
        try:
            move = -np.linalg.solve(hessian, self._projections)
        except np.linalg.LinAlgError:
            return None
        step, promised = move @ axes, -float(move @ self._projections)
        values = self.values + step
        if not promised > 0 or (self._box and ((values < self._box[0]) | (values > self._box[1])).any()):
            return None
        return Trial(values, math.hypot(*(step * self.scale).tolist()), promised)

    def _components(self, radius: float) -> list[float]:
        """The best step no longer than `radius`, by Newton's method on the reciprocal of its length."""
        damping, pairs = 0.0, list(zip(self._singular, self._projections, strict=True))
        for _ in range(50):
            parts = [-s * c / (s * s + damping) for s, c in pairs]
            length = math.hypot(*parts)
            if length <= 1.1 * radius:
                break
            slope = sum(
                [(z / length) ** 2 / (s * s + damping) for z, (s, _) in zip(parts, pairs, strict=True)]
            )
            damping += (length / radius - 1) / slope if slope else math.inf
        return parts


def _pushed_out(box: Box, values: Array, direction: Array) -> Mask:
    return ((values <= box[0]) & (direction < 0)) | ((values >= box[1]) & (direction > 0))
