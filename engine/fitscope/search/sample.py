"""A few hundred points that stand in for long data while the search runs."""

from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.problem import Problem
from fitscope.search.waves import Waves

_SIZE = 320
_POINTS_A_PARAMETER = 16
_LARGEST = 20_000
_EVIDENCE = 300.0
"""The fall in chi-square that a wave should cause on the sample, to stand clear of the noise."""


def sample_of(problem: Problem, waves: Waves, rng: np.random.Generator) -> Problem:
    """The problem on few points, in order of its first variable. Short data is kept whole."""
    size = max(_SIZE, _POINTS_A_PARAMETER * len(problem.names))
    if len(problem.variables) == 1 and not waves.axes:
        return _averaged(in_order(problem), size) if problem.n_points > 2 * size else in_order(problem)
    size *= 3
    if problem.n_points > 1.5 * size:
        for _, shares, _ in waves.in_data.values():
            weakest = shares[: len(waves.axis_of)].min(initial=1.0) / max(1 - shares.sum(), 0.01)
            size = int(np.clip(_EVIDENCE / weakest, size, _LARGEST))
    return in_order(_picked(problem, size, rng) if problem.n_points > 1.5 * size else problem)


def in_order(problem: Problem) -> Problem:
    x = next(iter(problem.variables.values()))
    if (x[1:] >= x[:-1]).all():
        return problem
    return problem.subset(slice(None, None, -1) if (x[1:] <= x[:-1]).all() else np.argsort(x))


def _picked(problem: Problem, size: int, rng: np.random.Generator) -> Problem:
    """Rows at random, which leaves no aliases. Those far from the mean are likelier, and weigh less."""
    chance = problem.y - problem.y.mean()
    if problem.sigma is not None:
        chance /= problem.sigma
    chance *= chance
    np.maximum(chance, 2 * chance.mean() or 1.0, out=chance)
    running = np.cumsum(chance)
    share = running[-1] / size
    rows = np.searchsorted(running, (np.arange(size) + rng.random(size)) * share)
    ends = [end for x in problem.variables.values() for end in (x.argmin(), x.argmax())]
    rows = np.union1d(rows, ends)
    sample = problem.subset(rows)
    spread = np.sqrt(np.minimum(chance[rows] / share, 1.0))
    spread[np.isin(rows, ends)] = 1.0
    return replace(sample, sigma=spread if sample.sigma is None else sample.sigma * spread)


def _averaged(problem: Problem, size: int) -> Problem:
    """Weighted means of runs of neighbours: every point counts, and the runs are short wherever y changes."""
    ((name, x),) = problem.variables.items()
    unit = 1.0 if problem.sigma is None else problem.sigma.min()
    weights = None if problem.sigma is None else (unit / problem.sigma) ** 2
    weighted = problem.y if weights is None else problem.y * weights
    firsts = _runs(weighted, weights, size)
    total = np.diff(firsts, append=len(x)) if weights is None else np.add.reduceat(weights, firsts)
    shifted = x - x[0]
    if weights is not None:
        shifted *= weights
    return replace(
        problem,
        variables={name: x[0] + np.add.reduceat(shifted, firsts) / total},
        y=np.add.reduceat(weighted, firsts) / total,
        sigma=unit / np.sqrt(total),
        source_rows=None,
    )


def _runs(weighted: Array, weights: Array | None, size: int) -> Indices:
    """The first row of each run: an even division, cut further at the largest Haar wavelet coefficients."""
    count = len(weighted)
    length = max(1, count // 2**16)
    firsts = np.arange(0, count, length)
    sums = np.add.reduceat(weighted, firsts)
    totals = np.diff(firsts, append=count) * 1.0 if weights is None else np.add.reduceat(weights, firsts)
    cuts, gains, inherited = [], [], np.zeros(len(firsts))
    while len(firsts) > size // 2:
        pairs = len(firsts) // 2 * 2
        left, right = slice(0, pairs, 2), slice(1, pairs, 2)
        means = sums / totals
        step, joint = means[right] - means[left], (means[left] + means[right]) / 2
        # Averaging does a straight line no harm, so only the part of a step that the trend misses counts.
        gain = (step - np.gradient(joint, edge_order=2) / 2) ** 2 / (1 / totals[left] + 1 / totals[right])
        # A cut is of use only with the coarser cuts around it, so those inherit its gain.
        finer: Array = np.maximum(inherited[left], inherited[right])
        gain = np.maximum(gain, finer)
        cuts.append(firsts[right])
        gains.append(gain)
        sums, totals = (np.append(a[left] + a[right], a[pairs:]) for a in (sums, totals))
        firsts, inherited = firsts[::2], np.append(gain, inherited[pairs:])
    spare = size - len(firsts)
    chosen = np.concatenate(cuts)[np.argpartition(-np.concatenate(gains), spare)[:spare]]
    # The ends stand alone, since that is where a model leaves its domain, and where fast decays live.
    near_ends = np.append(2 ** np.arange(int(np.log2(count / size)) + 2), count - 1)
    return np.unique(np.concatenate([firsts, chosen, near_ends]))
