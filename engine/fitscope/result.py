"""The answer to a fit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.inference.statistics import Statistics, residual_sum, statistics_of
from fitscope.inference.uncertainty import Uncertainty
from fitscope.problem import Problem
from fitscope.problem.inputs import Predictors, as_variables
from fitscope.step import Step
from fitscope.verdicts.verdict import Judgement, Verdict


@dataclass(frozen=True, eq=False)
class Result:
    step: Step
    """The step at which the run ended. Everything numerical is derived from it, on demand."""
    method: str
    judgement: Judgement
    better: Result | None = None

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
    def statistics(self) -> Statistics:
        return statistics_of(self.step, self.uncertainty)

    @cached_property
    def errors(self) -> dict[str, float]:
        reported = self.problem.curve.reported
        errors = self.uncertainty.of_expressions(list(reported.values()))
        return dict(zip(reported, errors.tolist(), strict=True))

    @property
    def rss(self) -> float:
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

    def predict(self, x: Predictors) -> Array:
        variables, needed = as_variables(x), self.problem.curve.model.variables
        if len(needed) == 1 and list(variables) == ["x"]:
            variables = {needed[0]: variables["x"]}
        if missing := [name for name in needed if name not in variables]:
            raise InputError(f"The model needs a value of {missing[0]}: pass the predictors by name.")
        return np.asarray(self.problem.curve.at(self.values, {n: variables[n] for n in needed} or variables))
