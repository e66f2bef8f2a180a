"""The arrays that `fit_many` is given, checked and sorted into data sets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.errors import InputError
from fitscope.formula import Model, parse_model
from fitscope.library import model_meant_by
from fitscope.many.member import Member
from fitscope.problem import Problem, build_problem
from fitscope.problem.inputs import as_array, by_name

Rows = Array | list[Array]
"""One row for each data set: a list where their lengths differ."""

PER_POINT = ("sigma", "x_sigma", "use")


@dataclass(frozen=True)
class Curves:
    model: Model
    variables: Mapping[str, Rows]
    ys: Rows
    per_point: Mapping[str, Rows]
    """Keywords of `build_problem` that have a value for each point, such as `sigma`."""
    start: Mapping[str, Array]
    """A value for each data set, as in `fixed`."""
    fixed: Mapping[str, Array]
    keywords: Mapping[str, Any]

    def __len__(self) -> int:
        return len(self.ys)

    def part(self, sets: slice) -> Curves:
        def cut(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {name: rows[sets] for name, rows in by_name.items()}

        parts = {name: cut(getattr(self, name)) for name in ("variables", "per_point", "start", "fixed")}
        return replace(self, ys=self.ys[sets], **parts)  # type: ignore[arg-type]

    def member(self, index: int) -> Member:
        def pick(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {name: rows[index] for name, rows in by_name.items()}

        data = (self.model, pick(self.variables), self.ys[index])
        keywords = {**self.keywords, **pick(self.per_point), "fixed": pick(self.fixed)}
        return Member(partial(_build, data, keywords), pick(self.start))


def _build(data: tuple[Any, ...], keywords: Mapping[str, Any], locks: Mapping[str, float]) -> Problem:
    return build_problem(*data, **{**keywords, "fixed": {**keywords["fixed"], **locks}})


def read_curves(
    model: str, x: Any, ys: Any, groups: Any, start: Any, keywords: Mapping[str, Any]
) -> tuple[list[str], Curves]:
    """The data sets' labels, and their data. `keywords` are those of `build_problem`."""
    stated = {name: value for name, value in keywords.items() if value is not None}
    predictors = by_name(x)
    if named := model_meant_by(model, predictors):
        parsed, predictors, stated = named.stated(predictors, stated)
    else:
        parsed = parse_model(model, predictors)
    per_point = {name: stated.pop(name) for name in PER_POINT if name in stated}
    if groups is None:
        labels, ys = _labelled(ys)
        spread = partial(_for_each_curve, ys)
    else:
        labels, rows = _grouped(groups)
        spread = partial(_for_each_group, rows)
        ys = spread("y", ys)
    if not labels:
        raise InputError("There are no data sets to fit.")
    return labels, Curves(
        parsed,
        {name: spread(name, predictors[name]) for name in parsed.variables or list(predictors)[:1]},
        ys,
        {name: spread(name, column) for name, column in per_point.items()},
        _one_each("start", {} if start is None else start, len(labels)),
        _one_each("fixed", stated.pop("fixed", {}), len(labels)),
        stated,
    )


def _labelled(ys: Any) -> tuple[list[str], Rows]:
    rows = _as_rows("ys", list(ys.values()) if isinstance(ys, Mapping) else ys)
    if isinstance(rows, np.ndarray) and rows.ndim != 2 and rows.size:
        raise InputError(f"ys must have one row for each curve, but has shape {rows.shape}.")
    return list(map(str, ys if isinstance(ys, Mapping) else range(len(rows)))), rows


def _as_rows(name: str, data: Any) -> Rows:
    is_nested = isinstance(data, list | tuple) and all(hasattr(row, "__len__") for row in data)
    if not is_nested:
        return as_array(name, data)
    rows = [as_array(name, row) for row in data]
    return rows if len({row.shape for row in rows}) > 1 else np.array(rows)


def _for_each_curve(ys: Rows, name: str, data: Any) -> Rows:
    rows = _as_rows(name, data)
    if isinstance(rows, list) or rows.ndim > 1:
        if len(rows) != len(ys) and len(rows) != 1:
            raise InputError(f"{name} has {len(rows):,} rows, but there are {len(ys):,} curves.")
        if isinstance(rows, list) or isinstance(ys, list):
            return list(rows) * (len(ys) // len(rows))
    if isinstance(ys, list):
        return [np.asarray(rows)] * len(ys)
    try:
        return np.broadcast_to(rows, ys.shape)
    except ValueError:
        advice = " Transpose ys: each row is a curve." * (np.shape(rows) == ys.shape[:1])
        raise InputError(f"{name} has shape {np.shape(rows)}, but ys has {ys.shape}.{advice}") from None


def group_rows(keys: Any) -> list[Indices]:
    """The rows of each distinct key, in the order in which the keys first appear."""
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    rows = np.split(np.argsort(inverse, kind="stable"), np.cumsum(counts)[:-1])
    return [rows[i] for i in np.argsort(first)]


def _grouped(groups: Any) -> tuple[list[str], list[Indices]]:
    keys = np.asarray(groups)
    if keys.ndim != 1:
        raise InputError("groups must give one label for each point.")
    rows = group_rows(keys.astype(str) if keys.dtype == object else keys)
    return [str(keys[group[0]]) for group in rows], rows


def _for_each_group(rows: list[Indices], name: str, data: Any) -> Rows:
    column, count = as_array(name, data), sum(map(len, rows))
    if column.shape not in ((), (count,)):
        raise InputError(f"{name} has shape {column.shape}, but groups has {count:,} labels.")
    return [np.broadcast_to(column, count)[group] for group in rows]


def _one_each(what: str, given: Any, count: int) -> dict[str, Array]:
    if not isinstance(given, Mapping):
        raise InputError(f'{what} must give values by name, such as {{"a": 1, "k": 0.5}}.')
    values = {name: as_array(f"{what} of {name}", value) for name, value in given.items()}
    for name, value in values.items():
        if value.shape not in ((), (count,)):
            raise InputError(f"{what} of {name} must be one number, or one for each of {count:,} data sets.")
    return {name: np.broadcast_to(value, count) for name, value in values.items()}
