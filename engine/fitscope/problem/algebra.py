"""The linear algebra of every step, by the calls that are quickest for its shapes."""

from collections.abc import Callable

import numpy as np

from fitscope.arrays import Array
from fitscope.problem.blocks import BLOCK_ROWS

# The checks that np.linalg.eigh puts round this routine take three times as long as the routine. It is not
# public, so the wrapper stands in should it ever go. A failure gives NaN rather than an exception.
eigh: Callable[[Array], tuple[Array, Array]] = getattr(
    getattr(np.linalg, "_umath_linalg", None), "eigh_lo", np.linalg.eigh
)


def sum_of_squares(column: Array) -> float:
    # A longer dot product would wake the threads of BLAS, which then spin on the cores that the fit needs.
    return float(column.dot(column) if len(column) <= BLOCK_ROWS else np.einsum("i,i", column, column))


def gram_of(system: Array) -> Array:
    """The dot product of each row with each, for one matrix or a batch of them."""
    rows, points = system.shape[-2:]
    if rows > 12 or points <= 3000:
        if system.ndim == 2:
            return system.dot(system.T)  # type: ignore[no-any-return]
        if rows in (2, 3, 5) and points > 500:
            # BLAS multiplies matrices in tiles of four rows, and is slow on the remainder.
            return np.asarray(np.vecdot(system[..., None, :], system[..., None, :, :]))
        return np.asarray(system @ system.mT)
    if system.ndim == 2 and points > BLOCK_ROWS and not points % BLOCK_ROWS:
        return np.asarray(gram_of(system.reshape(rows, -1, BLOCK_ROWS).swapaxes(0, 1)).sum(axis=0))
    # On a few long rows, one dot product for each pair takes half the time of a matrix product.
    gram = np.empty((*system.shape[:-1], rows))
    for i in range(rows):
        later, row, out = system[..., i:, :], system[..., i, None, :], gram[..., i, i:]
        np.vecdot(later, row, out=out)
        gram[..., i:, i] = out
    return gram
