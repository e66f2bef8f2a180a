"""`fit_many`: the Python API for many data sets."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.many import stack
from fitscope.many.bar import terminal_bar
from fitscope.many.curves import Curves, read_curves
from fitscope.many.fitting import Request, fit_members
from fitscope.many.member import check_any_fitted, fit_each
from fitscope.many.results import ManyResult
from fitscope.many.workers import each
from fitscope.options import Options
from fitscope.problem import Problem, build_problem
from fitscope.problem.inputs import Predictors
from fitscope.progress import Progress, portion
from fitscope.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CELLS_A_TASK = 250_000


def fit_many(
    model: str,
    x: Predictors,
    ys: ArrayLike | Sequence[ArrayLike] | Mapping[Any, ArrayLike],
    *,
    start: Mapping[str, ArrayLike] | None = None,
    shared: Iterable[str] = (),
    groups: ArrayLike | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> ManyResult:
    """Fits the formula `model` to each row of `ys`, and takes the keywords of `fit`.

    `ys` may also be a list of curves of any lengths, a mapping from label to curve, or one long column that
    `groups` labels point by point. `x` and `sigma` serve all curves, or have a row for each; a value in
    `start` or `fixed` likewise. The parameters in `shared` take one value for all curves: a global fit.

    Long work goes to all cores, or to `executor`. Without `progress`, a terminal shows a bar.
    """
    stated, chosen = (
        {name: keywords.pop(name) for name in signature(taker).parameters if name in keywords}
        for taker in (build_problem, Options)
    )
    options = Options(settings=keywords, **chosen)
    labels, curves = read_curves(model, x, ys, groups, start, stated)
    shared = (shared,) if isinstance(shared, str) else tuple(shared)
    with terminal_bar("Fitting") if progress is None else nullcontext(progress) as watch:
        if not shared and (example := stack.template(curves, options)):
            return _fit_stacked(labels, curves, example, options, executor, watch)
        members = [curves.member(i) for i in range(len(curves))]
        constraints = {**curves.keywords, "fixed": {name: v[0] for name, v in curves.fixed.items()}}
        return fit_members(
            labels, members, Request(curves.model, constraints, shared, options, executor), watch
        )


def _fit_stacked(
    labels: list[str],
    curves: Curves,
    example: Problem,
    options: Options,
    executor: Executor | None,
    progress: Progress,
) -> ManyResult:
    """Fits the curves in batches, and then singly those for which the batch left any doubt."""
    size = math.ceil(_CELLS_A_TASK / len(curves.ys[0]))
    parts = [curves.part(slice(first, first + size)) for first in range(0, len(curves), size)]
    answers = each(partial(stack.fit_stack, example), parts, executor, portion(progress, 0, 0.7))
    clean, values, errors, rss, counts = map(np.concatenate, zip(*answers, strict=True))
    verdicts: list[Verdict | None] = [Verdict.CONVERGED] * len(curves)
    messages, names = stack.messages_of(example, rss, counts), curves.model.parameters
    doubtful = np.flatnonzero(~clean).tolist()
    rows = fit_each([curves.member(i) for i in doubtful], options, executor, portion(progress, 0.7, 1))
    if not clean.any():
        check_any_fitted(rows)
    for i, row in zip(doubtful, rows, strict=True):
        values[i], errors[i] = row.numbers(names)
        rss[i], counts[i], verdicts[i], messages[i] = row.rss, row.n_points, row.verdict, row.message
    return ManyResult(tuple(labels), names, values, errors, rss, counts, tuple(verdicts), tuple(messages))
