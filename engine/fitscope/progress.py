"""How long work reports progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called often with the fraction done. It cancels the work by raising `Cancelled`."""


def unwatched(fraction: float) -> None:
    """The progress callback of work that nobody watches."""


def portion(progress: Progress, low: float, high: float) -> Progress:
    """The callback for one stage that fills `low` to `high` of a longer job."""
    return lambda fraction: progress(low + (high - low) * fraction)
