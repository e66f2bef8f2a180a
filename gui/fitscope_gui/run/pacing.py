"""How fast a run is played."""

import math
from time import perf_counter, thread_time

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 150, 400, 1_000, 3_000, 10_000, math.inf)
"""The choices, in steps a second."""

FRAME_MS = 16

_SLOWEST_FRAME_MS = 100
_ASIDE_SECONDS = 0.15
_PAINTING_SHARE = 0.15
_FIRST_RATE = 3.0
_GROWTH_SECONDS = 0.8


def automatic_rate(steps_taken: int) -> float:
    """Nobody knows how long a run will be, so the pace grows with it.

    Six steps take a second, twenty take two, and 200,000 take nine if the engine can keep up.
    """
    return _FIRST_RATE + steps_taken / _GROWTH_SECONDS


class FramePace:
    """The engine waits while the window paints. So at full speed frames are spaced by what they cost."""

    def __init__(self) -> None:
        self._interval, self._spent, self._last_aside = float(FRAME_MS), 0.0, 0.0

    def frame_ms(self, is_flat_out: bool) -> int:
        """The time until the next frame. To be asked once in each."""
        before, self._spent = self._spent, thread_time()
        wanted = min(1000 * (self._spent - before) / _PAINTING_SHARE, _SLOWEST_FRAME_MS)
        self._interval += 0.15 * (wanted - self._interval)
        return max(FRAME_MS, round(self._interval)) if is_flat_out else FRAME_MS

    def is_time_for_aside(self) -> bool:
        if is_time := perf_counter() - self._last_aside > _ASIDE_SECONDS:
            self._last_aside = perf_counter()
        return is_time
