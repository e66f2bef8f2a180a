"""Builds a Problem from a formula, data and constraints. The API, command and window all come here."""

import math
from collections.abc import Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array, Indices, Mask
from fitscope.errors import InputError
from fitscope.formula import Model, parse, parse_model, substitute, symbol
from fitscope.problem.algebra import sum_of_squares
from fitscope.problem.curve import Curve
from fitscope.problem.inputs import (
    Predictors,
    as_array,
    as_mask,
    as_number,
    as_variables,
    by_name,
    check_names,
)
from fitscope.problem.misfits import with_loss, with_weights, with_x_errors
from fitscope.problem.problem import Problem
from fitscope.problem.weighting import Loss, Weights, as_choice
from fitscope.words import counted, name_rows

Bounds = Mapping[str, tuple[float | None, float | None]]

_LARGEST = 1e150
"""Beyond this, or below its reciprocal, a sum of squares leaves the range of a float."""
_LARGEST_WEIGHTED = 1e250
"""A sigma can bring y within `_LARGEST`, but the parameters and their steps are still of y's own size."""


@np.errstate(all="ignore")
def build_problem(
    model: str | Model,
    x: Predictors,
    y: ArrayLike,
    *,
    sigma: ArrayLike | None = None,
    bounds: Bounds | None = None,
    fixed: Mapping[str, float] | None = None,
    tied: Mapping[str, str] | None = None,
    scale_errors: bool = False,
    weights: str = Weights.AUTO,
    x_sigma: ArrayLike | None = None,
    loss: str = Loss.SQUARED,
    loss_scale: float | None = None,
    use: ArrayLike | None = None,
) -> Problem:
    """Rows outside `use`, and rows with an empty (NaN) cell, are left out."""
    if not isinstance(model, Model):
        model = parse_model(model, by_name(x))
    locks, ties = _named("fixed", fixed, '{"c": 0}'), _named("tied", tied, '{"s2": "s1"}')
    curve = build_curve(model, locks, ties) if locks or ties else _free_curve(model)
    variables = as_variables(x, model.variables)
    columns = {**variables, " y": as_array("y", y)}
    for name, given in (("sigma", sigma), ("x_sigma", x_sigma)):
        if given is not None:
            deviations = as_array(name, given)
            columns[f" {name}"] = deviations if deviations.ndim else np.full(columns[" y"].shape, deviations)
    kept, rows = _usable_rows(columns, None if use is None else as_mask("use", use))
    lower, upper = _box(curve, _named("bounds", bounds, '{"k": (0, 10)}'))
    predictors = {name: kept[name] for name in variables}
    weights = as_choice("weights", Weights, weights)
    is_rescaled = bool(scale_errors) or (sigma is None and weights is not Weights.POISSON)
    problem = Problem(curve, predictors, kept[" y"], kept.get(" sigma"), lower, upper, rows, is_rescaled)
    _check_counts(problem)
    problem = with_weights(problem, weights)
    if x_sigma is not None:
        problem = with_x_errors(problem, columns[" x_sigma"])
    _check_size(problem)
    return with_loss(problem, as_choice("loss", Loss, loss), loss_scale)


def build_curve(model: Model, fixed: Mapping[str, float], tied: Mapping[str, str]) -> Curve:
    check_names("fixed", fixed, model.parameters)
    check_names("A tie", tied, model.parameters)
    ties = {name: parse(str(text), ()).expression for name, text in tied.items()}
    reported = {name: symbol(name) for name in model.parameters}
    expression = model.expression
    if ties:
        for name, tie in ties.items():
            check_names(f"The tie of {name}", sorted(tie.names), model.parameters)
            if name in fixed:
                raise InputError(f"{name} is both locked and tied. Choose one.")
        try:
            order = list(TopologicalSorter({name: tie.names for name, tie in ties.items()}).static_order())
        except CycleError as cycle:
            raise InputError(f"These ties go round in a circle: {' → '.join(cycle.args[1])}.") from None
        for name in filter(ties.__contains__, order):
            reported[name] = substitute(ties[name], {symbol(k): v for k, v in reported.items()})
        expression = substitute(expression, {symbol(name): reported[name] for name in ties})
    held = {name: np.float64(as_number(f"The fixed {name}", value)) for name, value in fixed.items()}
    names = tuple(name for name in model.parameters if name not in held and name not in ties)
    return Curve(model, expression, names, held, reported)


@lru_cache(maxsize=256)
def _free_curve(model: Model) -> Curve:
    return build_curve(model, {}, {})


def _named(what: str, given: Mapping[str, Any] | None, example: str) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"{what} must go by the parameters' names, such as {example}.")
    return given or {}


def _box(curve: Curve, bounds: Bounds) -> tuple[Array, Array]:
    check_names("bounds", bounds, curve.model.parameters)
    lower, upper = np.array([-math.inf] * len(curve.names)), np.array([math.inf] * len(curve.names))
    for name, pair in bounds.items():
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(f"The bounds of {name} must be a pair: (low, high).")
        low, high = (
            default if end is None else as_number(f"A bound of {name}", end, finite=False)
            for end, default in zip(pair, (-math.inf, math.inf), strict=True)
        )
        if low >= high:
            advice = "To hold it at one value, lock it." if low == high else "Swap them."
            raise InputError(f"The lower bound of {name}, {low:g}, is not below its upper bound. {advice}")
        if name in curve.names:
            lower[curve.names.index(name)], upper[curve.names.index(name)] = low, high
        elif name not in curve.held:
            raise InputError(f"{name} is tied, so it cannot have bounds. Bound what it is tied to.")
        elif not low <= curve.held[name] <= high:
            raise InputError(f"{name} is locked at {curve.held[name]:g}, outside its bounds.")
    return lower, upper


def _usable_rows(columns: dict[str, Array], use: Mask | None) -> tuple[dict[str, Array], Indices | None]:
    length = columns[" y"].size
    for name, column in (columns if use is None else {**columns, " use": use}).items():
        if column.ndim != 1:
            advice = 'Give several predictors by name: {"x1": ..., "x2": ...}.' * (name == "x")
            raise InputError(f"{name.strip()} must be one column, but has shape {column.shape}. {advice}")
        if len(column) != length:
            raise InputError(f"{name.strip()} has {len(column):,} values, but y has {length:,}.")
    keep = use
    for name, column in columns.items():
        # The sum of squares is the quickest way to see that all is finite.
        if not math.isfinite(sum_of_squares(column)) and not (finite := np.isfinite(column)).all():
            infinite = np.isinf(column) if use is None else np.isinf(column) & use
            if infinite.any():
                where = name_rows(np.flatnonzero(infinite))
                raise InputError(f"{name.strip()} is infinite in {where}. Correct it or leave it out.")
            keep = finite if keep is None else keep & finite
    if keep is None or keep.all():
        return {name: _own(column) for name, column in columns.items()}, None
    return {name: column[keep] for name, column in columns.items()}, np.flatnonzero(keep)


def _own(column: Array) -> Array:
    """A result reads its data later, when a loop may have refilled the caller's array."""
    return column.copy() if column.flags.writeable else np.ascontiguousarray(column)


def _check_counts(problem: Problem) -> None:
    points, free = problem.n_points, len(problem.names)
    if not points:
        raise InputError("There are no points to fit: every row is empty or excluded.")
    if points < free:
        count = counted(points, "point")
        raise InputError(f"{count} cannot determine {free} parameters. Add points, or lock some parameters.")


def _check_size(problem: Problem) -> None:
    size = problem.data_norm
    if size > _LARGEST or (size < 1 / _LARGEST and problem.y.any()):
        extreme = "large" if size > 1 else "small"
        what, cure = (
            ("y", "Express it in another unit") if problem.sigma is None else ("y/sigma", "Check sigma")
        )
        raise InputError(f"{what} is too {extreme} to square (beyond 1e±150). {cure}.")
    if problem.sigma is not None and not 1 / _LARGEST_WEIGHTED < problem.sigma.min() < _LARGEST_WEIGHTED:
        raise InputError(
            "y and its sigma are beyond 1e±250, near a float's limit. Express them in another unit."
        )
