"""Runs a fit and keeps all that a project or an export needs: its setup and its steps."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.data import Column, Dataset, Table
from fitscope.data.table import unique_names
from fitscope.errors import InputError
from fitscope.formula import to_text
from fitscope.history import History
from fitscope.problem import Problem
from fitscope.problem.inputs import Predictors, as_array, by_name
from fitscope.problem.weighting import Loss, Weighting, Weights, as_choice
from fitscope.progress import Progress, portion, unwatched
from fitscope.project.document import Document, Fit
from fitscope.project.setup import Parameter, Setup
lazy from fitscope.api import steps


def record(setup: Setup, progress: Progress = unwatched) -> Fit:
    run = setup.run(portion(progress, 0, 0))
    history = History(next(run))
    for step in run:
        history.add(step)
        progress(0.0)
    return Fit(setup, run.result(progress), history.trace().steps)


def record_fit(model: str, x: Predictors, y: ArrayLike, **keywords: Any) -> Fit:
    """Fits as `fit` does, and keeps the data, settings and steps beside the `result`, to save or export."""
    run = steps(model, x, y, **keywords)  # which refuses bad input in the usual words
    parsed = run.problem.curve.model
    stated = {field.name: keywords[field.name] for field in fields(Weighting) if field.name in keywords}
    stated["weights"] = as_choice("weights", Weights, stated.get("weights", Weights.AUTO))
    stated["loss"] = as_choice("loss", Loss, stated.get("loss", Loss.SQUARED))
    given = by_name(x)
    used = {name: given.get(name, next(iter(given.values()))) for name in run.problem.variables}
    dataset = _dataset(used, as_array("y", y), keywords)
    not_columns = frozenset(parsed.parameters).intersection(dataset.variables)
    parameters = _parameters(run.problem, keywords.get("start") or {})
    return record(Setup(dataset, parsed.text, parameters, not_columns, run.options, Weighting(**stated)))


def _parameters(problem: Problem, start: Mapping[str, float]) -> dict[str, Parameter]:
    """Read from the problem, since a library model brings bounds and ties of its own."""
    curve = problem.curve
    parameters = {name: Parameter(tie=to_text(node)) for name, node in curve.reported.items()}
    for name, lower, upper in zip(curve.names, problem.lower.tolist(), problem.upper.tolist(), strict=True):
        parameters[name] = Parameter(float(start[name]) if name in start else None, False, lower, upper)
    return parameters | {name: Parameter(float(value), locked=True) for name, value in curve.held.items()}


def _dataset(variables: dict[str, Any], y: Any, keywords: dict[str, Any]) -> Dataset:
    roles = {"y": y} | {
        role: keywords[role] for role in ("sigma", "x_sigma") if keywords.get(role) is not None
    }
    names = unique_names([*variables, *roles])
    values = (
        np.broadcast_to(as_array("data", v), y.shape).copy() for v in [*variables.values(), *roles.values()]
    )
    excluded = np.zeros(len(y), bool) if keywords.get("use") is None else ~np.asarray(keywords["use"], bool)
    named = dict(zip(roles, names[len(variables) :], strict=True))
    table = Table(tuple(map(Column, names, values)))
    return Dataset(table, "x" if "x" in variables else names[0], excluded=excluded, **named)


def as_document(work: Document | Fit) -> Document:
    if isinstance(work, Fit):
        return Document(work.setup, fits=(work,))
    if not isinstance(work, Document):
        raise InputError("This takes a Document or a Fit. For a Fit, call record_fit in place of fit.")
    return work
