"""Linear algebra on small matrices, where the cost of a call is greater than that of its arithmetic."""

from collections.abc import Callable

import numpy as np

from fitscope.arrays import Array

# The checks that np.linalg.eigh puts round this routine take three times as long as the routine. It is not
# public, so the wrapper stands in should it ever go. A failure gives NaN rather than an exception.
eigh: Callable[[Array], tuple[Array, Array]] = getattr(
    getattr(np.linalg, "_umath_linalg", None), "eigh_lo", np.linalg.eigh
)


def gram_of(system: Array) -> Array:
    """The dot product of each row with each, for one matrix or a batch of them."""
    rows, points = system.shape[-2:]
    if system.ndim == 2:
        if rows > 12 or points <= 3000:
            return system.dot(system.T)  # type: ignore[no-any-return]
        # On a few long rows, one dot product for each pair takes half the time of a matrix product.
        gram = np.empty((rows, rows))
        for i in range(rows):
            gram[i:, i] = np.vecdot(system[i:], system[i], out=gram[i, i:])
        return gram
    if rows in (2, 3, 5) and points > 500:
        # BLAS multiplies matrices in tiles of four rows, and is slow on the remainder.
        return np.asarray(np.vecdot(system[..., None, :], system[..., None, :, :]))
    return system @ system.mT
