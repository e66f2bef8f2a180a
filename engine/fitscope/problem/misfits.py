"""Gives a plain problem its weights, errors in x and robust loss, and refuses data that they do not suit."""

from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.errors import InputError
from fitscope.problem.deviance import Poisson, Relative
from fitscope.problem.inputs import as_number
from fitscope.problem.orthogonal import Orthogonal
from fitscope.problem.problem import Problem
from fitscope.problem.robust import Robust
from fitscope.problem.weighting import Loss, Weights
from fitscope.words import name_rows


def with_weights(problem: Problem, weights: Weights) -> Problem:
    """A likelihood also gets a sigma from the observed y, which makes a fair stand-in without the misfit."""
    y = problem.y
    if problem.sigma is not None:
        if weights not in (Weights.AUTO, Weights.SIGMA):
            raise InputError(f"Both sigma and the weighting {weights.value!r} are given. Choose one.")
        _refuse(problem, problem.sigma <= 0, "sigma must be above zero, but is not in {}.")
        return problem
    if weights == Weights.SIGMA:
        raise InputError("Weighting by sigma needs the sigma of each y. Choose its column.")
    if weights == Weights.RELATIVE:
        wrong = y <= 0 if (y > 0).sum() >= (y < 0).sum() else y >= 0
        _refuse(problem, wrong, "Relative weights need every y on one side of zero, which fails in {}.")
        return replace(problem, sigma=np.abs(y), misfit=Relative())
    if weights == Weights.POISSON:
        _refuse(problem, y < 0, "Poisson weights need counts, but y is negative in {}.")
        if not problem.scale_errors:
            advice = "Fit the raw counts, or rescale the errors if y is only proportional to them."
            fractional = np.abs(y - np.round(y)) > 1e-9 * y
            _refuse(problem, fractional, "Poisson weights need counts, but y is not whole in {}. " + advice)
        smallest = y[y > 0].min() if y.any() else 1.0
        return replace(problem, sigma=np.sqrt(np.maximum(y, smallest)), misfit=Poisson())
    return problem


def with_x_errors(problem: Problem, x_sigma: Array) -> Problem:
    """`x_sigma` has an entry for every row of the user's data, used or not."""
    if problem.sigma is None or problem.misfit is not None:
        raise InputError("Errors in x need a sigma of y as well, to weigh a miss in x against one in y.")
    variables = list(problem.variables)
    if len(variables) > 1 and "x" not in variables:
        raise InputError("Errors in x need to know which predictor is x. Call it x in the formula.")
    rows = problem.rows
    _refuse(problem, x_sigma[rows] < 0, "The sigma of x is negative in {}.")
    return replace(
        problem, source_rows=rows, misfit=Orthogonal("x" if "x" in variables else variables[0], x_sigma)
    )


def with_loss(problem: Problem, loss: Loss, scale: float | None) -> Problem:
    if loss == Loss.SQUARED:
        if scale is not None:
            raise InputError("loss_scale belongs to a robust loss. Choose huber, soft-l1 or cauchy.")
        return problem
    if scale is not None and (scale := as_number("The scale of the loss", scale)) <= 0:
        raise InputError(f"The scale of the loss must be above zero, not {scale:g}.")
    return replace(problem, scale_errors=True, misfit=Robust(loss, problem, scale))


def _refuse(problem: Problem, wrong: Mask, message: str) -> None:
    if wrong.any():
        raise InputError(message.format(name_rows(problem.rows[wrong])))
