"""Parameters, and quantities derived from them, with standard errors and intervals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import Node, evaluate, parse, substitute, symbol
from fitscope.inference.rounding import rounded, with_error
lazy from fitscope.result import Result

ON_A_BOUND = "on a bound"


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float
    error: float
    low: float
    high: float
    note: str = ""
    """One of locked, tied, on a bound and undetermined; or why a derived quantity has no value."""

    @property
    def text(self) -> str:
        return with_error(self.value, self.error)

    @property
    def interval_text(self) -> str:
        ends = rounded(self.low, self.error), rounded(self.high, self.error)
        return " to ".join(ends) if 0 < self.error < math.inf else ""


def errors_of(result: Result, expressions: Sequence[Node]) -> Array:
    """For expressions in the problem's free and locked parameters.

    One undetermined parameter leaves an expression undetermined. Several may cancel, as in the product of
    two redundant factors, and there the linear test decides.
    """
    errors = result.uncertainty.of_expressions(expressions)
    if loose := frozenset(result.judgement.undetermined):
        errors[[len(node.names & loose) == 1 for node in expressions]] = np.inf
    return errors


def correlation_of(result: Result) -> Array:
    reported = list(result.problem.curve.reported.values())
    errors = result.uncertainty.of_expressions(reported)
    known, matrix = (errors > 0) & (errors < math.inf), result.uncertainty.correlation(reported)
    np.fill_diagonal(matrix, 1.0)
    return np.where(known & known[:, None], matrix, np.nan)


@np.errstate(all="ignore")
def covariance_of(result: Result) -> Array:
    errors = np.array(list(result.errors.values()))
    matrix = np.where(
        (errors == 0) | (errors[:, None] == 0), 0.0, result.correlation * errors * errors[:, None]
    )
    np.fill_diagonal(matrix, errors * errors)
    return matrix


def parameter_estimates(result: Result, level: float) -> list[Estimate]:
    """A t-based interval for each parameter, cut at its bounds."""
    problem, multiplier = result.problem, result.uncertainty.multiplier(level)
    bounds = dict(
        zip(problem.names, zip(problem.lower.tolist(), problem.upper.tolist(), strict=True), strict=True)
    )
    estimates = []
    for name, value in result.params.items():
        error, (lowest, highest) = result.errors[name], bounds.get(name, (-math.inf, math.inf))
        low, high = _around(value, error, multiplier)
        notes = {
            "locked": name in problem.curve.held,
            "undetermined": math.isinf(error),
            "tied": not is_free(result, name),
            ON_A_BOUND: value in (lowest, highest),
        }
        note = next((text for text, applies in notes.items() if applies), "")
        estimates.append(Estimate(name, value, error, max(low, lowest), min(high, highest), note))
    return estimates


def is_free(result: Result, name: str) -> bool:
    """Neither locked nor tied. A recast problem knows a free parameter by its name with a remark after it."""
    return any(own == name or own.startswith(f"{name} (") for own in result.problem.names)


def derived_estimates(result: Result, texts: Iterable[str], level: float, *, strict: bool) -> list[Estimate]:
    """Unless `strict`, a text that cannot be used gives NaN, with the reason as its note."""
    known, estimates = dict(result.problem.curve.reported), []
    for text in texts:
        name, formula = _split(text)
        try:
            known[name] = _expression(name, formula, known)
            estimates.append(_estimate(result, name, known[name], level))
        except InputError as error:
            if strict:
                raise
            estimates.append(Estimate(name, math.nan, math.nan, math.nan, math.nan, str(error)))
    return estimates


def _split(text: str) -> tuple[str, str]:
    if not isinstance(text, str):
        raise InputError('A derived quantity must be text, such as "half_life = ln(2)/k".')
    name, equals, formula = (part.strip() for part in text.partition("="))
    is_named = equals and name and not formula.startswith("=") and name[-1] not in "<>!"
    return (name, formula) if is_named else (text.strip(), text)


def _expression(name: str, formula: str, known: dict[str, Node]) -> Node:
    if name in known and name != formula.strip():
        raise InputError(f"The name {name} is taken. Give the derived quantity another.")
    expression = parse(formula, ()).expression
    if unknown := sorted(expression.names - known.keys()):
        raise InputError(f"There is no parameter {unknown[0]}. Use {', '.join(known)}.")
    return substitute(expression, {symbol(other): node for other, node in known.items()})


def _estimate(result: Result, name: str, expression: Node, level: float) -> Estimate:
    curve = result.problem.curve
    value = float(evaluate([expression], curve.known(result.values))[0])
    if not math.isfinite(value):
        return Estimate(
            name, value, math.inf, -math.inf, math.inf, "It has no finite value at the fitted parameters."
        )
    error = float(errors_of(result, [expression])[0])
    low, high = _around(value, error, result.uncertainty.multiplier(level))
    return Estimate(name, value, error, low, high, "undetermined" if math.isinf(error) else "")


def _around(value: float, error: float, multiplier: float) -> tuple[float, float]:
    reach = error * multiplier if error else 0.0
    return value - reach, value + reach
