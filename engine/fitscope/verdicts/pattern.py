"""Whether residuals are more than noise. White noise passes for a pattern less than once in a hundred."""

import math

import numpy as np

from fitscope.arrays import Array
from fitscope.verdicts.site import Site, sample_rows

_NEIGHBOURS = 3.3
_BENDS = ((1, 2.6), (4, 2.9))
"""How many bends are added to the model, and the gain, in standard deviations, that counts."""


def patterned_variable(site: Site) -> str | None:
    """The first variable along which the residuals have a pattern."""
    problem = site.problem
    if site.degrees_of_freedom < 4 or site.rss <= 100 * site.floor:
        return None
    residuals, rows = problem.residuals(site.values), sample_rows(problem)
    system = problem.system(site.values, rows)[0]
    slopes = (system[:-1] / site.scale[:, None])[site.moving]
    weights = np.ones(1) if problem.sigma is None else problem.sigma[rows].min() / problem.sigma[rows]
    for name in problem.curve.model.variables:
        x = problem.variables[name]
        if _agreement(residuals, x) > _NEIGHBOURS or _wants_bend(residuals[rows], slopes, x[rows], weights):
            return name
    return None


def _agreement(residuals: Array, x: Array) -> float:
    """The correlation of neighbours along x, in standard deviations of white noise."""
    if not (np.diff(x) > 0).all():
        # Ties are shuffled, since repeats are often listed in order of size.
        shuffle = np.random.default_rng(0).permutation(len(x))
        residuals = residuals[shuffle[np.argsort(x[shuffle], kind="stable")]]
    unit = residuals / np.linalg.norm(residuals)
    products = unit[1:] * unit[:-1]
    strength = math.atanh(min(max(float(products.sum()), 0.0), 1 - 1e-12)) * math.sqrt(len(x))
    # Uneven noise widens the spread of the correlation.
    return strength / math.sqrt(max(1.0, len(x) * float(products @ products)))


def _wants_bend(residuals: Array, slopes: Array, x: Array, weights: Array) -> bool:
    """F tests of the lowest powers of x that the model cannot already imitate."""
    if not np.ptp(x):
        return False
    basis = _extended(np.empty((0, len(x))), slopes, len(slopes))
    known = len(basis)
    powers = np.polynomial.chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, known + 4).T
    basis = _extended(basis, powers * weights, 4)
    for wanted, threshold in _BENDS:
        count = min(wanted, len(basis) - known)
        spare, added = len(x) - known - count, basis[known : known + count]
        if count < 1 or spare < 3:
            continue
        left = residuals - (basis[: known + count] @ residuals) @ basis[: known + count]
        variance = max(float(left @ left) / spare, float(np.mean(added**2 @ left**2)))
        if _as_normal(float(np.mean((added @ residuals) ** 2)) / variance, count, spare) > threshold:
            return True
    return False


def _extended(basis: Array, rows: Array, most: int) -> Array:
    """An orthonormal `basis` with up to `most` of `rows` added, skipping those that it already spans."""
    limit = len(basis) + most
    for row in rows:
        rest = row - (basis @ row) @ basis
        rest -= (basis @ rest) @ basis
        if len(basis) < limit and np.linalg.norm(rest) > 1e-11 * np.linalg.norm(row):
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return basis


def _as_normal(ratio: float, upper: int, lower: int) -> float:
    """An F ratio in standard deviations, by Paulson's approximation."""
    a, b, root = 2 / (9 * upper), 2 / (9 * lower), min(ratio, 1e30) ** (1 / 3)
    return float(((1 - b) * root - (1 - a)) / math.sqrt(a + b * root**2))
