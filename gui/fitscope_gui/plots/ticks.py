"""Where the ticks of a linear or logarithmic axis stand, and what they say."""

import math
from decimal import Decimal

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def tick_places(low: float, high: float, room: float, log: bool, whole: bool) -> tuple[float, list[float]]:
    """The gap between ticks, and about `room` axis positions from `low` to `high`."""
    if log and high - low > 0.9:
        gap = math.ceil((high - low) / room) if high - low > 2 else 1
        decades = range(math.floor(low / gap) * gap, math.ceil(high) + 1, gap)
        multiples = (1, 2, 5) if 3 * (high - low) < room else (1, 3) if high - low < 2 else (1,)
        ticks = (decade + math.log10(m) for decade in decades for m in multiples)
        return gap, [tick for tick in ticks if low <= tick <= high]
    if log:
        step, plain = _round_ticks(10**low, 10**high, room, whole)
        return step, [math.log10(tick) for tick in plain if tick > 0]
    return _round_ticks(low, high, room, whole)


def _round_ticks(low: float, high: float, room: float, whole: bool) -> tuple[float, list[float]]:
    rough = (high - low) / room
    if not 1e-300 < rough < 1e306:
        return 1.0, []
    decade = 10.0 ** math.floor(math.log10(rough))
    gaps = [m * decade for m in (10, 5, 2, 1, 0.5)]
    # The round gap nearest to the room, but never so wide that a single tick is left.
    telling = [gap for gap in gaps if math.floor(high / gap) > math.ceil(low / gap)] or gaps
    gap = next((gap for gap in reversed(telling) if gap >= 0.8 * rough), telling[0])
    gap = max(gap, 1.0) if whole else gap
    return gap, [i * gap for i in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def tick_texts(places: list[float], gap: float, log: bool) -> list[str]:
    if log:
        is_plain = all(-3.001 < place < 5.999 for place in places)
        return [_written(10.0 ** min(place, 308), 6, is_plain) for place in places]
    largest = max([gap, *map(abs, places)])
    digits = 2 + int(math.log10(largest / gap))
    is_plain = 1e-3 <= largest < (1e13 if digits > 4 else 1e6)
    return [_written(place, digits, is_plain) for place in places]


def _written(value: float, digits: int, is_plain: bool) -> str:
    if value == 0 or is_plain:
        return f"{Decimal(f'{value + 0.0:.{digits}g}'):f}".replace("-", "−")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa, power = mantissa.rstrip("0").rstrip("."), "10" + str(int(exponent)).translate(RAISED)
    return (power if mantissa == "1" else f"{mantissa}×{power}").replace("-", "−")
