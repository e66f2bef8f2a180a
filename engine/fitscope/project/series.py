"""What a step looks like against its data set: its curve, and its residuals."""

import numpy as np

from fitscope.arrays import Array, Indices, thinned
from fitscope.data import Dataset
from fitscope.inference.scatter import Scatter
from fitscope.step import Step

MAX_ERROR_BARS = 2_000
"""Longer data is drawn without them, in the window and in a figure alike."""
MAX_PREDICTED = 2_000
"""How many points stand for a model of several predictors."""


def follows_x(dataset: Dataset, step: Step) -> bool:
    """Whether the model depends on x alone, and so can be drawn as a line."""
    variables = dataset.variables
    return all(variables[name] is variables["x"] for name in step.problem.curve.model.variables)


def curve_at(step: Step, x: Array, values: Array | None = None) -> Array:
    """The curve of a model that follows x. `values` may give a batch of others, such as candidates."""
    curve = step.problem.curve
    variables = dict.fromkeys(curve.model.variables or ["x"], x)
    return curve.at(step.values if values is None else values, variables)


def fitted_points(dataset: Dataset, step: Step, most: int | None = None) -> tuple[Array, Array]:
    """x and the model's value at each point that was fitted, or at `most` of them."""
    rows = _rows(step, most)
    return _x_of(dataset, step, rows), step.problem.curve.at(step.values, step.problem.variables_at(rows))


def residual_points(dataset: Dataset, step: Step, most: int | None = None) -> tuple[Array, Array]:
    """x and the data's height above the model, in the sigmas that the statistics use."""
    rows = _rows(step, most)
    problem = step.problem if isinstance(rows, slice) else step.problem.subset(rows)
    with np.errstate(all="ignore"):
        return _x_of(dataset, step, rows), Scatter(problem, step.values).standardized


def _rows(step: Step, most: int | None) -> slice | Indices:
    count = step.problem.n_points
    return slice(None) if most is None or count <= most else thinned(count, most)


def _x_of(dataset: Dataset, step: Step, rows: slice | Indices) -> Array:
    source = step.problem.source_rows
    return dataset.x_values[rows if source is None else source[rows]]


def error_bars(dataset: Dataset, log_x: bool, log_y: bool) -> list[tuple[Array, Array]]:
    """The bars of each direction that has a sigma, as one line broken by NaN."""
    if dataset.y_values is None:
        return []
    used = ~dataset.excluded
    x, y = dataset.x_values[used, None], dataset.y_values[used, None]
    reach = np.array([-1.0, 0.0, 1.0, np.nan])

    def along(centre: Array, sigma: Array, log: bool) -> Array:
        ends = centre + sigma[used, None] * reach
        return np.ravel(np.maximum(ends, 1e-9 * centre) if log else ends)

    bars = []
    if dataset.sigma_values is not None:
        bars.append((np.repeat(x, len(reach)), along(y, dataset.sigma_values, log_y)))
    if dataset.x_sigma_values is not None:
        bars.append((along(x, dataset.x_sigma_values, log_x), np.repeat(y, len(reach))))
    return bars
