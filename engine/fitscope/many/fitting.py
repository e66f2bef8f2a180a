"""Fits a list of data sets, separately or together, and gathers the answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
lazy from concurrent.futures import Executor

import numpy as np

from fitscope.errors import InputError
from fitscope.formula import Model
from fitscope.many.conclusion import conclude
from fitscope.many.coupled import joined
from fitscope.many.member import SETBACKS, Member, check_any_fitted, fit_each
from fitscope.many.results import ManyResult, Row
from fitscope.many.together import GlobalFit, Linked, Solution
from fitscope.options import AUTO, Options
from fitscope.problem import Problem, build_problem
from fitscope.problem.inputs import check_names
from fitscope.progress import Progress
from fitscope.run import checked_start
from fitscope.search import best_values


@dataclass(frozen=True)
class Request:
    """What is asked of every data set."""

    model: Model
    constraints: Mapping[str, Any]
    """Keywords of `build_problem`, of which `fixed`, `tied` and `bounds` are read."""
    shared: tuple[str, ...]
    options: Options
    executor: Executor | None = None


def fit_members(
    labels: Sequence[str], members: Sequence[Member], request: Request, progress: Progress
) -> ManyResult:
    layout = _layout(request)
    check_names("shared", request.shared, request.model.parameters)
    if tied := [name for name in request.shared if name not in (*layout.names, *layout.curve.held)]:
        raise InputError(f"{tied[0]} is tied, so it cannot be shared. Share what it is tied to.")
    if any(name in request.shared for name in layout.names):
        return _fit_together(labels, members, request, layout, progress)
    rows = fit_each(members, request.options, request.executor, progress)
    check_any_fitted(rows)
    return ManyResult.of_rows(labels, request.model.parameters, rows)


def _layout(request: Request) -> Problem:
    """A problem on stand-in data, which checks the constraints once and lists the free parameters."""
    model, given = request.model, request.constraints
    ones = np.ones(len(model.parameters))
    constraints = {key: given[key] for key in ("fixed", "tied", "bounds") if key in given}
    return build_problem(model, dict.fromkeys(model.variables or "x", ones), ones, **constraints)


@np.errstate(all="ignore")
def _fit_together(
    labels: Sequence[str], members: Sequence[Member], request: Request, layout: Problem, progress: Progress
) -> ManyResult:
    options = request.options
    if options.method not in (AUTO, "lm"):
        raise InputError(f"Shared parameters are fitted by the methods auto and lm, not by {options.method}.")
    places = [i for i, name in enumerate(layout.names) if name in request.shared]
    shared, lower, upper = tuple(layout.names[i] for i in places), layout.lower[places], layout.upper[places]
    locks = dict(zip(shared, np.clip(1.0, lower, upper).tolist(), strict=True))
    rows: dict[int, Row] = {}
    sets: dict[int, Linked] = {}
    for i, member in enumerate(members):
        progress(0.0)
        try:
            problem = joined(_own_problem(member, locks), shared, lower, upper)
            sets[i] = Linked(problem, checked_start(problem, member.start))
        except SETBACKS as error:
            rows[i] = Row(str(error))
    solution = _solve(sets, rows, len(shared), request, progress)
    fitted, overall = conclude(solution, options.check, progress)
    rows |= dict(zip(sets, fitted, strict=True))
    results = ManyResult.of_rows(labels, request.model.parameters, [rows[i] for i in range(len(members))])
    return replace(results, shared=shared, overall=overall)


def _own_problem(member: Member, locks: Mapping[str, float]) -> Problem:
    try:
        return member.build({}).holding(locks)
    except InputError:
        # A set that is too short to determine the shared parameters alone still has its say.
        return member.build(locks)


def _solve(
    sets: dict[int, Linked], failed: dict[int, Row], count: int, request: Request, progress: Progress
) -> Solution:
    """A set for which the model is nowhere defined moves from `sets` to `failed`, and the rest go on."""
    while sets:
        try:
            return GlobalFit(list(sets.values()), count, request.options, request.executor).solve(progress)
        except InputError:
            before = len(sets)
            for i, linked in list(sets.items()):
                try:
                    best_values(*linked, request.options.seed, progress)
                except SETBACKS as error:
                    failed[i] = Row(str(error))
                    del sets[i]
            if len(sets) == before:
                raise
    raise InputError(failed[0].message)
