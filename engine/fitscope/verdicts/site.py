"""One point of a problem, with the local measurements that every test of it shares."""

import math
from functools import cached_property

import numpy as np

from fitscope.arrays import EPS, Array, Mask, thinned
from fitscope.inference.uncertainty import UNSEEN, Uncertainty
from fitscope.problem import Linearization, Problem
from fitscope.problem.linearization import Spectrum
from fitscope.step import Step

PILOT = 8000

_SAMPLE = 2048
_PROMPT_CELLS = 2_000_000
_SAME_LOSS = 1e-6
_SAME_CHI_SQUARE = 1e-2
"""On long data a millionth of the loss is a whole standard error, so this tighter limit takes over."""
_SAME_CURVE = 1e-10
_WORST_ROUNDING = 1e-8
"""Parameters that cancel more digits than this earn no further allowance for it."""


def sample_rows(problem: Problem) -> slice:
    """All of a short data set, or evenly spread rows of a long one."""
    return slice(None, None, problem.n_points // _SAMPLE | 1)


def pilot(problem: Problem) -> Problem:
    """The problem itself, or a large sample where the data is long."""
    return problem.subset(thinned(problem.n_points, PILOT)) if problem.n_points > PILOT else problem


def same_loss(problem: Problem) -> float:
    """The fraction by which two losses may differ and still count as the same."""
    return min(_SAME_LOSS, _SAME_CHI_SQUARE / problem.n_points)


def affordable(problem: Problem, steps: int) -> int:
    """As many of `steps` as take no noticeable time on this much data."""
    return min(steps, max(3, _PROMPT_CELLS // problem.n_points))


class Site:
    def __init__(self, problem: Problem, values: Array, local: Linearization | None = None) -> None:
        self.problem, self.values = problem, values
        self.local = local or problem.linearize(values)
        self.rss = self.local.rss
        if math.isfinite(self.rss) and not self.local.is_finite:
            # A slope that overflowed is unknown, and must not spoil the others.
            self.local = Linearization.of_root(np.nan_to_num(self.local.root, posinf=0.0, neginf=0.0))

    @classmethod
    def of(cls, step: Step) -> Site:
        return cls(step.problem, step.values, step.linearization)

    @cached_property
    def variation(self) -> float:
        """The sum of squares of the best flat line: all that there is to explain. Estimated on long data."""
        problem, rows = self.problem, sample_rows(self.problem)
        y = problem.y[rows]
        if problem.misfit is not None:
            # By the median, since the misfit may be there to discount wild points.
            sizes = np.abs(y - np.median(y)) / (1.0 if problem.sigma is None else problem.sigma[rows])
            misses = np.minimum(sizes, 10 * np.quantile(sizes, 0.75) or np.inf)
        elif problem.sigma is None:
            misses = y - np.add.reduce(y) / len(y)
        else:
            weights = (problem.sigma[rows].min() / problem.sigma[rows]) ** 2
            misses = (y - y @ weights / weights.sum()) / problem.sigma[rows]
        return float(misses.dot(misses)) * problem.n_points / len(y)

    @cached_property
    def blur(self) -> float:
        """The length of the residuals' rounding error."""
        size = self.problem.data_norm
        terms = math.hypot(*(self.local.norms * self.values).tolist())
        return min(_WORST_ROUNDING * size, EPS * (size + terms))

    @cached_property
    def floor(self) -> float:
        """A sum of squares below this is as good as zero."""
        return max(16 * self.blur**2 + _SAME_CURVE**2 * self.variation, 1e-300)

    @cached_property
    def margin(self) -> float:
        """Sums of squares closer than this are the same."""
        rounding = 4 * self.blur * math.sqrt(self.rss / self.problem.n_points)
        return same_loss(self.problem) * self.rss + rounding + self.floor

    def is_above(self, other: Site) -> bool:
        return not self.rss <= other.rss + min(self.margin, other.margin)

    @cached_property
    def moving(self) -> Mask:
        """The parameters that no bound holds back."""
        slope, values = self.local.gradient, self.values
        return ~(
            ((values <= self.problem.lower) & (slope > 0)) | ((values >= self.problem.upper) & (slope < 0))
        )

    @cached_property
    def scale(self) -> Array:
        norms = self.local.norms
        return norms if norms.all() else np.where(norms > 0, norms, 1.0)

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the moving parameters, each in its natural unit."""
        return self.local.spectrum(self.scale, None if self.moving.all() else self.moving)

    @cached_property
    def rank(self) -> int:
        singular = self.spectrum.singular.tolist()
        return sum(value > UNSEEN * singular[0] for value in singular)

    @property
    def has_full_rank(self) -> bool:
        return self.rank == len(self.spectrum.singular)

    @property
    def is_level(self) -> bool:
        """Whether a full Gauss-Newton step promises no fall worth having."""
        return math.hypot(*self.spectrum.projections[: self.rank].tolist()) ** 2 <= self.margin

    @property
    def degrees_of_freedom(self) -> int:
        return self.problem.n_points - self.rank

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.problem, self.values, self.local)

    @cached_property
    def variance(self) -> float:
        """The rise of the sum of squares that one standard error stands for."""
        if not self.problem.scale_errors:
            return 1.0
        if self.problem.misfit and math.isfinite(softened := self.uncertainty.variances.loss):
            return max(softened, self.floor)
        return max(self.rss / max(self.degrees_of_freedom, 1), self.floor)

    def reach(self, index: int) -> float:
        """A large move of one parameter, away from zero: its own size, unless the data barely sees that."""
        value = self.values[index]
        return math.copysign(max(abs(value), math.sqrt(self.variance) / self.scale[index]), value)

    def values_in(self, problem: Problem) -> Array:
        """This point in the terms of `problem`, of which its own may be a recast form."""
        if problem is self.problem:
            return self.values
        params = self.problem.curve.params(self.values)
        return np.array([params[name] for name in problem.names])
