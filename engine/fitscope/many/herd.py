"""The short data sets of a global fit, settled side by side as batches of arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Mask
from fitscope.optimizers.batch import damped_steps, lengths
from fitscope.problem import Problem

_CELLS = 16_000
_MOST_STEPS = 14
_PRECISION = 1e-10
"""In standard errors."""
_INDEPENDENT = 1e-4
"""The least share of a parameter's effect that those before it must leave unexplained."""


class Part(NamedTuple):
    """One data set, with its own parameters at their best for some shared values."""

    own: Array
    rss: float
    reduced: Array
    """The root of its linearization in the shared parameters, once its own are eliminated."""


class Herd:
    """Sets of about one length. The shorter are padded with points of no weight."""

    def __init__(self, problems: Sequence[Problem], indices: list[int]) -> None:
        self.indices, members = indices, [problems[i] for i in indices]
        counts = np.array([member.n_points for member in members])[:, None]
        places = np.arange(counts.max())
        cells = np.cumsum(counts)[:, None] - counts + np.minimum(places, counts - 1)
        sigmas = [np.ones(m.n_points) if m.sigma is None else m.sigma for m in members]
        first = members[0]
        held = {name: np.array([[m.curve.held[name]] for m in members]) for name in first.curve.held}
        self._problem = replace(
            first,
            curve=replace(first.curve, held=held),
            variables={v: np.concatenate([m.variables[v] for m in members])[cells] for v in first.variables},
            y=np.concatenate([member.y for member in members])[cells],
            sigma=np.where(places < counts, np.concatenate(sigmas)[cells], np.inf),
            source_rows=None,
        )
        self._counts, self._norms = counts[:, 0], np.array([member.data_norm for member in members])

    def settle(self, shared: Array, own: Sequence[Array]) -> Iterator[tuple[int, Part]]:
        """The sets that plain steps bring to a well-determined minimum inside their bounds, by index."""
        problem, size = self._problem, len(own[0])
        values = np.hstack([[own[i] for i in self.indices], np.tile(shared, (len(self.indices), 1))])
        is_clean = self._descend(values, size)
        system = problem.system(values)[0]
        is_clean &= np.isfinite(system).all(axis=(1, 2))
        if not len(clean := np.flatnonzero(is_clean)):
            return
        roots = np.asarray(np.linalg.qr(system[clean].mT, mode="r"))
        norms = np.linalg.norm(roots, axis=1)
        is_determined = (np.abs(roots.diagonal(axis1=1, axis2=2)) > _INDEPENDENT * norms)[:, :-1].all(axis=1)
        for i, root, norm in zip(
            clean[is_determined], roots[is_determined], norms[is_determined], strict=True
        ):
            yield self.indices[i], Part(values[i, :size], float(norm[-1] ** 2), root[size:, size:])

    def _descend(self, values: Array, size: int) -> Mask:
        """Moves the first `size` columns of `values`. True where the steps shrank to nothing."""
        problem, live = self._problem, np.arange(len(values))
        is_settled, longest = np.full(len(values), not size), np.full(len(values), np.inf)
        for _ in range(_MOST_STEPS if size else 0):
            gram = problem.members(live).gram(values[live], problem.names[:size])
            step = damped_steps(gram, 0.0)
            length, rss = lengths(step, gram), gram[:, -1, -1]
            values[live, :size] += step
            is_inside = ((problem.lower < values[live]) & (values[live] < problem.upper))[:, :size].all(
                axis=1
            )
            is_done = length <= _PRECISION * np.sqrt(rss / self._counts[live]) + 10 * EPS * self._norms[live]
            is_settled[live[is_done & is_inside]] = True
            if not (going := is_inside & ~is_done & (length < longest)).any():
                break
            live, longest = live[going], length[going] / 2
        return is_settled


def herds(problems: Sequence[Problem]) -> Iterator[Herd]:
    """Of the sets that are short, plain least squares and alike in all but their numbers."""
    first = problems[0]
    indices: list[int] = []
    for i in sorted(range(len(problems)), key=lambda i: problems[i].n_points):
        problem = problems[i]
        if (
            problem.misfit
            or not len(first.names) < problem.n_points <= _CELLS // 4
            or _form(problem) != _form(first)
        ):
            continue
        if (len(indices) + 1) * problem.n_points > _CELLS:
            yield Herd(problems, indices)
            indices = []
        indices.append(i)
    if indices:
        yield Herd(problems, indices)


def _form(problem: Problem) -> tuple[object, ...]:
    return problem.curve.expression, problem.names, problem.lower.tobytes(), problem.upper.tobytes()
