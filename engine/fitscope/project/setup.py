"""Everything that decides a fit: the data, the formula, its parameters and the method."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fitscope.data import Dataset
from fitscope.errors import InputError
from fitscope.formula import Model, parse, parse_model
from fitscope.options import AUTO, Options
from fitscope.problem import Problem, build_problem
from fitscope.problem.robust import prepared
from fitscope.problem.weighting import Weighting
from fitscope.progress import Progress, unwatched
lazy from fitscope.run import Run


@dataclass(frozen=True)
class Parameter:
    start: float | None = None
    """None means found automatically. A locked parameter is held at its start."""
    locked: bool = False
    lower: float = -math.inf
    upper: float = math.inf
    tie: str = ""
    """A formula in the other parameters that this one equals."""


@dataclass(frozen=True)
class Setup:
    dataset: Dataset = field(default_factory=Dataset.empty)
    formula: str = ""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    """By name. It may hold names that the formula has lost, so that retyping one brings its settings back."""
    not_columns: frozenset[str] = frozenset()
    """Names that are parameters although a column is called the same."""
    options: Options = field(default_factory=Options)
    weighting: Weighting = field(default_factory=Weighting)

    def model(self) -> Model:
        """A formula that says x has no use for the x column's own name, so there that is a parameter."""
        columns = self.dataset.variables
        names = [name for name in columns if name not in self.not_columns]
        if "x" in parse(self.formula, names).variables:
            names = [name for name in names if name == "x" or columns[name] is not columns["x"]]
        return parse_model(self.formula, names)

    def parameter(self, name: str) -> Parameter:
        return self.parameters.get(name, Parameter())

    def with_parameter(self, name: str, **changes: Any) -> Self:
        return replace(self, parameters={**self.parameters, name: replace(self.parameter(name), **changes)})

    def starting_at(self, values: Mapping[str, float | None]) -> Self:
        """With these starts, each moved inside its bounds. Locked parameters keep their values."""
        parameters = dict(self.parameters)
        for name, value in values.items():
            old = self.parameter(name)
            if not old.locked:
                start = None if value is None else min(max(value, old.lower), old.upper)
                parameters[name] = replace(old, start=start)
        return replace(self, parameters=parameters)

    def start(self) -> dict[str, float]:
        return {name: p.start for name, p in self._in_use().items() if p.start is not None}

    def constraints(self) -> dict[str, Any]:
        """The `fixed`, `tied` and `bounds` keywords of `fit`."""
        untied = {name: p for name, p in self._in_use().items() if not p.tie}
        return {
            "fixed": {name: p.start for name, p in untied.items() if p.locked},
            "tied": {name: p.tie for name, p in self._in_use().items() if p.tie},
            "bounds": {
                name: (p.lower, p.upper)
                for name, p in untied.items()
                if (p.lower, p.upper) != (-math.inf, math.inf)
            },
        }

    def problem(self) -> Problem:
        data, model = self.dataset, self.model()
        if data.y_values is None:
            raise InputError("There is no y column to fit. Open a file, or choose one.")
        use = data.usable(model.variables)
        return build_problem(
            model,
            data.variables,
            data.y_values,
            use=use,
            **self.weighting.keywords(data),
            **self.constraints(),
        )

    def run(self, progress: Progress = unwatched) -> Run:
        problem = self.problem()
        if self.weighting.loss_scale is None or self.options.method == AUTO:
            prepared(problem, progress)
        return Run(problem, self.start(), self.options, progress)

    def asks_the_same_as(self, other: Setup) -> bool:
        """Whether a result of one still answers the other. Starting values play no part in that."""
        if replace(self, parameters={}) != replace(other, parameters={}):
            return False
        return self.constraints() == other.constraints()

    def _in_use(self) -> dict[str, Parameter]:
        return {name: self.parameter(name) for name in self.model().parameters}
