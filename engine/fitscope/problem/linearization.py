"""The least-squares problem near one point, compressed from n rows to a small square matrix.

With Jacobian J and residuals r, everything that a step or an error bar needs is in the Gram matrix of
[J | r], which is cheap to accumulate. It squares the condition number, though, so where that would cost
digits the triangular factor of [J | r] is computed instead.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask

RANK_TOLERANCE = 1e-14
"""Singular values below this fraction of the largest are rounding error."""
_ABSORBED = 5e-14


class Spectrum(NamedTuple):
    """The singular value decomposition J/scale = U diag(singular) directions, largest first."""

    singular: Array
    directions: Array
    projections: Array
    """The residuals along each column of U."""


class Linearization:
    def __init__(self, gram: Array, factorize: Callable[[], Array]) -> None:
        self.gram = gram
        self._factorize = factorize
        self.rss = float(gram[-1, -1])
        self.gradient: Array = gram[-1, :-1]
        """J'r, which is half the gradient of the sum of squares."""
        squares = gram.diagonal()[:-1]
        self._squares_fit = all(1e-290 < square < 1e290 for square in squares.tolist())
        if self._squares_fit:
            self.norms = np.sqrt(squares)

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

    @cached_property
    def norms(self) -> Array:
        """The length of each column of J: the natural unit of each parameter is its reciprocal."""
        return np.asarray(np.hypot.reduce(self.root[:, :-1], axis=0, initial=0.0))

    @property
    def has_overflowed(self) -> bool:
        """Whether the slopes are too steep for any step or error to be worked out."""
        return not (self._squares_fit or np.isfinite(self.norms).all())

    def spectrum(self, scale: Array, moving: Mask | None = None, *, condition: float = 3e5) -> Spectrum:
        """Of the columns in `moving`, divided by the positive `scale`.

        The Gram matrix serves up to a condition number of `condition`, at a relative error of
        eps * condition^2.
        """
        columns = slice(len(scale)) if moving is None else np.flatnonzero(moving)
        scale = scale if moving is None else scale[columns]
        if self._squares_fit and len(scale):
            rows = self.gram[:, columns] / scale
            squares, vectors = np.linalg.eigh(rows[columns] / scale[:, None])
            if squares[0] * condition**2 > squares[-1]:
                singular, directions = np.sqrt(squares[::-1]), vectors.T[::-1]
                return Spectrum(singular, directions, directions.dot(rows[-1]) / singular)
        left, singular, directions = np.linalg.svd(self.root[:, columns] / scale, full_matrices=False)
        return Spectrum(singular, directions, self.root[:, -1] @ left)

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
        move = np.eye(len(step) + 1)
        move[:-1, -1] = step
        if not self._squares_fit:
            return Linearization.of_root(self.root @ move)
        return Linearization(move.T @ self.gram @ move, lambda: self.root @ move)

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
