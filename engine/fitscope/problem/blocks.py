"""Long data is evaluated in blocks, so that temporaries stay in the cache, and on several cores."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fitscope.arrays import Array

BLOCK_ROWS = 10_000
"""The longest dot product that OpenBLAS keeps on the calling thread."""
_BLOCK_CELLS = 250_000
_MOST_BLOCKS_JOINED = 5
_ROWS_A_THREAD = 120_000
_MOST_THREADS = 4
"""More would only wait for the interpreter's lock."""

give_way: ContextVar[Callable[[], object]] = ContextVar("give_way", default=lambda: None)
"""Called before each block, on every core. A window waits in it, to have a core for painting."""


def over_blocks(work: Callable[[slice], Array], count: int, width: int) -> list[Array]:
    """`work` on each block of `count` rows, in order. It handles `width` numbers for each row.

    The blocks do not depend on the number of cores, so neither does the rounding of their sum.
    """
    size = BLOCK_ROWS * max(1, min(_BLOCK_CELLS // (BLOCK_ROWS * width), _MOST_BLOCKS_JOINED))
    edges = sorted({*range(0, count, size), count - count % BLOCK_ROWS, count})
    blocks, wait = list(map(slice, edges, edges[1:])), give_way.get()

    @np.errstate(all="ignore")
    def share(part: int) -> list[Array]:
        answers = []
        for rows in blocks[part * len(blocks) // threads : (part + 1) * len(blocks) // threads]:
            wait()
            answers.append(work(rows))
        return answers

    threads = max(1, min(count // _ROWS_A_THREAD, _cores()))
    if threads == 1:
        return share(0)
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(share, range(1, threads))
        return [answer for part in (share(0), *others) for answer in part]


@cache
def _cores() -> int:
    """OMP_NUM_THREADS limits them, as it does for numpy."""
    usable = os.process_cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable, _MOST_THREADS, int(asked) if asked.isdecimal() else usable)
