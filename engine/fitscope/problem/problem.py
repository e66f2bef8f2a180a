"""A curve, the data that it should pass through, and how misses are counted."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.formula import linear_names
from fitscope.formula.tape import Value
from fitscope.problem.algebra import gram_of, sum_of_squares
from fitscope.problem.blocks import BLOCK_ROWS, over_blocks
from fitscope.problem.curve import Curve
from fitscope.problem.linearization import Linearization, triangle

Rows = slice | Indices
ALL = slice(None)


class Misfit(Protocol):
    """Residuals other than (curve - y)/sigma, whose squares still add up to what is minimised."""

    def residuals(self, problem: Problem, values: Array, rows: Rows) -> Array: ...

    def system(
        self, problem: Problem, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool
    ) -> Array: ...

    def telling(self, heights: Array) -> Array:
        """The weighted y, as far as its rounding error reaches the fit."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Implements `Objective`. `residuals`, `system` and `gram` also take a batch of values."""

    curve: Curve
    variables: Mapping[str, Array]
    y: Array
    """In a batch of data sets, one row for each."""
    sigma: Array | None
    lower: Array
    upper: Array
    source_rows: Indices | None = None
    """Each point's index in the user's data, where some rows were left out."""
    scale_errors: bool = True
    """Whether errors come from the scatter of the residuals rather than from `sigma` alone."""
    misfit: Misfit | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.curve.names

    @cached_property
    def n_points(self) -> int:
        return int(self.y.shape[-1])

    @property
    def rows(self) -> Indices:
        """Each point's index in the user's data."""
        return np.arange(self.n_points) if self.source_rows is None else self.source_rows

    @cached_property
    def data_norm(self) -> float:
        heights = self.y if self.sigma is None else self.y / self.sigma
        telling = (heights if self.misfit is None else self.misfit.telling(heights)).ravel()
        return math.sqrt(sum_of_squares(telling))

    @cached_property
    def linear(self) -> Mask:
        """The unbounded parameters that one linear solve sets to their best."""
        unbounded = np.isinf(self.lower) & np.isinf(self.upper) & (self.misfit is None)
        candidates = tuple(name for name, free in zip(self.names, unbounded, strict=True) if free)
        chosen = linear_names(self.curve.expression, candidates)
        return np.array([name in chosen for name in self.names], dtype=bool)

    def holding(self, held: Mapping[str, Value]) -> Problem:
        """The problem with more parameters locked."""
        free = [i for i, name in enumerate(self.names) if name not in held]
        return replace(self, curve=self.curve.holding(held), lower=self.lower[free], upper=self.upper[free])

    def subset(self, rows: Rows) -> Problem:
        """The problem on some of its points."""
        return replace(
            self,
            variables={name: np.ascontiguousarray(v[..., rows]) for name, v in self.variables.items()},
            y=np.ascontiguousarray(self.y[..., rows]),
            sigma=None if self.sigma is None else np.ascontiguousarray(self.sigma[..., rows]),
            source_rows=None if self.source_rows is None else self.source_rows[rows],
        )

    def members(self, chosen: Rows) -> Problem:
        """The problem of some members of a batch, where the data or a lock differs between them."""

        def pick(value: Value) -> Value:
            return value[chosen] if np.ndim(value) == 2 else value

        parts: list[Value] = [self.y, self.sigma, *self.variables.values(), *self.curve.held.values()]
        if all(np.ndim(part) < 2 for part in parts):
            return self
        curve = replace(self.curve, held={name: pick(value) for name, value in self.curve.held.items()})
        variables = {name: pick(column) for name, column in self.variables.items()}
        return replace(self, curve=curve, variables=variables, y=pick(self.y), sigma=pick(self.sigma))

    def blocks(self) -> Iterator[slice]:
        return (slice(first, first + BLOCK_ROWS) for first in range(0, self.n_points, BLOCK_ROWS))

    def variables_at(self, rows: Rows) -> Mapping[str, Array]:
        return self.variables if rows is ALL else {name: v[..., rows] for name, v in self.variables.items()}

    def plain_residuals(self, values: Array, rows: Rows = ALL) -> Array:
        """(curve - y)/sigma, whatever the misfit."""
        with np.errstate(all="ignore"):
            misses = self.curve.at(values, self.variables_at(rows)) - self.y[..., rows]
            return misses if self.sigma is None else misses / self.sigma[..., rows]

    def residuals(self, values: Array, rows: Rows = ALL) -> Array:
        if self.misfit is None:
            return self.plain_residuals(values, rows)
        with np.errstate(all="ignore"):
            return self.misfit.residuals(self, values, rows)

    def plain_system(self, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool) -> Array:
        y = self.y if rows is ALL else self.y[..., rows]
        shape = len(self.curve.names if wanted is None else wanted) + 1, y.shape[-1]
        out = np.empty(shape if values.ndim == 1 else values.shape[:-1] + shape)
        curve = self.curve.fill(out, values, self.variables_at(rows), wanted, limits=limits)
        np.subtract(curve, y, out[..., -1, :])
        if self.sigma is not None:
            out /= self.sigma[..., None, rows]
        return out

    @np.errstate(all="ignore")
    def system(
        self, values: Array, rows: Rows = ALL, wanted: Sequence[str] | None = None
    ) -> tuple[Array, Array]:
        """The residuals' derivatives by `wanted` as rows, with the residuals last; and its Gram matrix."""
        system = self._system(values, rows, wanted, False)
        gram = gram_of(system)
        if values.ndim == 1:
            if _has_lost_slopes(gram):
                system = self._system(values, rows, wanted, True)
                gram = gram_of(system)
        elif len(redo := np.flatnonzero(np.isfinite(gram[:, -1, -1]) & ~np.isfinite(gram.sum((1, 2))))):
            system[redo] = again = self.members(redo)._system(values[redo], rows, wanted, True)
            gram[redo] = gram_of(again)
        return system, gram

    def _system(self, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool) -> Array:
        if self.misfit is None:
            return self.plain_system(values, rows, wanted, limits)
        return self.misfit.system(self, values, rows, wanted, limits)

    def gram(self, values: Array, wanted: Sequence[str] | None = None) -> Array:
        if self.n_points <= BLOCK_ROWS:
            return self.system(values, ALL, wanted)[1]
        return self._summed(lambda rows: self.system(values, rows, wanted)[1], values)

    @np.errstate(all="ignore")
    def rss_of_each(self, values: Array) -> Array:
        if self.n_points <= BLOCK_ROWS:
            misses = self.residuals(values)
            return np.asarray(np.vecdot(misses, misses))
        return self._summed(
            lambda rows: gram_of(self.residuals(values, rows)[..., None, :])[..., 0, 0], values
        )

    @np.errstate(all="ignore")
    def _summed(self, work: Callable[[slice], Array], values: Array) -> Array:
        if values.ndim > 1:
            return np.asarray(sum(map(work, self.blocks())))
        return np.asarray(sum(over_blocks(work, self.n_points, len(values) + 1)))

    def rss(self, values: Array) -> float:
        return float(self.rss_of_each(values))

    def loss_and_gradient(self, values: Array, rows: Indices | None = None) -> tuple[float, Array]:
        last = (self.gram(values) if rows is None else self.system(values, rows)[1])[-1]
        count = self.n_points if rows is None else len(rows)
        return float(last[-1]) / (2 * count), last[:-1] / count

    @np.errstate(all="ignore")
    def linearize(self, values: Array, wanted: Sequence[str] | None = None) -> Linearization:
        if self.n_points <= BLOCK_ROWS:
            local = Linearization.of_system(self._system(values, ALL, wanted, False))
            return local if local.is_finite else Linearization.of_system(self.system(values, ALL, wanted)[0])

        def factorize() -> Array:
            parts = [triangle(self.system(values, rows, wanted)[0].T) for rows in self.blocks()]
            return triangle(np.concatenate(parts))

        return Linearization(self.gram(values, wanted), factorize)


def _has_lost_slopes(gram: Array) -> bool:
    """Whether the residuals are finite although a derivative is not."""
    squares = gram.diagonal().tolist()
    return not math.isfinite(sum(squares)) and math.isfinite(squares[-1])
