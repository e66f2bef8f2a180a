"""Finds the parameters that the data does not pin down.

A large error is not enough: a coefficient may be zero, or a problem ill-conditioned, and yet have one answer.
A parameter is undetermined if others can stand in for it exactly, or if the loss, with the others re-fitted,
levels off inside the 95% limit as it runs to infinity.
"""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.formula import Node, derivative, is_linear, ordered
from fitscope.formula.expression import ZERO
from fitscope.progress import Progress
from fitscope.verdicts.descent import refit
from fitscope.verdicts.site import Site, sample_rows

_LIMITS = (3.84, 5.99, 7.81, 9.49)
"""The rise of chi-square at the edge of the joint 95% region of one, two, three and more parameters."""
_LEVEL = 1e-2
_STRIDES = (0.25, 1.0, 4.0, 16.0, 64.0, 256.0)
_FAINT = 1e-7
"""On exact data, a parameter that moves the curve by less than this fraction is still suspect."""


class Freedom(NamedTuple):
    redundant: tuple[str, ...] = ()
    runaway: tuple[str, ...] = ()
    locks: tuple[str, ...] = ()
    """Those to lock so that the rest are determined."""
    stepped: tuple[str, ...] = ()
    """Those that move the curve only in jumps, such as the place of a step. They have no slope."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.redundant + self.runaway


def find_freedom(site: Site, progress: Progress, *, is_best: bool) -> Freedom:
    # The residuals of a poor fit that is not known to be the best are no measure of the noise.
    is_noise = is_best or site.rss < 0.5 * site.variation
    limit = _LIMITS[min(site.rank, len(_LIMITS)) - 1] if is_noise else _LEVEL
    suspects = _suspects(site, limit)
    if site.has_full_rank and not suspects:
        return Freedom()
    names, expression = site.problem.names, site.problem.curve.expression
    stepped = tuple(
        name for name in names if name in expression.names and derivative(expression, name) is ZERO
    )
    redundant, locks = _redundant(site, stepped)
    runaway = np.zeros(len(names), dtype=bool)
    for index, follow in suspects:
        if names[index] not in redundant + stepped and not runaway[index]:
            escaped = _escape(site, index, follow, limit, progress)
            locks += (names[index],) * bool(escaped.any())
            runaway |= escaped
    running = tuple(name for name, runs in zip(names, runaway, strict=True) if runs and name not in redundant)
    return Freedom(redundant, running, locks, stepped)


def _redundant(site: Site, stepped: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parameters in the Jacobian's null space, and the fewest whose locking removes it."""
    names = [name for name, moves in zip(site.problem.names, site.moving, strict=True) if moves]
    null = site.spectrum.directions[site.rank :] * [name not in stepped for name in names]
    involved = np.linalg.norm(null, axis=0) > 1e-6
    locks = []
    while (shares := np.linalg.norm(null, axis=0)).max(initial=0.0) > 1e-6:
        last = np.flatnonzero(shares > 0.5 * shares.max())[-1]
        locks.append(names[last])
        axis = null[:, last] / shares[last]
        null = null - np.outer(axis, axis @ null)
    return tuple(name for name, used in zip(names, involved, strict=True) if used), tuple(locks)


def _suspects(site: Site, limit: float) -> list[tuple[int, Array]]:
    """Each parameter whose error rivals its value, with how all of them follow a unit change in it."""
    problem, rank, moving = site.problem, site.rank, site.moving
    axes = site.spectrum.directions[:rank] / site.spectrum.singular[:rank, None]
    spread = np.sqrt((axes * axes).sum(axis=0))
    scatter = math.sqrt(max(site.variance, _FAINT**2 * site.variation))
    loose = math.sqrt(limit) * scatter * spread > np.abs(site.values * site.scale)[moving]
    if not loose.any() or is_linear(problem.curve.expression, problem.names):
        return []
    suspects = []
    for column, index in zip(np.flatnonzero(loose), np.flatnonzero(moving)[loose], strict=True):
        move = np.zeros(len(moving))
        move[moving] = scatter * (axes[:, column] / spread[column]) @ axes / site.scale[moving]
        if problem.names[index] in _unperiodic(problem.curve.expression) and _bends(site, 3 * move):
            suspects.append((int(index), move / move[index]))
    return sorted(suspects, key=lambda suspect: bool(problem.linear[suspect[0]]))


def _unperiodic(expression: Node) -> frozenset[str]:
    """The names that occur outside every periodic function. A phase cannot run away: it only goes round."""
    outside: dict[Node, frozenset[str]] = {}
    for node in ordered([expression]):
        inner = () if node.op in ("sin", "cos", "tan") else (outside[arg] for arg in node.args)
        outside[node] = frozenset[str]().union(*inner) if node.args else node.names
    return outside[expression]


def _bends(site: Site, move: Array) -> bool:
    """Whether the model is too far from linear over this move for its standard error to hold."""
    trials = site.values + np.array([[-1.0], [0.0], [1.0]]) * move
    before, middle, after = site.problem.residuals(trials, sample_rows(site.problem))
    bend = np.mean((before + after - 2 * middle) ** 2) * site.problem.n_points
    return not bend < site.variance


def _escape(site: Site, index: int, follow: Array, limit: float, progress: Progress) -> Mask:
    """This parameter and those that it drags far along; none if the data holds it back."""
    for stride in (site.reach(index), -site.reach(index)):
        end = _run_away(site, index, follow, stride, limit, progress)
        if end is not None:
            size = np.maximum(np.abs(site.values), 10 * math.sqrt(site.variance) / site.scale)
            return np.asarray((np.abs(end - site.values) > size) | (np.arange(len(end)) == index))
    return np.zeros(len(follow), dtype=bool)


def _run_away(
    site: Site, index: int, follow: Array, reach: float, limit: float, progress: Progress
) -> Array | None:
    """The far end of the parameter's profile, if that stays low and levels off."""
    problem, others = site.problem, np.arange(len(follow)) != index
    positions = site.values[index] + reach * np.array(_STRIDES)
    if not problem.lower[index] < positions[-1] < problem.upper[index]:
        return None
    values, rises = site.values, []
    for position in positions:
        progress(0.0)
        held = problem.holding({problem.names[index]: position})
        ahead = np.clip(values + follow * (position - values[index]), problem.lower, problem.upper)
        for start in (ahead, values):
            end = refit(held, start[others], 30, progress)
            if (rise := (held.rss(end) - site.rss) / site.variance) < limit:
                break
        else:
            return None
        rises.append(rise)
        moved = np.insert(end, index, position)
        values, follow = moved, (moved - values) / (position - values[index])
    earlier, last = np.diff(rises[-3:])
    return values if last <= max(0.7 * earlier, 1e-4) else None
