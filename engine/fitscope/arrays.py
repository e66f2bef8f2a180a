"""Array types shared by the whole engine, and samples of rows."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

EPS = float(np.finfo(np.float64).eps)

# glibc hands freed memory back to the system, and faults it in again for the next temporary, until it has
# seen one large block freed (M_MMAP_THRESHOLD in mallopt(3)). That is a third of the time of a mid-sized fit.
np.empty(30 << 20, np.uint8)


def thinned(count: int, most: int) -> Indices:
    """At most `most` evenly spread indices below `count`, the first and last among them."""
    return np.arange(count) if count <= most else np.linspace(0, count - 1, most).round().astype(np.intp)


def scattered(count: int, most: int) -> Indices:
    """At most `most` rising indices below `count`, and the same each time.

    One is drawn from each of equal stretches: even strides would beat against a periodic signal.
    """
    edges = np.arange(min(count, most) + 1) * count // min(count, most)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:], dtype=np.intp)
