"""Remembers a run of any length in bounded memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from fitscope.arrays import Array
from fitscope.problem.curve import Curve
from fitscope.step import Step

CAPACITY = 2_000
_KEPT_WHOLE = 300
"""The first steps, where most happens, are never thinned."""


def _row(step: Step) -> list[float]:
    params = step.values.tolist() if _is_plain(step.problem.curve) else step.params.values()
    return [step.iteration, step.loss, *params]


@lru_cache(maxsize=8)
def _is_plain(curve: Curve) -> bool:
    """Whether its values are the model's parameters as they stand: none is locked, tied or recast."""
    own = tuple(name for name, node in curve.reported.items() if node.op == "symbol" and node.name == name)
    return own == curve.names == tuple(curve.reported)


@dataclass(frozen=True, eq=False)
class Trace:
    """Some steps of a run, at least one, and the same as a table for plotting."""

    steps: tuple[Step, ...]
    table: Array

    @classmethod
    def of(cls, steps: Iterable[Step]) -> Self:
        steps = tuple(steps)
        return cls(steps, np.array([_row(step) for step in steps]))

    @property
    def names(self) -> tuple[str, ...]:
        return self.steps[0].problem.curve.model.parameters

    @property
    def iterations(self) -> Array:
        return self.table[:, 0]

    @property
    def losses(self) -> Array:
        return self.table[:, 1]

    @property
    def params(self) -> Array:
        """One column for each of `names`."""
        return self.table[:, 2:]

    def until(self, iteration: int) -> Self:
        """The run as it stood at that iteration."""
        count = max(1, int(np.searchsorted(self.iterations, iteration, side="right")))
        return type(self)(self.steps[:count], self.table[:count])


class History:
    """The first steps, the latest one, and between them an even sample that thins as the run grows."""

    def __init__(self, first: Step) -> None:
        self._kept = [first]
        self._latest = first
        self._stride = 1
        self._table = np.empty((CAPACITY + 1, len(_row(first))))
        self._table[0] = _row(first)

    def add(self, step: Step) -> None:
        self._latest.linearization = None  # it can hold a whole Jacobian
        self._latest = step
        if step.iteration < _KEPT_WHOLE or step.iteration % self._stride == 0:
            self._table[len(self._kept)] = _row(step)
            self._kept.append(step)
            if len(self._kept) == CAPACITY:
                self._thin()

    def _thin(self) -> None:
        self._stride *= 2
        iterations = self._table[:CAPACITY, 0]
        keep = np.flatnonzero((iterations < _KEPT_WHOLE) | (iterations % self._stride == 0))
        self._table[: len(keep)] = self._table[keep]
        self._kept = [self._kept[i] for i in keep]

    def trace(self) -> Trace:
        """A copy, safe to hand to another thread."""
        steps = tuple(self._kept)
        if steps[-1] is not self._latest:
            self._table[len(steps)] = _row(self._latest)
            steps += (self._latest,)
        return Trace(steps, self._table[: len(steps)].copy())
