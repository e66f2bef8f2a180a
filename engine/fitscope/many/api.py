"""`fit_many`: the Python API for many data sets."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any
lazy from concurrent.futures import Executor

from numpy.typing import ArrayLike

from fitscope.api import sorted_keywords
from fitscope.many.bar import terminal_bar
from fitscope.many.curves import read_curves
from fitscope.many.fitting import Request, fit_members
from fitscope.many.results import ManyResult
from fitscope.many.stacking import fit_stacked, template
from fitscope.options import Options
from fitscope.problem.inputs import Predictors
from fitscope.progress import Progress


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
    chosen = {name: keywords.pop(name) for name in keywords.keys() & vars(Options()).keys() - {"settings"}}
    stated, settings = sorted_keywords(keywords)
    options = Options(settings=settings, **chosen)
    labels, curves = read_curves(model, x, ys, groups, start, stated)
    shared = (shared,) if isinstance(shared, str) else tuple(shared)
    with terminal_bar("Fitting") if progress is None else nullcontext(progress) as watch:
        if not shared and (example := template(curves, options)):
            return fit_stacked(labels, curves, example, options, executor, watch)
        members = [curves.member(i) for i in range(len(curves))]
        constraints = {**curves.keywords, "fixed": {name: v[0] for name, v in curves.fixed.items()}}
        return fit_members(
            labels, members, Request(curves.model, constraints, shared, options, executor), watch
        )
