"""Confidence bands for the curve, and prediction bands for new measurements."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.inference.scatter import Scatter
from fitscope.problem.deviance import Poisson
lazy from fitscope.result import Result


class Band(NamedTuple):
    """Each entry is an interval at its own x, not an envelope of the whole curve."""

    y: Array
    error: Array
    low: Array
    high: Array


@np.errstate(all="ignore")
def band_at(result: Result, variables: Mapping[str, Array], level: float, replicates: int = 0) -> Band:
    """For the mean of so many new measurements, or with none for the curve itself."""
    curve, uncertainty = result.problem.curve, result.uncertainty
    columns = np.broadcast_arrays(*variables.values())
    flat = {name: column.ravel() for name, column in zip(variables, columns, strict=True)}
    y = curve.at(result.values, flat)
    slopes = np.empty((len(curve.names), len(y)))
    curve.fill(slopes, result.values, flat, limits=True)
    error = np.where(np.isfinite(y), uncertainty.of_gradients(slopes.T), np.nan)
    if replicates:
        noise = math.sqrt(uncertainty.variances.point / replicates) * uncertainty.scatter.sigma_at(flat, y)
        error = np.hypot(error, noise)
    reach = np.where(error == 0, 0.0, error * uncertainty.multiplier(level))
    parts = y, error, np.maximum(y - reach, _least_y(uncertainty.scatter, y)), y + reach
    return Band(*(part.reshape(columns[0].shape) for part in parts))


def _least_y(scatter: Scatter, y: Array) -> Array | float:
    return np.minimum(y, 0.0) if isinstance(scatter.misfit, Poisson) else -math.inf
