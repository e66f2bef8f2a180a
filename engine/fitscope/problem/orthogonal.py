"""Orthogonal distance regression, for errors in x as well as y.

Each point is moved by t sigmas of x to its foot on the curve, where e² + t² is least and e is the miss in
sigmas of y. That distance is the residual. With g the curve's slope in the same units, its derivative by a
parameter is that of e divided by sqrt(1 + g²): the foot's own movement has no first-order effect.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Indices
from fitscope.formula import derivative, evaluate
from fitscope.formula.tape import Value
from fitscope.problem.problem import ALL, Problem, Rows
from fitscope.problem.squares import Squares

_MAX_STEPS = 40
_Points = tuple[Indices, ...]
"""An index of the points still moving. The empty one takes all."""


class _Feet(NamedTuple):
    variables: dict[str, Array]
    distance: Array
    sigma: Array
    """Of y, widened by the error of x along the slope."""


@dataclass(frozen=True, eq=False)
class Orthogonal(Squares):
    variable: str
    x_sigma: Array
    """By row of the user's data, so that it also serves any subset of the problem."""

    def residuals(self, problem: Problem, values: Array, rows: Rows) -> Array:
        return self._feet(problem, values, rows).distance

    def system(
        self, problem: Problem, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool
    ) -> Array:
        feet = self._feet(problem, values, rows)
        count = len(problem.names if wanted is None else wanted)
        out = np.empty((*values.shape[:-1], count + 1, feet.distance.shape[-1]))
        problem.curve.fill(out, values, feet.variables, wanted, limits=limits)
        out[..., :-1, :] /= feet.sigma[..., None, :]
        out[..., -1, :] = feet.distance
        return out

    def equivalent(self, problem: Problem, values: Array) -> Problem:
        feet = self._feet(problem, values, ALL)
        y = problem.curve.at(values, feet.variables) - feet.distance * feet.sigma
        return replace(problem, variables=feet.variables, y=y, sigma=feet.sigma, misfit=None)

    @np.errstate(all="ignore")
    def _feet(self, problem: Problem, values: Array, rows: Rows) -> _Feet:
        """By Newton's method on every point at once. A point halves a step that does not bring it closer."""
        assert problem.sigma is not None and problem.source_rows is not None
        curve, variables = problem.curve, problem.variables_at(rows)
        x, x_sigma = variables[self.variable], self.x_sigma[problem.source_rows[rows]]
        y, sigma = problem.y[..., rows], problem.sigma[..., rows]
        first = derivative(curve.expression, self.variable)
        nodes = [curve.expression, first, derivative(first, self.variable)]
        known = {
            **{name: values[..., i, None] for i, name in enumerate(curve.names)},
            **curve.held,
            **variables,
        }

        shape = (*values.shape[:-1], len(x))

        def probe(shift: Array, at: _Points) -> Array:
            def there(part: Value) -> Value:
                return np.broadcast_to(part, shape)[at] if at and np.ndim(part) else part

            moved = {name: there(part) for name, part in known.items()}
            spread, noise = there(x_sigma), there(sigma)
            moved[self.variable] = moved[self.variable] + shift * spread
            height, slope, bend = evaluate(nodes, moved)
            slope, bend = slope * spread / noise, bend * spread * spread / noise
            slope, bend = (np.where(np.isfinite(part), part, 0.0) for part in (slope, bend))
            return np.array(np.broadcast_arrays(shift, (height - there(y)) / noise, slope, bend))

        at: _Points = ()
        state, reach = probe(np.zeros(shape), at), np.ones(shape)
        blur = 4 * EPS * (np.abs(y) / sigma + np.abs(state[2] * x) / np.where(x_sigma > 0, x_sigma, 1.0))
        for _ in range(_MAX_STEPS):
            live: tuple[slice | Indices, ...] = (slice(None), *at)
            shift, miss, slope, bend = now = state[live]
            flat = 1 + slope * slope
            step = -reach[at] * (shift + miss * slope) / np.maximum(flat + miss * bend, 0.1 * flat)
            distance = np.hypot(shift, miss)
            slack = blur[at] + 1e-12 * distance
            is_moving = np.abs(step) * np.sqrt(flat) > slack
            if not (count := np.count_nonzero(is_moving)):
                break
            trial = probe(shift + step, at)
            closer = np.hypot(trial[0], trial[1]) <= distance + slack
            state[live] = np.where(closer, trial, now)
            reach[at] = np.where(closer, np.minimum(2 * reach[at], 1.0), 0.25 * reach[at])
            if count < is_moving.size / 4:
                # A few points on a sharp bend must not keep all the others stepping.
                at = tuple(axis[is_moving] for axis in at) or np.nonzero(is_moving)
        shift, miss, slope, _ = state
        return _Feet(
            {**variables, self.variable: x + shift * x_sigma},
            np.copysign(np.hypot(shift, miss), miss - slope * shift),
            sigma * np.hypot(1.0, slope),
        )
