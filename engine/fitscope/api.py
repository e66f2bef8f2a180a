"""`fit` and `steps`: the Python API."""

from collections.abc import Mapping
from difflib import get_close_matches
from inspect import signature
from typing import Any

from numpy.typing import ArrayLike

from fitscope.errors import InputError
from fitscope.library import model_meant_by
from fitscope.optimizers import SETTINGS
from fitscope.options import AUTO, DEFAULT_SEED, Options
from fitscope.problem import build_problem
from fitscope.problem.inputs import Predictors, by_name
from fitscope.result import Result
from fitscope.run import Run

_PROBLEM_KEYWORDS = frozenset(signature(build_problem).parameters)
_IN_SCIPY = {"p0": "start", "maxfev": "max_steps", "absolute_sigma": "scale_errors"}


def sorted_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that state the problem, and the settings of the method. Any other is refused."""
    for name in keywords.keys() - _PROBLEM_KEYWORDS - SETTINGS.keys():
        close = get_close_matches(name, [*_PROBLEM_KEYWORDS, *SETTINGS, *signature(steps).parameters], 1)
        meant = _IN_SCIPY.get(name) or next(iter(close), None)
        raise InputError(f"There is no keyword {name}." + (f" Did you mean {meant}?" if meant else ""))
    stated = {name: value for name, value in keywords.items() if name in _PROBLEM_KEYWORDS}
    return stated, {name: value for name, value in keywords.items() if name in SETTINGS}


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
    stated, settings = sorted_keywords(keywords)
    options = Options(method, settings, project, check, max_steps, seed)
    named = model_meant_by(model, by_name(x))
    problem = named.problem(x, y, **stated) if named else build_problem(model, x, y, **stated)
    return Run(problem, {} if start is None else start, options)


def fit(model: str, x: Predictors, y: ArrayLike, **keywords: Any) -> Result:
    """Fits a formula, or a library model by name, with no need of a start. It takes `steps`' keywords."""
    return steps(model, x, y, **keywords).finish()
