"""The derived partial derivatives, each checked against a finite difference."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import EPS, Array, thinned
from fitscope.formula import derivative, to_text
from fitscope.problem import Problem
from fitscope.progress import Progress, unwatched

_POINTS = 200
_AGREEMENT = 1e-4
# No one step suits a peak at 2e9 and a parameter at zero. A wrong derivative agrees at none of them.
_STEPS = 10.0 ** np.arange(6, -19, -1)


@dataclass(frozen=True, eq=False)
class SlopeCheck:
    name: str
    formula: str
    """The derivative of the model by the parameter."""
    x_name: str
    x: Array
    derived: Array
    differenced: Array
    """Both at each x; NaN where the model is undefined."""

    @property
    def telling(self) -> int:
        """The point at which the derivative is largest."""
        return int(np.nan_to_num(np.abs(self.derived), nan=-1.0).argmax())

    @property
    def agrees(self) -> bool:
        return bool(_mismatch(self.derived, self.differenced).max() < _AGREEMENT)

    @property
    def finding(self) -> str:
        mismatch = _mismatch(self.derived, self.differenced)
        if self.agrees:
            return f"Agrees to {int(-np.log10(max(mismatch.max(), EPS)))} digits"
        if undefined := int(np.isnan(self.differenced).sum()):
            return f"Undefined at {undefined} of {len(self.x)} points"
        if not self.differenced.any():
            return "Too small to measure"
        return f"Differs at {int((mismatch >= _AGREEMENT).sum())} of {len(self.x)} points"


@np.errstate(all="ignore")
def check_slopes(
    problem: Problem, params: Mapping[str, float], progress: Progress = unwatched
) -> list[SlopeCheck]:
    """For each free parameter, at these values and at a sample of the data's points."""
    curve, values = problem.curve, np.array([params[name] for name in problem.names])
    x_name = next(iter(problem.variables))
    rows = np.argsort(problem.variables[x_name])[thinned(problem.n_points, _POINTS)]
    variables = problem.variables_at(rows)
    derived = np.empty((len(values), len(rows)))
    undefined = ~np.isfinite(curve.fill(derived, values, variables, limits=True))
    checks = []
    for index, name in enumerate(problem.names):
        progress(index / len(values))
        moves = np.outer(_STEPS * (abs(values[index]) or 1.0), np.arange(len(values)) == index)
        above, below = values + moves, values - moves
        tries = (curve.at(above, variables) - curve.at(below, variables)) / (above - below)[:, index, None]
        slope = np.where(undefined, np.nan, derived[index])
        closest = tries[np.minimum(_mismatch(slope, tries), 1.0).sum(axis=1).argmin()]
        formula = to_text(derivative(curve.expression, name))
        checks.append(SlopeCheck(name, formula, x_name, variables[x_name], slope, closest))
    return checks


@np.errstate(all="ignore")
def _mismatch(derived: Array, differenced: Array) -> Array:
    """At each point, as a fraction of the largest derivative."""
    relative = np.abs(differenced - derived) / np.fmax.reduce(np.abs(derived))
    return np.where(differenced == derived, 0.0, np.nan_to_num(relative, nan=np.inf))
