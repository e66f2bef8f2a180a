"""Fits many curves in batches, with single fits wherever a batch leaves doubt."""

import math
from collections.abc import Sequence
from functools import partial
lazy from concurrent.futures import Executor

import numpy as np

from fitscope.errors import InputError
from fitscope.many import stack
from fitscope.many.curves import Curves
from fitscope.many.member import check_any_fitted, fit_each
from fitscope.many.results import ManyResult
from fitscope.options import Options
from fitscope.problem import Problem
from fitscope.progress import Progress, portion
from fitscope.run import Run
from fitscope.verdicts.verdict import Verdict
from fitscope.workers import each

LONGEST = 4_000
"""Longer curves gain nothing from a batch."""
_CELLS_A_TASK = 250_000


def asks_one_descent(options: Options) -> bool:
    return options == Options("lm", check=False, seed=options.seed)


def template(curves: Curves, options: Options) -> Problem | None:
    """The problem of one curve, to stand for all. None if they cannot be fitted as a batch."""
    parts = (curves.ys, *curves.variables.values(), *curves.per_point.values())
    if not asks_one_descent(options) or any(isinstance(rows, list) for rows in parts):
        return None
    for member in map(curves.member, range(len(curves) if len(curves.ys[0]) <= LONGEST else 0)):
        try:
            problem = member.build({})
            if problem.misfit or not problem.names or not set(problem.names) <= member.start.keys():
                return None
            return Run(problem, member.start, options).problem
        except InputError:
            continue
    return None


def fit_stacked(
    labels: Sequence[str],
    curves: Curves,
    example: Problem,
    options: Options,
    executor: Executor | None,
    progress: Progress,
) -> ManyResult:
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
