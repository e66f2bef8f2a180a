"""How fast a run is played."""

import math

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 150, 400, 1_000, 3_000, 10_000, math.inf)
"""The choices, in steps a second."""

_FIRST_RATE = 3.0
_GROWTH_SECONDS = 0.8


def automatic_rate(steps_taken: int) -> float:
    """Nobody knows how long a run will be, so the pace grows with it.

    Six steps take a second, twenty take two, and 200,000 take nine if the engine can keep up.
    """
    return _FIRST_RATE + steps_taken / _GROWTH_SECONDS
