"""One data set among many, and its fit by itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
lazy from concurrent.futures import Executor

import numpy as np

from fitscope.errors import InputError
from fitscope.many.results import Row
from fitscope.options import Options
from fitscope.problem import Problem
from fitscope.problem.robust import prepared
from fitscope.progress import Progress
from fitscope.run import Run
from fitscope.workers import each

SETBACKS = (InputError, ArithmeticError, np.linalg.LinAlgError)
"""What one bad data set can raise. It is reported in that set's row, and the rest go on."""


@dataclass(frozen=True)
class Member:
    build: Callable[[Mapping[str, float]], Problem]
    """Builds its problem with these further parameters locked, or raises `InputError`."""
    start: Mapping[str, float]


def fit_each(
    members: Sequence[Member], options: Options, executor: Executor | None, progress: Progress
) -> list[Row]:
    return each(partial(_fit_one, options), members, executor, progress)


def _fit_one(options: Options, member: Member, progress: Progress) -> Row:
    try:
        return Row.of(Run(prepared(member.build({}), progress), member.start, options).finish(progress))
    except SETBACKS as error:
        return Row(str(error))


def check_any_fitted(rows: Sequence[Row]) -> None:
    """A complaint that every data set makes is about the model or a setting, not about the data."""
    if all(row.verdict is None and row.message == rows[0].message for row in rows):
        raise InputError(rows[0].message)
