"""Levenberg-Marquardt, in Moré's trust-region form.

Each step goes to the best point of the linearized problem within a radius, which grows while the loss falls
as promised and shrinks when it does not. Two additions cure the method's two slow cases:

- In a curved valley, a long step lands on the valley's side. It is brought back down before it is judged,
  or, on long data, aimed by a sample so as not to land there.
- Where residuals are large, J'J is not the whole Hessian, and the last digits come slowly. Near the minimum
  the missing part is learnt from the change in the gradient.
"""

import math
from operator import lt, mul

import numpy as np

from fitscope.arrays import EPS, Array
from fitscope.optimizers.method import Method, Point, Points, Settings
from fitscope.optimizers.trust_region import Subproblem, Trial, box_of
from fitscope.problem import Linearization, Objective, Problem

_DIGITS = 1e-11
_DIGITS_OF_ERRORS = 2e-10
"""The standard errors come from the last Jacobian, so only a step this small may go unevaluated."""
_LONG_DATA = 4_000
_LONG_PRECISION = 1e-5
"""Where a pass over the data is dear, the minimum is found to this fraction of a standard error."""
_SCALE_MEMORY = 1e8
"""A column that shrinks keeps its old scale up to this factor, lest its parameter run away."""
_STRAIGHT = 1.0
"""A step that promises less than this fall in chi-square is too short to bend."""
_CORRECTIONS = 3
_VETOES = 4
_IDLE_STEPS = 30


def levenberg_marquardt(
    objective: Objective, start: Array, settings: Settings, here: Linearization | None = None
) -> Points:
    """`here` saves a pass over the data, where the caller has the linearization at `start`."""
    here = here or objective.linearize(start)
    if not math.isfinite(here.rss):
        return "The model is undefined at the start."
    if here.has_overflowed:
        return "The slopes overflow at the start."
    return (yield from Descent(objective, start, here).points())


class Descent:
    """The method's state: `local` is where it stands, and `full` is the undamped step from there.

    It keeps its small vectors as Python floats, which at these sizes are faster than arrays.
    """

    def __init__(
        self, objective: Objective, start: Array, here: Linearization, guide: Problem | None = None
    ) -> None:
        """`guide` is a sample of the objective's rows, on which it is cheap to see how a step bends."""
        self._objective, self._guide, self._box = objective, guide, box_of(objective)
        self._n_points, self._data_norm = objective.n_points, objective.data_norm
        self._scale = here.lengths
        self._rounding = EPS * self._data_norm * math.sqrt(len(start) / self._n_points)
        self._curvature: Array | None = None
        self._rate = 1.0
        """The factor by which the last step cut the distance to the minimum."""
        self._vetoes, self._idle_steps = _VETOES, 0
        self._move_to(start, here)
        self._radius = max(self._size, math.sqrt(here.rss))
        self._safe_length = 1e-3 * self._scatter
        """Along a flat valley, a step that promises little can still be too long to take unseen."""

    def points(self) -> Points:
        while not (reason := self.reason_to_stop()):
            if self._is_one_step_away() and (trial := self._trial(math.inf)).length <= self._safe_length:
                last = self.local.here.shifted(trial.values - self.local.values)
                yield Point(trial.values, last.rss, last)
                return "A further step would change no parameter noticeably."
            if not self.step():
                return "No step, however short, lowers the loss any further."
            yield Point(self.local.values, self.local.here.rss, self.local.here)
        return reason

    def _move_to(self, values: Array, here: Linearization) -> None:
        self._scale = scale = list(map(_remembered, self._scale, here.lengths))
        positive = np.array([s or 1.0 for s in scale] if 0.0 in scale else scale)
        self.local = Subproblem(values, here, positive, self._box)
        self.full = self.local.trial(math.inf)
        self._floats = floats = values.tolist()
        self._size = math.hypot(*map(mul, here.lengths, floats))
        self._scatter = math.sqrt(here.rss / self._n_points)
        is_far = not self._box and self.local.reachable > 1e-6 * self._size
        self._change = math.inf if is_far else _relative_change(floats, self.full.values)

    def reason_to_stop(self) -> str | None:
        if self.local.reachable <= max(self._rounding, _DIGITS * self._scatter):
            return "The slope of the loss is zero to within rounding error."
        if self._change <= (_DIGITS if self.local.reachable < self._scatter else 10 * EPS):
            return "A further step would change no parameter in its first 11 digits."
        if self._idle_steps >= _IDLE_STEPS:
            return f"The last {_IDLE_STEPS} steps gained next to nothing."
        return None

    def _is_one_step_away(self) -> bool:
        """Whether the full step is so short, and the steps shrink so fast, that it needs no evaluation."""
        reachable = self.local.reachable
        if reachable > 0.1 * self._scatter:
            return False
        # Learnt curvature gains by fits and starts, so its last rate promises little.
        rate = self._rate if self._curvature is None else max(self._rate, 0.1)
        if self._n_points >= _LONG_DATA and reachable * rate <= _LONG_PRECISION * self._scatter:
            return True
        return self._change <= _DIGITS_OF_ERRORS and self._change * self._rate <= _DIGITS / 3

    def step(self) -> bool:
        """Tries ever shorter steps until one lowers the loss."""
        local, here = self.local, self.local.here
        blur = EPS * (self._data_norm + self._size)
        while True:
            trial = self._trial(self._radius)
            values, there, gain = self._try(trial, 4 * blur * math.sqrt(here.rss) + 100 * EPS * here.rss)
            if gain < 0.25:
                self._radius = min(self._radius, trial.length) * (0.5 if gain > -1 else 0.25)
            elif gain > 0.75:
                self._radius = max(self._radius, 2 * trial.length)
            if gain > 1e-4:
                break
            self._curvature = None
            if local.reachable <= blur or not self._radius > EPS * max(self._size, math.sqrt(here.rss)):
                return False
        is_idle = trial.length < self.full.length / 2 and here.rss - there.rss < 1e-4 * self._scatter**2
        self._idle_steps = self._idle_steps + 1 if is_idle else 0
        self._move_to(values, there)
        self._safe_length = max(0.1 * trial.length, 1e-3 * self._scatter)
        self._rate = min(1.0, self.local.reachable / local.reachable)
        is_near = 100 * blur < local.reachable < 0.1 * math.sqrt(here.rss)
        is_slow = self._rate > 0.02 or self._curvature is not None
        is_learning = is_near and is_slow and self._change > _DIGITS
        self._curvature = _learnt(self._curvature, local, self.local) if is_learning else None
        return True

    def _trial(self, radius: float) -> Trial:
        trial = self.full if self._curvature is None else self.local.newton_trial(self._curvature)
        return trial if trial and trial.length <= 1.1 * radius else self.local.trial(radius)

    def aim(self, trial: Trial) -> Array:
        """The point whose curve is the one that the linearization promised at `trial`."""
        if self._guide is None or not trial.promised > _STRAIGHT * self._scatter**2:
            return trial.values
        bend = _bend(self._guide, self.local.values, trial.values)
        if not bend.is_finite:
            return trial.values
        return Subproblem(trial.values, bend, self.local.scale, self._box).trial(0.2 * trial.length).values

    def _try(self, trial: Trial, noise: float) -> tuple[Array, Linearization, float]:
        """Where a trial ends up, and the share of its promise that it keeps."""
        here, values = self.local.here, self.aim(trial)
        there = self._objective.linearize(values)
        goal = here.rss - 0.75 * trial.promised
        if there.rss > goal + noise and trial.promised > 100 * noise:
            values, there = self._corrected(values, there, trial.length, goal)
        fall = here.rss - there.rss
        if abs(fall) <= noise:
            # The loss no longer resolves progress, but its slopes at both ends still do.
            fall = -float((here.gradient + there.gradient).dot(values - self.local.values))
        if fall > 0 and self._vetoes and _evaporates(here, there):
            fall, self._vetoes = -math.inf, self._vetoes - 1
        is_measured = trial.promised > 0 and math.isfinite(fall) and not there.has_overflowed
        return values, there, fall / trial.promised if is_measured else -math.inf

    def _corrected(
        self, values: Array, there: Linearization, length: float, goal: float
    ) -> tuple[Array, Linearization]:
        """The trial point, after short steps from it for as long as they promise to reach `goal`."""
        # A step that doubles a parameter or changes its sign may have left the valley for another.
        if _relative_change(self._floats, values) > 1:
            return values, there
        for _ in range(_CORRECTIONS):
            if there.rss <= goal or not there.is_finite:
                break
            fix = Subproblem(values, there, self.local.scale, self._box).trial(0.2 * length)
            if not there.rss - fix.promised < goal:
                break
            fixed = self._objective.linearize(fix.values)
            if not fixed.rss < there.rss:
                break
            values, there = fix.values, fixed
        return values, there


def _remembered(old: float, new: float) -> float:
    """A column's scale, from the last one and its present length."""
    return new if new > old else old if old < _SCALE_MEMORY * new else _SCALE_MEMORY * new


def _bend(sample: Problem, origin: Array, end: Array) -> Linearization:
    """The linearization at `end`, with the curve's departure from its tangent for residuals."""
    system = sample.system(end)[0]
    system[-1] = sample.residuals(origin) + (end - origin).dot(system[:-1]) - system[-1]
    return Linearization.of_system(system)


def _evaporates(here: Linearization, there: Linearization) -> bool:
    """Whether a step throws a parameter onto a plateau, where it has lost its effect and cannot return."""
    least = 1e-3 * math.sqrt(there.rss / here.rss)
    return any(map(lt, there.lengths, [least * length for length in here.lengths]))


def _relative_change(old: list[float], new: Array) -> float:
    """The largest move of a parameter, as a fraction of its size."""
    largest = 0.0
    for i, value in enumerate(new.tolist()):
        if (change := abs((value - old[i]) / (old[i] or 1e-300))) > largest:
            largest = change
    return largest


def _learnt(curvature: Array | None, before: Subproblem, after: Subproblem) -> Array:
    """The part of the Hessian that J'J lacks, after a symmetric rank-one update to agree with one step."""
    step = after.values - before.values
    curvature = np.zeros((len(step), len(step))) if curvature is None else curvature
    expected = (before.here.gram + after.here.gram)[:-1, :-1].dot(step) / 2
    surprise = after.here.gradient - before.here.gradient - expected - curvature.dot(step)
    along = float(surprise.dot(step))
    if not abs(along) > 1e-8 * float(expected.dot(step)):
        return curvature
    return np.asarray(curvature + surprise[:, None].dot(surprise[None] / along))


METHOD = Method(
    "lm",
    "Levenberg-Marquardt",
    "Jumps to the minimum of a local parabola, and shortens the jump where the parabola misleads.",
    levenberg_marquardt,
)
