"""Which parameters a landscape spans, and how far."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array
from fitscope.drawing import Span
from fitscope.errors import InputError
from fitscope.problem import Problem
from fitscope.step import Step
from fitscope.verdicts.site import Site, sample_rows

Params = Mapping[str, float]

_MARGIN = 0.3
_RUNAWAY = 30.0
"""A path is followed until its loss is this many times that of its start."""


@dataclass(frozen=True)
class Frame:
    names: tuple[str, ...]
    """One free parameter for a curve, two for a map."""
    spans: tuple[Span, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(set(self.names)) == len(self.names) == len(self.spans) <= 2:
            raise InputError("A landscape needs one parameter, or two different ones, each with a range.")
        for name, (low, high) in zip(self.names, self.spans, strict=True):
            if not 0 < high - low < math.inf:
                raise InputError(f"The range of {name} must be finite and rising, not {low:g} to {high:g}.")

    def holds(self, params: Params) -> bool:
        return all(
            low <= params[name] <= high for name, (low, high) in zip(self.names, self.spans, strict=True)
        )

    def confuses(self, first: Params, second: Params) -> bool:
        """Whether two points are too close to tell apart in this frame."""
        spans = zip(self.names, self.spans, strict=True)
        return all(abs(first[name] - second[name]) <= 0.01 * (high - low) for name, (low, high) in spans)


Trail = list[Params]
"""The points of a run that are worth keeping in view."""


def trail_of(steps: Sequence[Step]) -> Trail:
    """Some hundred of the steps, up to where the run blows up, if it does."""
    chosen = [*steps[:50], *steps[50 :: len(steps) // 100 + 1], *steps[-1:]]
    return [step.params for step in chosen if not step.rss > _RUNAWAY * steps[0].rss]


def values_of(problem: Problem, params: Params) -> Array:
    return np.array([params[name] for name in problem.names], dtype=np.float64)


@np.errstate(all="ignore")
def choose_frame(problem: Problem, best: Params, trail: Trail, names: Sequence[str] = ()) -> Frame:
    """A frame around the best fit and the trail. With no `names`, it spans the two that tell the most."""
    site = Site(problem.subset(sample_rows(problem)), values_of(problem, best))
    points = np.array([site.values, *(values_of(problem, params) for params in trail)])
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    reach = _reach(site)
    if not names:
        # Linear parameters come last: along them the loss is a mere parabola.
        order = np.lexsort((-(high - low) / reach, problem.linear))
        names = [problem.names[i] for i in sorted(order[:2], key=lambda i: (problem.linear[i], i))]
    pad = np.maximum(_MARGIN * (high - low), reach - (high - low) / 2)
    low, high = np.maximum(low - pad, problem.lower), np.minimum(high + pad, problem.upper)
    return Frame(tuple(names), tuple((float(low[i]), float(high[i])) for i in indices_of(problem, names)))


def indices_of(problem: Problem, names: Sequence[str]) -> list[int]:
    if not names:
        raise InputError("Every parameter is locked, so there is no landscape to show.")
    for name in names:
        if name not in problem.names:
            raise InputError(f"{name} is not a free parameter. Choose from {', '.join(problem.names)}.")
    return [problem.names.index(name) for name in names]


def _reach(site: Site) -> Array:
    """How far each parameter must move to spoil the fit, but not past zero where the loss explodes."""
    size = np.abs(site.values)
    spoiling = math.sqrt(site.variation or site.problem.data_norm**2) / site.local.norms
    reach = np.where(site.problem.linear, spoiling, 2 * spoiling)
    past_zero = site.problem.rss_of_each(site.values - np.diag(np.copysign(reach, site.values)))
    is_tame = (past_zero < 5 * site.variation + site.rss) & (reach < 1e3 * size) | site.problem.linear
    reach = np.where(is_tame | (size < 1e-6 * reach), reach, np.minimum(reach, 0.9 * size))
    reach = np.where(np.isfinite(reach) & (reach > 0), reach, np.where(size > 0, size, 1.0))
    return np.asarray(np.maximum(reach, 1e-9 * size))
