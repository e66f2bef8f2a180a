"""The least-squares problem near one point, compressed from n rows to a small square matrix.

With Jacobian J and residuals r, everything that a step or an error bar needs is in the Gram matrix of
[J | r], which is cheap to accumulate. It squares the condition number, though, so where that would cost
digits the triangular factor of [J | r] is computed instead.
"""

import math
from collections.abc import Callable
from functools import cached_property
from operator import mul, truediv
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.problem.algebra import eigh, gram_of

RANK_TOLERANCE = 1e-14
"""Singular values below this fraction of the largest are rounding error."""
_ABSORBED = 5e-14
_CONDITION = 3e5

Bowl = tuple[list[float], Array, list[float]]
"""The scaled loss along its principal axes: the curvatures, the axes as columns, and the slopes.

The numbers are Python floats, which at these sizes are faster than arrays.
"""


class Spectrum(NamedTuple):
    """The singular value decomposition J/scale = U diag(singular) directions, largest first."""

    singular: Array
    directions: Array
    projections: Array
    """The residuals along each column of U."""


class Spread(NamedTuple):
    """What the inverse of the Gram matrix says, where every parameter is determined."""

    errors: list[float]
    """Of each parameter, were the residuals' standard deviation 1."""
    condition: float
    promise: float
    """The fall in the sum of squares that a full step would bring."""


class Linearization:
    def __init__(self, gram: Array, factorize: Callable[[], Array]) -> None:
        self.gram = gram
        self._factorize = factorize
        squares = gram.diagonal().tolist()
        self.rss: float = squares.pop()
        total = sum(squares)
        self.is_finite = math.isfinite(total + self.rss)
        self._squares_fit = not squares or (total < 1e290 and min(squares) > 1e-290)
        if self._squares_fit:
            self.lengths = list(map(math.sqrt, squares))

    @classmethod
    def of_system(cls, system: Array) -> Linearization:
        """From the columns of J and then r, as rows."""
        return cls(gram_of(system), lambda: triangle(system.T))

    @classmethod
    def of_root(cls, root: Array) -> Linearization:
        with np.errstate(all="ignore"):
            return cls(root.T @ root, lambda: root)

    def __reduce__(self) -> tuple[object, ...]:
        return Linearization.of_root, (self.root,)

    @cached_property
    def root(self) -> Array:
        """A small matrix with the same Gram matrix as [J | r], found without squaring."""
        return self._factorize()

    @property
    def gradient(self) -> Array:
        """J'r, which is half the gradient of the sum of squares."""
        return self.gram[-1, :-1]

    @cached_property
    def lengths(self) -> list[float]:
        """The length of each column of J: the natural unit of each parameter is its reciprocal."""
        return list(np.asarray(np.hypot.reduce(self.root[:, :-1], axis=0, initial=0.0)).tolist())

    @cached_property
    def norms(self) -> Array:
        """`lengths` as an array."""
        return np.array(self.lengths)

    @property
    def has_overflowed(self) -> bool:
        """Whether the slopes are too steep for any step or error to be worked out."""
        return not (self._squares_fit or np.isfinite(self.norms).all())

    def spectrum(
        self, scale: Array, moving: Mask | None = None, *, condition: float = _CONDITION
    ) -> Spectrum:
        """Of the columns in `moving`, divided by the positive `scale`.

        The Gram matrix serves up to a condition number of `condition`, at a relative error of
        eps * condition^2.
        """
        if moving is not None:
            return self.of_columns(moving).spectrum(scale[moving], condition=condition)
        if bowl := self._bowl_from_gram(scale, condition):
            curvatures, axes, slopes = bowl
            singular = np.sqrt(curvatures[::-1])
            return Spectrum(singular, axes.T[::-1], slopes[::-1] / singular)
        return self._spectrum_from_root(scale)

    def bowl(self, scale: Array) -> Bowl:
        """The spectrum in the form that a step needs, less the directions that are rounding error."""
        if bowl := self._bowl_from_gram(scale, _CONDITION):
            return bowl
        singular, directions, projections = self._spectrum_from_root(scale)
        rank = np.count_nonzero(singular > np.maximum(RANK_TOLERANCE * singular[:1], 1e-100))
        return (singular**2).tolist()[:rank], directions[:rank].T, (singular * projections).tolist()[:rank]

    @cached_property
    def spread(self) -> Spread | None:
        """None where the Gram matrix is too near singular to tell."""
        if not (bowl := self._bowl_from_gram(np.array(self.lengths), _CONDITION)):
            return None
        curvatures, axes, slopes = bowl
        give = [1 / curvature for curvature in curvatures]
        errors = list(map(truediv, map(math.sqrt, (axes * axes).dot(give).tolist()), self.lengths))
        promise = sum(map(mul, map(mul, slopes, give), slopes))
        return Spread(errors, math.sqrt(curvatures[-1] * give[0]), promise)

    def _bowl_from_gram(self, scale: Array, condition: float) -> Bowl | None:
        if not (condition and self._squares_fit and self.lengths):
            return None
        rows = self.gram[:, :-1] / scale
        squares, axes = eigh(rows[:-1] / scale[:, None])
        curvatures = squares.tolist()
        if not curvatures[0] * condition * condition > curvatures[-1]:
            return None
        return curvatures, axes, rows[-1].dot(axes).tolist()

    def _spectrum_from_root(self, scale: Array) -> Spectrum:
        left, singular, directions = np.linalg.svd(self.root[:, :-1] / scale, full_matrices=False)
        return Spectrum(singular, directions, self.root[:, -1].dot(left))

    def of_columns(self, moving: Mask) -> Linearization:
        """The linearization in the `moving` parameters, with the others held."""
        kept = np.append(moving, True)
        return Linearization(self.gram[kept][:, kept], lambda: self.root[:, kept])

    def newton_step(self, moving: Mask | None = None) -> Array:
        """The shortest undamped step of the `moving` parameters to the least sum of squares."""
        scale = np.where(self.norms > 0, self.norms, 1.0)
        singular, directions, projections = self.spectrum(scale, moving, condition=1e2)
        rank = int(np.count_nonzero(singular > RANK_TOLERANCE * singular[:1]))
        step = np.zeros(len(scale))
        step[slice(None) if moving is None else moving] = (
            projections[:rank] / singular[:rank] @ directions[:rank]
        )
        return -step / scale

    def shifted(self, step: Array) -> Linearization:
        """What this linearization predicts of the point that is `step` away."""
        move = np.array([*step.tolist(), 1.0])

        def factorize() -> Array:
            return np.column_stack([self.root[:, :-1], self.root.dot(move)])

        if not self._squares_fit:
            return Linearization.of_root(factorize())
        gram = self.gram.copy()
        gram[-1] = gram[:, -1] = slopes = self.gram.dot(move)
        gram[-1, -1] = slopes.dot(move)
        return Linearization(gram, factorize)

    def eliminating(self, solved: Mask) -> Linearization:
        """The linearization in the other parameters, with the `solved` ones always at their best."""
        columns = np.flatnonzero(solved)
        norms = self.norms[columns]
        left, singular, _ = np.linalg.svd(self.root[:, columns] / np.where(norms > 0, norms, 1.0))
        rank = int(np.count_nonzero(singular > RANK_TOLERANCE * singular[:1]))
        rest = Linearization.of_root(left[:, rank:].T @ self.root[:, np.append(~solved, True)])
        # What remains of a column that the solved ones reproduce is rounding error, not a direction.
        absorbed = rest.norms < _ABSORBED * self.norms[~solved]
        return Linearization.of_root(rest.root * np.append(~absorbed, True)) if absorbed.any() else rest


def triangle(tall: Array) -> Array:
    """The square R of a QR decomposition."""
    root = np.asarray(np.linalg.qr(tall, mode="r"))
    missing = root.shape[1] - root.shape[0]
    return np.pad(root, ((0, missing), (0, 0))) if missing else root
