"""The last steps, on all of the data and to full precision."""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Point, Points
from fitscope.problem import Linearization, Problem, Projected

_BRISK_STEPS = 12
_MOST_STEPS = 300


def polish(problem: Problem, values: Array) -> Iterator[Point]:
    """Yields the start, then each step from it.

    Plain steps come first and last: they are the cheapest, and variable projection alone loses a digit. But
    where they crawl along a curved valley, projection strides.
    """
    here = problem.linearize(values)
    yield Point(values, here.rss, here)
    brisk = levenberg_marquardt(problem, values, {}, here)
    values, is_done = yield from _at_most(_BRISK_STEPS, brisk, values)
    if is_done:
        return
    if problem.linear.any() and not problem.linear.all():
        projected, rss = Projected(problem), problem.rss(values)
        for point in islice(levenberg_marquardt(projected, values[projected.kept], {}), _MOST_STEPS):
            if point.rss is not None and point.rss < rss:
                values = projected.expand(point.values)
                yield Point(values, point.rss)
    yield from _at_most(_MOST_STEPS, levenberg_marquardt(problem, values, {}), values)


def refined(problem: Problem, values: Array, local: Linearization) -> Array:
    """A linear problem's solution after one step on a gradient in extended precision, where there is any."""
    rows = problem.system(np.zeros(len(values)))[0].astype(np.longdouble)
    gradient = (rows[:-1] @ (values @ rows[:-1] + rows[-1])).astype(np.float64)
    scale = np.where(local.norms > 0, local.norms, 1.0)
    singular, directions, _ = local.spectrum(scale, condition=1e2)
    seen = singular > 1e-7 * singular[0]
    return np.asarray(
        values - directions[seen] @ (gradient / scale) / singular[seen] ** 2 @ directions[seen] / scale
    )


def _at_most(limit: int, points: Points, values: Array) -> Generator[Point, None, tuple[Array, bool]]:
    """Also returns where the steps ended, and whether they ended by themselves."""
    count = 0
    for point in islice(points, limit):
        values, count = point.values, count + 1
        yield point
    return values, count < limit
