"""One model of the library, and its form as a TOML table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import Model, evaluate, parse_model
from fitscope.problem import Problem, build_problem
from fitscope.problem.inputs import Predictors, as_number, by_name
from fitscope.project.setup import Parameter, Setup

OWN_FAMILY = "My models"


@dataclass(frozen=True)
class LibraryModel:
    name: str
    family: str
    formula: str
    meanings: Mapping[str, str]
    """What each parameter means, in the formula's order."""
    example: Mapping[str, float]
    """Values that show the model's shape over `x_range`. They are never used as a start."""
    x_range: tuple[float, float]
    words: str = ""
    aliases: tuple[str, ...] = ()
    any_degree: bool = False
    """Whether it stands for the polynomials of every degree."""
    click: Mapping[str, str] = field(default_factory=dict)
    """For a shape that a click can add: each start, as a formula in centre, height and fwhm."""
    columns: tuple[str, ...] = ()
    """The predictors that it needs besides x."""
    constraints: Mapping[str, Parameter] = field(default_factory=dict)

    @classmethod
    def from_table(cls, name: str, table: Mapping[str, Any]) -> Self:
        """Raises InputError, or the KeyError, TypeError or ValueError of a malformed table."""
        columns = tuple(map(str, table.get("columns", ())))
        names = parse_model(table["formula"], ("x", *columns)).parameters
        low, high = (as_number("x_range", end) for end in table["x_range"])
        return cls(
            name,
            str(table["family"]),
            table["formula"],
            {n: str(table["parameters"][n][1]) for n in names},
            {n: as_number(f"The example of {n}", table["parameters"][n][0]) for n in names},
            (low, high),
            str(table.get("words", "")),
            tuple(map(str, table.get("aliases", ()))),
            bool(table.get("any_degree")),
            dict(table.get("click", {})),
            columns,
            {n: _constraint(**given) for n, given in dict(table.get("constraints", {})).items()},
        )

    @property
    def is_own(self) -> bool:
        return self.family == OWN_FAMILY

    @property
    def peak_term(self) -> str:
        """The formula of a shape that a click can add, without its baseline."""
        return self.formula.rpartition(" + ")[0]

    def example_curve(self, n_points: int = 120) -> tuple[Array, Array]:
        x = np.linspace(*self.x_range, n_points)
        variables = dict.fromkeys(("x", *self.columns), x)
        (y,) = evaluate([parse_model(self.formula, variables).expression], {**self.example, **variables})
        return x, y + np.zeros_like(x)

    def applied_to(self, setup: Setup) -> Setup:
        """`setup` with this model. No old lock carries over, and no column can capture a parameter."""
        if missing := [name for name in self.columns if name not in setup.dataset.variables]:
            raise InputError(f"{self.name} needs a column called {missing[0]}, which the data lacks.")
        return replace(
            setup, formula=self.formula, parameters=self.constraints, not_columns=frozenset(self.meanings)
        )

    def problem(self, x: Predictors, y: ArrayLike, **keywords: Any) -> Problem:
        """`build_problem` for this model."""
        model, variables, keywords = self.stated(by_name(x), keywords)
        return build_problem(model, variables, y, **keywords)

    def stated(
        self, variables: dict[str, Any], keywords: dict[str, Any]
    ) -> tuple[Model, dict[str, Any], dict[str, Any]]:
        """The formula, its predictors and its constraints. A lone predictor is x, whatever it is called."""
        if len(variables) == 1 and not self.columns:
            variables = {"x": next(iter(variables.values()))}
        model = parse_model(self.formula, ("x", *self.columns))
        if missing := [name for name in model.variables if name not in variables]:
            raise InputError(f"{self.name} needs a predictor called {missing[0]}.")
        own = Setup(formula=self.formula, parameters=self.constraints).constraints()
        given: dict[str, Any] = {kind: {} if keywords.get(kind) is None else keywords[kind] for kind in own}
        if all(isinstance(names, Mapping) for names in given.values()):
            overruled = set().union(*given.values())
            given = {k: {n: v for n, v in own[k].items() if n not in overruled} | dict(given[k]) for k in own}
        return model, variables, keywords | given


def _constraint(
    start: object = None, locked: bool = False, lower: object = "-inf", upper: object = "inf", tie: str = ""
) -> Parameter:
    low, high = (as_number("A bound", end, finite=False) for end in (lower, upper))
    value = as_number("A locked value", start) if locked else None
    return Parameter(value, bool(locked), low, high, str(tie))


def names_of_x(setup: Setup) -> list[str]:
    """The variables of the setup's formula that stand for the x column."""
    data = setup.dataset
    return [name for name in setup.model().variables if data.variables[name] is data.x_values]
