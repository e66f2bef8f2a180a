"""Histograms and Q-Q points, ready to draw."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri

from fitscope.arrays import Array

_MOST_POINTS = 1_000


class Histogram(NamedTuple):
    edges: Array
    counts: Array
    normal_x: Array
    normal_counts: Array
    """What normal noise of the same mean and deviation would put in a bin at each `normal_x`."""


class QuantilePlot(NamedTuple):
    normal: Array
    observed: Array
    line: Array
    """Where `observed` would lie if it were normal: the line through the quartiles."""


@np.errstate(all="ignore")
def histogram(values: Array, trim: float = 0.0) -> Histogram:
    """`trim` is the fraction at each end that is left off the axis."""
    values = values[np.isfinite(values)]
    if not len(values):
        return Histogram(np.array([0.0, 1.0]), np.zeros(1), np.zeros(0), np.zeros(0))
    low, high = np.quantile(values, [trim, 1 - trim])
    margin = 1e-12 * max(abs(low), abs(high)) or 0.5
    edges = np.linspace(low - margin, high + margin, int(np.clip(3 * np.cbrt(len(values)), 5, 60)) + 1)
    x, spread = np.linspace(edges[0], edges[-1], 101), values.std()
    density = np.exp(-(((x - values.mean()) / spread) ** 2) / 2) / spread / math.sqrt(math.tau)
    counts = np.histogram(values, edges)[0].astype(np.float64)
    return Histogram(edges, counts, x, np.nan_to_num(density * len(values) * (edges[1] - edges[0])))


def quantile_plot(values: Array) -> QuantilePlot:
    """Long data is thinned evenly along the normal axis, which keeps its tails whole."""
    observed = np.sort(values[np.isfinite(values)])
    if not len(observed):
        return QuantilePlot(observed, observed, observed)
    normal = ndtri((np.arange(len(observed)) + 0.625) / (len(observed) + 0.25))
    lower, upper = np.quantile(observed, [0.25, 0.75])
    if len(observed) > _MOST_POINTS:
        kept = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], _MOST_POINTS)))
        normal, observed = normal[kept], observed[kept]
    return QuantilePlot(normal, observed, (lower + upper) / 2 + normal * (upper - lower) / (2 * ndtri(0.75)))
