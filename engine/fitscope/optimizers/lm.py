"""Levenberg-Marquardt, in Moré's trust-region form.

Each step minimises |r + J d|^2 within |D d| <= radius, where D scales every parameter by the length of its
column of J. From the singular values s of J/D and the residuals c along them, the step for damping L has
the components -s c/(s^2 + L), so one decomposition serves every damping that is tried.
"""

import math

import numpy as np

from fitscope.arrays import EPS, Array, Mask
from fitscope.optimizers.method import Method, Point, Points, Settings
from fitscope.problem import Linearization, Objective
from fitscope.problem.linearization import RANK_TOLERANCE

_DIGITS = 1e-11
_SCALE_MEMORY = 1e8
"""A column that shrinks keeps its old scale up to this factor, lest its parameter run away."""


class _Subproblem:
    """The linearized problem in the parameters that may move."""

    def __init__(self, here: Linearization, scale: Array, moving: Mask | None) -> None:
        self.scale, self.moving = scale, moving
        singular, directions, projections = here.spectrum(scale, moving)
        # Python floats: at these sizes they are faster than arrays.
        values = singular.tolist()
        self.singular = [s for s in values if s > RANK_TOLERANCE * values[0] and s > 1e-100]
        self.projections: list[float] = projections.tolist()[: len(self.singular)]
        self.directions = directions[: len(self.singular)]
        self.reachable = math.hypot(*self.projections)

    def components(self, radius: float) -> list[float]:
        """The best step no longer than `radius`, by Newton's method on the reciprocal of its length."""
        damping, pairs = 0.0, list(zip(self.singular, self.projections, strict=True))
        for _ in range(50):
            parts = [-s * c / (s * s + damping) for s, c in pairs]
            length = math.hypot(*parts)
            if length <= 1.1 * radius:
                break
            slope = sum((z / length) ** 2 / (s * s + damping) for z, (s, _) in zip(parts, pairs, strict=True))
            damping += (length / radius - 1) / slope if slope else math.inf
        return parts

    def step(self, components: list[float]) -> Array:
        scaled = np.dot(components, self.directions)
        if self.moving is None:
            return np.asarray(scaled / self.scale)
        step = np.zeros(len(self.scale))
        step[self.moving] = scaled
        return step / self.scale

    def components_of(self, step: Array) -> list[float]:
        scaled = step * self.scale
        return list((self.directions @ (scaled if self.moving is None else scaled[self.moving])).tolist())

    def predicted_fall(self, components: list[float]) -> float:
        terms = zip(self.singular, self.projections, components, strict=True)
        return -sum(s * z * (2 * c + s * z) for s, c, z in terms)


def _pushed_out(objective: Objective, values: Array, direction: Array) -> Mask:
    return ((values <= objective.lower) & (direction < 0)) | ((values >= objective.upper) & (direction > 0))


def _bounded_trial(
    objective: Objective, values: Array, here: Linearization, local: _Subproblem, radius: float
) -> tuple[Array, float, float]:
    """A trial point within the box, the step's scaled length and the fall that it promises."""
    while True:
        components = local.components(radius)
        step = local.step(components)
        blocked = _pushed_out(objective, values, step)
        if not blocked.any():
            break
        local = _Subproblem(here, local.scale, ~blocked if local.moving is None else local.moving & ~blocked)
    trial = np.clip(values + step, objective.lower, objective.upper)
    return trial, math.hypot(*components), local.predicted_fall(local.components_of(trial - values))


def levenberg_marquardt(objective: Objective, start: Array, settings: Settings) -> Points:
    values, here = start, objective.linearize(start)
    if not math.isfinite(here.rss):
        return "The model is undefined at the start."
    is_bounded = bool(np.isfinite(objective.lower).any() or np.isfinite(objective.upper).any())
    rounding = EPS * objective.data_norm * math.sqrt(len(start) / objective.n_points)
    scale, radius = here.norms, 0.0
    while True:
        scale = np.minimum(np.maximum(scale, here.norms), _SCALE_MEMORY * here.norms)
        moving = ~_pushed_out(objective, values, -here.gradient) if is_bounded else None
        local = _Subproblem(here, scale if scale.all() else np.where(scale > 0, scale, 1.0), moving)
        if local.reachable <= max(rounding, _DIGITS * math.sqrt(here.rss / objective.n_points)):
            return "The slope of the loss is zero to within rounding error."
        if (np.abs(local.step(local.components(math.inf))) <= _DIGITS * np.abs(values)).all():
            return "A further step would change no parameter in its first 11 digits."
        size = math.hypot(*(here.norms * values).tolist())
        radius = radius or max(size, math.sqrt(here.rss))
        blur = EPS * (objective.data_norm + size)
        noise = 4 * blur * math.sqrt(here.rss) + 100 * EPS * here.rss
        while True:
            if is_bounded:
                trial, length, predicted = _bounded_trial(objective, values, here, local, radius)
            else:
                components = local.components(radius)
                trial = values + local.step(components)
                length, predicted = math.hypot(*components), local.predicted_fall(components)
            there = objective.linearize(trial)
            fall = here.rss - there.rss
            if abs(fall) <= noise:
                # The loss no longer resolves progress, but its slopes at both ends still do.
                fall = -float((here.gradient + there.gradient) @ (trial - values))
            gain = fall / predicted if predicted > 0 and math.isfinite(fall) else -math.inf
            if gain < 0.25:
                radius = min(radius, length) * (0.5 if gain > -1 else 0.25)
            elif gain > 0.75:
                radius = max(radius, 2 * length)
            if gain > 1e-4:
                break
            if local.reachable <= blur or not radius > EPS * max(size, math.sqrt(here.rss)):
                return "No step, however short, lowers the loss any further."
        values, here = trial, there
        yield Point(values, here.rss, here)


METHOD = Method(
    "lm",
    "Levenberg-Marquardt",
    "Jumps to the minimum of a local parabola, and shortens the jump where the parabola misleads.",
    levenberg_marquardt,
)
