"""A progress bar for a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

from fitscope.progress import Progress, unwatched

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} to go"


@contextmanager
def terminal_bar(title: str, delay: float = 0.5) -> Iterator[Progress]:
    """It appears on standard error once the work has taken `delay` seconds, and only on a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield unwatched
        return
    with tqdm(total=1.0, desc=title, bar_format=_LAYOUT, delay=delay, leave=False, miniters=0) as bar:

        def advance(fraction: float) -> None:
            bar.update(max(0.0, min(fraction, 0.999) - bar.n))

        yield advance
