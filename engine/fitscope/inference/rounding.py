"""Numbers as a paper prints them: an error to two digits, and its value to the same decimal place."""

import math
from decimal import Context, Decimal

_MOST_DIGITS = 15
_PLAIN_EXPONENTS = range(-4, 6)
_EXACT = Context(prec=40)


def significant(value: float, digits: int = 6) -> str:
    """A number that has no error: 0.333333, 1.5e-9, ∞."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def near_one(value: float) -> str:
    """For R² and correlations: with enough decimals to show how far short of 1 it falls."""
    if abs(value) <= 0.99:
        return f"{round(value, 4) + 0.0:.4f}"
    if not abs(value) < 1:
        return significant(value, 4)
    return f"{value:.{min(1 - math.floor(math.log10(1 - abs(value))), 10)}f}"


def rounded(value: float, error: float) -> str:
    """The value alone, to the place that its error allows. It also serves for the ends of an interval."""
    if not _can_round(value, error):
        return significant(value)
    near, _ = _to_same_place(value, error)
    return f"{near:f}" if not near else _scaled(near, power := _power(near)) + (f"e{power}" if power else "")


def with_error(value: float, error: float) -> str:
    """Such as 2.031 ± 0.024, (4.70 ± 0.13)e-9 or 3.2 ± ∞. With an error of zero, the value alone."""
    if not _can_round(value, error):
        return significant(value) if error == 0 or math.isnan(value) else f"{significant(value, 4)} ± ∞"
    near, spread = _to_same_place(value, error)
    if abs(value) * 1e-12 > error or 0 < abs(value) * 1e4 < error > 1e6:
        # In one notation, one of the two would be a row of zeros.
        return f"{significant(value, 12 if abs(value) > error else 4)} ± {significant(error, 2)}"
    power = _power(max(abs(near), spread))
    text = f"{_scaled(near, power)} ± {_scaled(spread, power)}"
    return f"({text})e{power}" if power else text


def span(value: float, low: float, high: float) -> str:
    """An interval, "1.98 to 2.08", to the place that its nearer end needs, unless the other is remote."""
    nearer = min(filter(None, (abs(low - value), abs(high - value))), default=0.0)
    return " to ".join(rounded(end, max(nearer / 2, abs(end - value) / 20)) for end in (low, high))


def _can_round(value: float, error: float) -> bool:
    return math.isfinite(value) and 0 < error < math.inf


def _to_same_place(value: float, error: float) -> tuple[Decimal, Decimal]:
    spread, exact = Decimal(f"{error:.1e}"), Decimal(float(value))
    place = spread.adjusted() - 1
    if exact:
        place = max(place, exact.adjusted() - _MOST_DIGITS + 1)
    near = exact.quantize(Decimal(1).scaleb(place), context=_EXACT)
    return near or near.copy_abs(), spread


def _power(number: Decimal) -> int:
    """The power of ten to take out: none while the number reads well without."""
    return 0 if number.adjusted() in _PLAIN_EXPONENTS else number.adjusted()


def _scaled(number: Decimal, power: int) -> str:
    return f"{number.scaleb(-power):f}"
