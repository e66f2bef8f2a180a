"""Where the ticks of a linear or logarithmic axis stand, and what they say."""

import math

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
    gap = next(m * decade for m in (1, 2, 5, 10) if m * decade >= 0.8 * rough)
    gap = max(gap, 1.0) if whole else gap
    return gap, [i * gap for i in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def tick_texts(places: list[float], gap: float, log: bool) -> list[str]:
    if log:
        return [_written(10.0 ** min(place, 308), 6) for place in places]
    largest = max([gap, *map(abs, places)])
    return [_written(place, 2 + int(math.log10(largest / gap))) for place in places]


def _written(value: float, digits: int) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6 or (digits > 4 and 1 <= abs(value) < 1e13 and value % 1e5):
        return f"{float(f'{value:.{digits}g}'):.15g}".replace("-", "−")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa, power = mantissa.rstrip("0").rstrip("."), "10" + str(int(exponent)).translate(RAISED)
    return (power if mantissa == "1" else f"{mantissa}×{power}").replace("-", "−")
