"""Starting values for the shared parameters of a global fit, from a few of its data sets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import substitute, symbol
from fitscope.many.member import SETBACKS
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.search import best_values


def candidates(
    problems: Sequence[Problem], count: int, start: Mapping[str, float], seed: int, progress: Progress
) -> Iterator[Array]:
    """Values for the last `count` parameters: those of each set by itself, and of all sets as one."""
    fits = []
    for problem in [*problems, _pooled(problems, count)]:
        if problem.n_points >= len(problem.names):
            with suppress(*SETBACKS):
                fits.append(best_values(problem, start, seed, progress)[-len(problems[0].names) :])
    if not fits:
        return
    yield np.median(fits, axis=0)[-count:]
    yield from (values[-count:] for values in fits)
    # Where terms are alike, a set by itself cannot tell which one is shared.
    first, nonlinear = problems[0], np.flatnonzero(~problems[0].linear)
    border = len(first.names) - count
    for own, shared in product(nonlinear[nonlinear < border], nonlinear[nonlinear >= border]):
        swapped = fits[0].copy()
        swapped[shared] = swapped[own]
        yield np.clip(swapped, first.lower, first.upper)[-count:]


def _pooled(problems: Sequence[Problem], count: int) -> Problem:
    """The sets as one, in which only their own linear parameters stay separate."""
    first, owners = problems[0], np.repeat(np.arange(len(problems)), [p.n_points for p in problems])
    variables = {name: np.concatenate([p.variables[name] for p in problems]) for name in first.variables}
    marks = {f"in set {i}": (owners == i) * 1.0 for i in range(1, len(problems))}
    own_linear = [name for name, linear in zip(first.names[:-count], first.linear, strict=False) if linear]
    shifts = {name: [f"{name} {mark}" for mark in marks] for name in own_linear}
    shifted = {
        symbol(name): sum((symbol(s) * symbol(m) for s, m in zip(names, marks, strict=True)), symbol(name))
        for name, names in shifts.items()
    }
    added = tuple(name for names in shifts.values() for name in names)
    curve = replace(
        first.curve,
        model=replace(first.curve.model, variables=(*first.curve.model.variables, *marks)),
        expression=substitute(first.curve.expression, shifted),
        names=added + first.names,
        reported={**first.curve.reported, **{name: symbol(name) for name in added}},
    )
    sigmas = [problem.sigma for problem in problems if problem.sigma is not None]
    return Problem(
        curve,
        variables | marks,
        np.concatenate([problem.y for problem in problems]),
        np.concatenate(sigmas) if sigmas else None,
        np.append(np.full(len(added), -np.inf), first.lower),
        np.append(np.full(len(added), np.inf), first.upper),
    )
