"""The answer to a fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array, Indices
from fitscope.inference.analysis import Analysis
from fitscope.inference.bands import Band, band_at
from fitscope.inference.bootstrap import SAMPLES, Bootstrap, bootstrap
from fitscope.inference.calibration import Reading, read_x, read_y
from fitscope.inference.description import weighting_sentence
from fitscope.inference.estimates import (
    Estimate,
    correlation_of,
    covariance_of,
    derived_estimates,
    errors_of,
    parameter_estimates,
)
from fitscope.inference.profile import Profile, profiles
from fitscope.inference.rounding import with_error
from fitscope.inference.statistics import Statistics, residual_sum, statistics_of
from fitscope.inference.summary import Summary, summarize
from fitscope.inference.uncertainty import LEVEL, Interval, Uncertainty
from fitscope.options import DEFAULT_SEED
from fitscope.problem import Problem
from fitscope.problem.inputs import Predictors, as_variables
from fitscope.progress import Progress, unwatched
from fitscope.step import Step
from fitscope.verdicts.verdict import Judgement, Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    step: Step
    """The step at which the run ended. Everything numerical is derived from it, on demand."""
    method: str
    judgement: Judgement
    better: Result | None = None

    def __repr__(self) -> str:
        values = ", ".join(f"{name} = {with_error(v, self.errors[name])}" for name, v in self.params.items())
        return f"<Result {self.verdict}: {values}; rss {self.rss:.6g}>"

    @property
    def problem(self) -> Problem:
        return self.step.problem

    @property
    def values(self) -> Array:
        """The free parameters, in the order of `problem.names`."""
        return self.step.values

    @cached_property
    def params(self) -> dict[str, float]:
        return self.step.params

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.problem, self.values, self.step.linearization)

    @cached_property
    def errors(self) -> dict[str, float]:
        reported = self.problem.curve.reported
        return dict(zip(reported, errors_of(self, list(reported.values())).tolist(), strict=True))

    @cached_property
    def rss(self) -> float:
        """Of the vertical misses. Where the problem has a misfit, what was minimised is `step.rss`."""
        return residual_sum(self.step)

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def message(self) -> str:
        return self.judgement.message

    @property
    def n_steps(self) -> int:
        return self.step.iteration

    @cached_property
    def statistics(self) -> Statistics:
        return statistics_of(self.step, self.uncertainty)

    @property
    def weighting(self) -> str:
        """Which weighting was used, and whether the errors were rescaled."""
        return weighting_sentence(self.uncertainty.scatter)

    @property
    def standardized_residuals(self) -> Array:
        """Data minus curve for each point used, in the sigma that the weighting gives it."""
        return self.uncertainty.scatter.standardized

    @property
    def discounted(self) -> Indices:
        """The rows of the data, from 0, that a robust loss treats as outliers."""
        return self.uncertainty.scatter.discounted_rows

    @cached_property
    def correlation(self) -> Array:
        """In the order of `params`; NaN for a parameter that is locked or redundant."""
        return correlation_of(self)

    @cached_property
    def covariance(self) -> Array:
        return covariance_of(self)

    def intervals(self, level: float = LEVEL) -> dict[str, Interval]:
        return {e.name: Interval(e.low, e.high) for e in parameter_estimates(self, level)}

    def profile(
        self, names: Iterable[str] | None = None, *, level: float = LEVEL, progress: Progress = unwatched
    ) -> dict[str, Profile]:
        return profiles(self, names, level, progress)

    def bootstrap(
        self,
        samples: int = SAMPLES,
        *,
        level: float = LEVEL,
        seed: int = DEFAULT_SEED,
        progress: Progress = unwatched,
    ) -> Bootstrap:
        return bootstrap(self, samples, level, seed, progress)

    def derive(self, formula: str, *, level: float = LEVEL) -> Estimate:
        """A function of the parameters, such as "half_life = ln(2)/k", with its propagated error."""
        return derived_estimates(self, [formula], level, strict=True)[0]

    def predict(self, x: Predictors) -> Array:
        return np.asarray(self.problem.curve.at(self.values, self._variables(x)))

    def band(self, x: Predictors, *, level: float = LEVEL, prediction: bool = False) -> Band:
        """Where the true curve lies at each x or, with `prediction`, where a new measurement would."""
        return band_at(self, self._variables(x), level, int(prediction))

    def y_at(self, x: ArrayLike, *, level: float = LEVEL, replicates: int = 0) -> list[Reading]:
        return read_y(self, x, level, replicates)

    def x_at(
        self, y: ArrayLike, *, level: float = LEVEL, replicates: int = 1, progress: Progress = unwatched
    ) -> list[Reading]:
        """Each y is the mean of `replicates` new measurements; with 0 it is exact, as for an EC90."""
        return read_x(self, y, level, replicates, progress)

    def summary(self, analysis: Analysis | None = None, progress: Progress = unwatched) -> Summary:
        return summarize(self, analysis or Analysis(), progress)

    def _variables(self, x: Predictors) -> dict[str, Array]:
        return as_variables(x, self.problem.curve.model.variables)
