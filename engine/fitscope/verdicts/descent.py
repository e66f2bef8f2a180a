"""Whether a point is a minimum, and where the ground below it ends if it is not."""

import math
from itertools import islice

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.problem import Problem, Projected
from fitscope.progress import Progress
from fitscope.verdicts.site import Site, sample_rows

CLOSE_FIT = 0.15
"""A fit that leaves less than this share of the variation has residuals too small to turn its curvature."""

_ROUNDS = 6
_RUNGS = 14
_MIXED_DIRECTIONS = 8


def refit(problem: Problem, start: Array, steps: int, progress: Progress, enough: float = -math.inf) -> Array:
    """Where a careful local descent from `start` ends, or first gains less than `enough` in a step.

    Projection lets it follow curved valleys.
    """

    def descend(objective: Problem | Projected, values: Array) -> Array:
        level = math.inf
        for point in islice(levenberg_marquardt(objective, values, {}), steps if len(values) else 0):
            progress(0.0)
            values, before, level = point.values, level, point.rss or 0.0
            if before - level < enough:
                break
        return values

    if problem.linear.any() and not problem.linear.all():
        projected = Projected(problem)
        end = projected.expand(descend(projected, start[projected.kept]))
        if problem.rss(end) <= problem.rss(start):
            return end
    return descend(problem, start)


def hessian(site: Site) -> Array:
    """Half the second derivatives of the sum of squares, with each parameter in its natural unit."""
    problem, values = site.problem, site.values
    matrix = np.zeros((len(values), len(values)))
    steps = np.maximum(_small_moves(site) * 1e-2, 1e-13 * np.abs(values))
    for i, step in enumerate(np.where(values + steps > problem.upper, -steps, steps)):
        moved = values.copy()
        moved[i] += step
        matrix[i] = (problem.gram(moved)[-1, :-1] - site.local.gradient) / (moved[i] - values[i])
    matrix = matrix / site.scale / site.scale[:, None]
    return np.nan_to_num(matrix + matrix.T, posinf=0.0, neginf=0.0) / 2


def is_plain_minimum(site: Site, *, trusting: bool = False) -> bool:
    """The quick test: level, with every direction curving up. Failing it proves nothing.

    When `trusting`, small residuals or a sample of the rows vouch for the curvature.
    """
    if not (site.has_full_rank and site.is_level):
        return False
    if not site.rank or site.rss <= (CLOSE_FIT * site.variation if trusting else site.floor):
        return True
    rows = sample_rows(site.problem)
    if trusting and rows.step > 1 and _curves_up(Site(site.problem.subset(rows), site.values)):
        return True
    return _curves_up(site)


def _curves_up(site: Site) -> bool:
    """Whether the true curvature is everywhere a fair share of the Gauss-Newton one."""
    if not (site.rank and site.has_full_rank):
        return False
    whiten = site.spectrum.directions / site.spectrum.singular[:, None]
    curvature = whiten @ hessian(site)[site.moving][:, site.moving] @ whiten.T
    return bool(np.isfinite(curvature).all() and np.linalg.eigvalsh(curvature)[0] > 0.1)


def bottom(site: Site, steps: int, progress: Progress) -> Site:
    """The lowest point that can be reached from `site` without climbing: `site` itself at a minimum."""
    lowest = site
    for _ in range(_ROUNDS):
        if is_plain_minimum(lowest):
            break
        lower = lowest
        if not (lowest.is_level and not lowest.has_full_rank):
            lower = Site(site.problem, refit(site.problem, lowest.values, steps, progress))
        if not lowest.is_above(lower):
            lower = Site(site.problem, _feel_around(lowest, progress))
        if not lowest.is_above(lower) or not np.isfinite(lower.rss):
            break
        lowest = lower
    return lowest


def _small_moves(site: Site) -> Array:
    """For each parameter, a move that the loss barely notices, and that is small beside its value."""
    noticed = 2 * np.sqrt(site.margin) / site.local.norms
    size = np.abs(site.values)
    is_zero = (size == 0) | (size < 1e-6 * noticed) & (size * site.local.norms > 0)
    moves = np.where(is_zero, np.minimum(noticed, 1e-4), np.minimum(noticed, 1e-4 * size))
    return np.asarray(np.maximum(moves, 1e-15 * size))


def _feel_around(site: Site, progress: Progress) -> Array:
    """The lowest point on rays from `site`, each followed until it climbs.

    This needs no slope, so it leaves saddles, kinks, stairs and plateaus.
    """
    problem, moves = site.problem, _small_moves(site)
    natural = moves * site.scale
    _, axes = np.linalg.eigh(np.nan_to_num(hessian(site) * natural * natural[:, None]))
    mixed = np.random.default_rng(0).normal(size=(_MIXED_DIRECTIONS, len(moves)))
    dead = mixed * (site.local.norms * moves < 1e-3 * np.sqrt(site.margin))
    rays = np.concatenate([np.eye(len(moves)), axes.T, mixed, dead[dead.any(axis=1)]]) * moves
    rays = np.concatenate([rays, -rays])
    levels = np.full(len(rays), site.rss)
    best, least = site.values, site.rss
    for rung in range(_RUNGS):
        progress(0.0)
        trials = np.clip(site.values + rays * 4.0**rung, problem.lower, problem.upper)
        rss = np.nan_to_num(problem.rss_of_each(trials), nan=np.inf, posinf=np.inf)
        if rss.min() < least:
            best, least = trials[rss.argmin()], rss.min()
        going = rss <= levels + site.margin / 4
        rays, levels = rays[going], np.minimum(levels, rss)[going]
        if not len(rays):
            break
    return best
