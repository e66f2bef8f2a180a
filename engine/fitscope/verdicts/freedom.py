"""Finds the parameters that the data does not pin down.

A large error is not enough: a coefficient may be zero, or a problem ill-conditioned, and yet have one answer.
A parameter is undetermined if others can stand in for it exactly, or if the loss, with the others re-fitted,
levels off within the noise as it runs to infinity.
"""

import math
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.formula import Node, derivative, linear_names, ordered
from fitscope.formula.expression import ZERO
from fitscope.progress import Progress
from fitscope.verdicts.descent import refit
from fitscope.verdicts.site import Site, sample_rows

GLARING = 3.0
"""With no check asked for, only a parameter whose error is this many times its value is followed outwards."""

_ONE_SHAPE, _MORE_SHAPES = 3.84, 9.0
"""The rise of chi-square that is within the noise: the 95% limit for a model with one nonlinear parameter.
With more, the best fit can shape itself around a chance bump, so three standard deviations are allowed."""
_LEVEL = 1e-2
_EXTREME = 1e290
_STRIDES = 4.0 ** np.arange(-1, 10)
_FEWEST_STRIDES = 6
FAINT = 1e-7
"""On exact data, a parameter that moves the curve by less than this fraction is still suspect."""


class Freedom(NamedTuple):
    redundant: tuple[str, ...] = ()
    runaway: tuple[str, ...] = ()
    locks: tuple[str, ...] = ()
    """Those to lock so that the rest are determined."""
    stepped: tuple[str, ...] = ()
    """Those that move the curve only in jumps, such as the place of a step. They have no slope."""
    overflowed: tuple[str, ...] = ()
    """Amplitudes at the very edge of a float's range, and then the others in their terms."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.redundant + self.runaway + self.overflowed


class _Suspect(NamedTuple):
    column: int
    move: Array
    """The change of every parameter when this one rises by its standard error."""


def find_freedom(site: Site, progress: Progress, *, is_best: bool) -> Freedom:
    names, expression = site.problem.names, site.problem.curve.expression
    if overflowed := _overflowed(site):
        return Freedom(overflowed=overflowed, locks=overflowed[-1:])
    shapes = len(names) - len(linear_names(expression, names))
    limit = _MORE_SHAPES if shapes > 1 else _ONE_SHAPE
    if not is_best and site.rss > 0.5 * site.variation:
        limit = _LEVEL  # The misses of a poor fit are no measure of the noise.
    errors, suspects = _suspects(site, limit**-0.5 if is_best else GLARING) if shapes else (site.values, [])
    if site.has_full_rank and not suspects and site.rss > site.floor:
        return Freedom()
    stepped = tuple(n for n in names if n in expression.names and derivative(expression, n) is ZERO)
    redundant, locks = _redundant(site, stepped)
    runaway = np.zeros(len(names), dtype=bool)
    for suspect in suspects:
        name = names[suspect.column]
        if name not in redundant + stepped and not runaway[suspect.column]:
            trail = _escape(site, suspect, limit, progress)
            if trail is not None:
                locks += (name,)
                runaway |= _is_dragged(site, trail, errors) | (np.arange(len(names)) == suspect.column)
    running = tuple(name for name, runs in zip(names, runaway, strict=True) if runs and name not in redundant)
    return Freedom(redundant, running, locks, stepped)


def is_redundant_everywhere(sites: list[Site]) -> bool:
    """Whether the formula itself is at fault, and not just special values in it, such as two equal rates."""
    shake = np.random.default_rng(0).uniform(0.6, 1.0, len(sites[0].values))
    shaken = (Site(site.problem, site.values * shake) for site in sites)
    return not any(math.isfinite(site.rss) and site.has_full_rank for site in chain(sites, shaken))


def _overflowed(site: Site) -> tuple[str, ...]:
    """A runaway that only the range of a float has stopped: an amplitude at its very edge, then its term."""
    problem, size = site.problem, np.abs(site.values)
    at_edge = (size > _EXTREME) | ((size < 1 / _EXTREME) & (size * site.local.norms > site.blur))
    terms = {
        name: derivative(problem.curve.expression, name).names for name in compress(problem.names, at_edge)
    }
    # A rate, or an amplitude with nothing in its term to make up for, is merely in an extreme unit.
    edge = [
        name for name, inner in terms.items() if name not in inner and not inner.isdisjoint(problem.names)
    ]
    term = frozenset[str]().union(*(terms[name] for name in edge))
    return (*edge, *(name for name in problem.names if name in term and name not in edge))


def _redundant(site: Site, stepped: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parameters in the Jacobian's null space, and the fewest whose locking removes it."""
    site = _without_vanished_terms(site)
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


def _without_vanished_terms(site: Site) -> Site:
    """On exact data a needless amplitude ends as rounding error. At zero, its whole term shows as idle."""
    vanished = site.problem.linear & ((site.values * site.local.norms) ** 2 < site.floor) & (site.values != 0)
    return Site(site.problem, np.where(vanished, 0.0, site.values)) if vanished.any() else site


def _suspects(site: Site, ratio: float) -> tuple[Array, list[_Suspect]]:
    """The standard errors, and the parameters with an unreliable one of over `ratio` times their value."""
    problem, rank, moving = site.problem, site.rank, site.moving
    axes = np.zeros((rank, len(moving)))
    axes[:, moving] = site.spectrum.directions[:rank] / site.spectrum.singular[:rank, None]
    spread = np.sqrt((axes * axes).sum(axis=0))
    scatter = math.sqrt(max(site.variance, FAINT**2 * site.variation))
    errors, suspects = scatter * spread / site.scale, []
    for column in np.flatnonzero(errors > ratio * np.abs(site.values)).tolist():
        move = scatter * (axes[:, column] / spread[column]) @ axes / site.scale
        if problem.names[column] in _unperiodic(problem.curve.expression) and _bends(site, 3 * move):
            suspects.append(_Suspect(column, move))
    return errors, sorted(suspects, key=lambda suspect: bool(problem.linear[suspect.column]))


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


def _is_dragged(site: Site, trail: Array, errors: Array) -> Mask:
    """The parameters that `trail` takes past their own size, or so far that their errors mean nothing."""
    farthest, size = np.abs(trail - site.values).max(axis=0), np.abs(site.values)
    is_far = farthest > np.maximum(size, 10 * math.sqrt(site.variance) / site.scale)
    return np.asarray(is_far | (farthest > np.maximum(6 * errors, size / 50)))


def _escape(site: Site, suspect: _Suspect, limit: float, progress: Progress) -> Array | None:
    """Points on a way to infinity for the suspect, one to a row; None if the data holds it back."""
    for reach in (site.reach(suspect.column), -site.reach(suspect.column)):
        if (trail := _run_away(site, suspect, reach, limit, progress)) is not None:
            return trail
    return None


def _run_away(site: Site, suspect: _Suspect, reach: float, limit: float, progress: Progress) -> Array | None:
    """The suspect's profile in one direction, if that stays low and levels off."""
    problem, column, values = site.problem, suspect.column, site.values
    follow, others = suspect.move / suspect.move[column], np.arange(len(values)) != column
    positions = values[column] + reach * _STRIDES
    positions = positions[(problem.lower[column] < positions) & (positions < problem.upper[column])]
    if len(positions) < _FEWEST_STRIDES:
        return None
    trail, rises = [], []
    for position in positions:
        progress(0.0)
        held = problem.holding({problem.names[column]: position})
        ahead = np.clip(values + follow * (position - values[column]), problem.lower, problem.upper)
        for start in (ahead, values):
            end = refit(held, start[others], 30, progress, enough=1e-5 * site.variance)
            if (rise := (held.rss(end) - site.rss) / site.variance) < limit:
                break
        else:
            return None
        rises.append(rise)
        trail.append(np.insert(end, column, position))
        values, follow = trail[-1], (trail[-1] - values) / (position - values[column])
        if len(rises) >= _FEWEST_STRIDES and rises[-1] - rises[-2] <= max(
            0.7 * (rises[-2] - rises[-3]), 1e-4
        ):
            return np.array(trail)
    return None
