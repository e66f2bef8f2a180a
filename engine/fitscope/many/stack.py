"""Fits equally long curves as one batch of arrays, and keeps the answers that are beyond doubt."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Indices, Mask
from fitscope.formula import derivative, evaluate
from fitscope.inference.description import contradiction
from fitscope.many.curves import Curves
from fitscope.optimizers.batch import Batch, descend
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.verdicts.wording import UNCHECKED

_MOST_STEPS = 40
_MOST_INFLATION = 1e7
"""Of a variance, by correlation. Beyond it the normal equations lose digits that a single fit keeps."""


class Answers(NamedTuple):
    clean: Mask
    """The curves for which the rest holds. The others need a fit of their own."""
    values: Array
    errors: Array
    rss: Array
    n_points: Indices


@np.errstate(all="ignore")
def fit_stack(example: Problem, curves: Curves, progress: Progress) -> Answers:
    problem, counts, clean = _stacked(example, curves)
    starts = np.stack([curves.start[name] for name in problem.names], axis=1)
    clean &= ((problem.lower <= starts) & (starts <= problem.upper)).all(axis=1)
    batch = descend(problem, starts, max_steps=_MOST_STEPS, tolerance=1e-13, progress=progress)
    inverse, inflation = _inverse(batch.gram[:, :-1, :-1])
    slope = batch.gram[:, -1, :-1]
    step = -np.einsum("bij,bj->bi", inverse, slope)
    values, (size, variation) = batch.values + step, _sizes(problem)
    clean &= -np.vecdot(step, slope) <= 1e-14 * batch.rss + (10 * EPS) ** 2 * size
    clean &= ((problem.lower < values) & (values < problem.upper)).all(axis=1)
    clean &= (inflation < _MOST_INFLATION) & (size > 1e-280) & (size < 1e280)
    freedom = counts - len(problem.names)
    variance = np.maximum(batch.rss, EPS**2 * size) / freedom if problem.scale_errors else np.ones(len(size))
    # On exact data, a parameter that barely moves the curve is still in doubt.
    noticed = variance + 1e-14 * variation + 1e-24 * size
    clean &= _is_parabolic(problem, batch, inverse, noticed, clean & (batch.rss > 1e-2 * variation), clean)
    clean &= ~_is_mirrored(problem, batch, starts)
    reported, errors = _reported(problem, values, inverse * variance[:, None, None])
    return Answers(clean & np.isfinite(errors).all(axis=1), reported, errors, batch.rss, counts)


def messages_of(example: Problem, rss: Array, n_points: Indices) -> list[str]:
    """The message of each clean curve."""
    messages = [f"At a minimum. {UNCHECKED}"] * len(rss)
    if not example.scale_errors:
        for i, (total, dof) in enumerate(
            zip(rss.tolist(), (n_points - len(example.names)).tolist(), strict=True)
        ):
            if dof > 0 and (remark := contradiction(total / dof, dof)):
                messages[i] += f" {remark}"
    return messages


def _stacked(example: Problem, curves: Curves) -> tuple[Problem, Indices, Mask]:
    """The batch's problem, each curve's number of points, and which curves hold nothing to complain of."""
    y = np.asarray(curves.ys)
    variables = {name: np.asarray(curves.variables[name]) for name in example.variables}
    sigma = None if example.sigma is None else np.asarray(curves.per_point["sigma"])
    usable = np.asarray(curves.per_point["use"]) == 1 if "use" in curves.per_point else np.ones(y.shape, bool)
    is_sound = np.ones(len(y), dtype=bool) if sigma is None else ~(sigma <= 0).any(axis=1)
    for column in (y, *variables.values(), *([] if sigma is None else [sigma])):
        if not (finite := np.isfinite(column)).all():
            usable &= finite
            is_sound &= ~np.isinf(column).any(axis=1)
    if not usable.all():
        # A gap becomes a point of no weight, at a place where the curve has data.
        y, sigma = np.where(usable, y, 0.0), np.where(usable, 1.0 if sigma is None else sigma, np.inf)
        first = np.arange(len(y)), usable.argmax(axis=1), None
        variables = {name: np.where(np.isfinite(v), v, v[first]) for name, v in variables.items()}
    variables = {name: v[0] if (v == v[0]).all() else v for name, v in variables.items()}
    held = {name: v[0] if (v == v[0]).all() else v[:, None] for name, v in curves.fixed.items()}
    curve = replace(example.curve, held=held)
    counts = usable.sum(axis=1)
    problem = replace(example, curve=curve, variables=variables, y=y, sigma=sigma, source_rows=None)
    return problem, counts, is_sound & (counts > len(example.names))


def _inverse(matrices: Array) -> tuple[Array, Array]:
    """The inverse of each J'J, and the largest factor by which correlation inflates a variance."""
    diagonal = np.arange(matrices.shape[-1])
    scale = matrices[:, diagonal, diagonal] ** -0.5
    outer = scale[:, :, None] * scale[:, None, :]
    scaled = np.nan_to_num(matrices * outer, copy=False, posinf=0.0, neginf=0.0)
    scaled[:, diagonal, diagonal] = 1 + 16 * len(diagonal) * EPS
    inverse = np.linalg.inv(scaled)
    return inverse * outer, np.abs(inverse[:, diagonal, diagonal]).max(axis=1)


def _sizes(problem: Problem) -> tuple[Array, Array]:
    """The weighted sum of squares of each curve: about zero, and about its best flat line."""
    weights = np.ones(problem.n_points) if problem.sigma is None else 1 / problem.sigma
    heights = problem.y * weights
    misses = heights - (np.vecdot(heights, weights) / np.vecdot(weights, weights))[:, None] * weights
    return np.vecdot(heights, heights), np.vecdot(misses, misses)


def _is_mirrored(problem: Problem, batch: Batch, starts: Array) -> Mask:
    """Whether a parameter whose sign does not matter, such as a width, has ended with the other one."""
    mirrored = np.zeros(len(starts), dtype=bool)
    for i in np.flatnonzero(~problem.linear):
        if len(crossed := np.flatnonzero(batch.values[:, i] * starts[:, i] < 0)):
            values = batch.values[crossed]
            values[:, i] *= -1
            mirrored[crossed] |= problem.members(crossed).rss_of_each(values) <= batch.rss[crossed] * (
                1 + 1e-12
            )
    return mirrored


def _is_parabolic(
    problem: Problem, batch: Batch, inverse: Array, variance: Array, is_noisy: Mask, is_candidate: Mask
) -> Mask:
    """Whether the loss keeps to its parabola over three standard errors, where there is cause for doubt.

    A saddle does not, and neither does a parameter that could run to infinity.
    """
    holds = np.ones(len(variance), dtype=bool)
    for i in range(batch.values.shape[1]):
        is_loose = 10 * variance * inverse[:, i, i] > batch.values[:, i] ** 2
        if len(doubtful := np.flatnonzero(is_noisy | (is_candidate & is_loose))):
            move = 3 * inverse[doubtful, i] * np.sqrt(variance / inverse[:, i, i])[doubtful, None]
            members, values = problem.members(doubtful), batch.values[doubtful]
            for trial in (values - move, values + move):
                rise = (members.rss_of_each(trial) - batch.rss[doubtful]) / variance[doubtful]
                holds[doubtful] &= (rise > 4) & (rise < 100)
    return holds


def _reported(problem: Problem, values: Array, covariance: Array) -> tuple[Array, Array]:
    """All of the model's parameters, the locked and tied ones too, and their standard errors."""
    nodes, names = list(problem.curve.reported.values()), problem.names
    known = problem.curve.known(values[None])
    found = evaluate([*nodes, *(derivative(node, name) for node in nodes for name in names)], known)
    table = np.hstack([np.broadcast_to(column, (len(values), 1)) for column in found])
    slopes = table[:, len(nodes) :].reshape(len(values), len(nodes), len(names))
    return table[:, : len(nodes)], np.sqrt(np.vecdot(slopes @ covariance, slopes))
