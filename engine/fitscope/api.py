"""`fit` and `steps`: the Python API."""

from collections.abc import Mapping
from inspect import signature
from typing import Any

from numpy.typing import ArrayLike

from fitscope.library import model_meant_by
from fitscope.options import AUTO, DEFAULT_SEED, Options
from fitscope.problem import build_problem
from fitscope.problem.inputs import Predictors
from fitscope.result import Result
from fitscope.run import Run

_PROBLEM_KEYWORDS = frozenset(signature(build_problem).parameters)


def steps(
    model: str,
    x: Predictors,
    y: ArrayLike,
    *,
    start: Mapping[str, float] | None = None,
    method: str = AUTO,
    check: bool = True,
    project: bool = False,
    max_steps: int | None = None,
    seed: int = DEFAULT_SEED,
    **keywords: Any,
) -> Run:
    """Iterates over the steps of a fit, from the start (iteration 0) on.

    `keywords` state the problem (`sigma`, `bounds`, `fixed`, `tied`, `scale_errors`, ...) or are settings of
    the method (`learning_rate`, ...).
    """
    stated = {name: keywords.pop(name) for name in keywords.keys() & _PROBLEM_KEYWORDS}
    options = Options(method, keywords, project, check, max_steps, seed)
    named = model_meant_by(model, x if isinstance(x, Mapping) else ())
    problem = named.problem(x, y, **stated) if named else build_problem(model, x, y, **stated)
    return Run(problem, {} if start is None else start, options)


def fit(model: str, x: Predictors, y: ArrayLike, **keywords: Any) -> Result:
    """Fits a formula, or a library model by name, with no need of a start. It takes `steps`' keywords."""
    return steps(model, x, y, **keywords).finish()
