"""Dates and clock times as seconds.

Cells of one shape have their fields in the same places, so each shape is matched once and its digits
are then read for all its cells together.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.data.settings import AmbiguousReading

_MONTH_NAMES = (
    "january januar janvier enero", "february februar février febrero", "march märz mrz mars marzo",
    "april avril abril", "may mai mayo", "june juni juin junio", "july juli juillet julio",
    "august août agosto", "september septembre septiembre", "october oktober octobre octubre",
    "november novembre noviembre", "december dezember décembre diciembre",
)  # fmt: skip
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
MONTH = "|".join(_MONTHS)
_NAME = rf"(?P<name>{MONTH})\.?"
_SECONDS = r"(?P<second>99?)(?:[.,:](?P<fraction>9{3}|(?<!:)9+))?"
_TIME = (
    rf"(?:(?:,? +|[T_])(?P<hour>99?):(?P<minute>99)(?::{_SECONDS})? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?)?"
)
_DATES = (
    r"(?P<year>9999)[-/.年](?P<month>99?)[-/.月](?P<day>99?)日?",
    r"(?P<year>9999)-(?P<month>99)",
    r"(?P<first>99?)[-/](?P<next>99?)[-/](?P<year>9999|99)",
    r"(?P<day>99?)\. ?(?P<month>99?)\. ?(?P<year>9999|99)",
    rf"(?P<day>99?)\.?[- /]?{_NAME}[- /,]*(?P<year>9999|99)",
    rf"{_NAME}[- /](?:(?P<day>99?)(?:st|nd|rd|th)?,?[- /])?(?P<year>9999)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?P<sign>-)?(?:(?P<days>9+)(?: days?,? |d ?|\.(?=99:99:)))?"
    rf"(?:(?P<hour>9+):(?P<minute>99)(?::{_SECONDS})?|(?P<minutes>9+):(?P<seconds>99)[.,](?P<part>9+))"
    r" ?(?P<half>[ap]m)?"
)
_SHAPE = str.maketrans("012345678\u202f\xa0", "999999999  ")
_BATCH = 20_000

Matcher = Callable[[str], re.Match[str] | None]


def shapes_of(cells: Sequence[str]) -> list[str]:
    """The cells, which hold no line break, with every digit turned into 9."""
    return "\n".join(cells).translate(_SHAPE).split("\n") if cells else []


def match_date(shape: str) -> re.Match[str] | None:
    if shape.count("9") < 4 or not re.search(r"9[-/年]9|\. ?9+\.|[^\W\d]{3}", shape):
        return None  # spares plain numbers the cost of compiling the patterns
    matches = (re.fullmatch(_WEEKDAY + date + _TIME, shape, re.IGNORECASE) for date in _DATES)
    return next(filter(None, matches), None)


def match_clock(shape: str) -> re.Match[str] | None:
    return re.fullmatch(_CLOCK, shape, re.IGNORECASE) if "9:9" in shape else None


def _by_shape(cells: Sequence[str]) -> Iterator[tuple[str, Indices]]:
    shapes = shapes_of(cells)
    numbers = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
    which = np.fromiter(map(numbers.__getitem__, shapes), np.intp)
    groups = np.split(np.argsort(which, kind="stable"), np.cumsum(np.bincount(which))[:-1])
    return zip(numbers, groups, strict=True)


def _fields(cells: Sequence[str], matcher: Matcher) -> defaultdict[str, Array]:
    """Each named field of the cells as numbers, NaN where a cell lacks it."""
    found: defaultdict[str, Array] = defaultdict(lambda: np.full(len(cells), np.nan))
    for start in range(0, len(cells), _BATCH):
        batch = cells[start : start + _BATCH]
        for shape, rows in _by_shape(batch):
            if match := matcher(shape):
                alike = batch if len(rows) == len(batch) else [batch[row] for row in rows.tolist()]
                characters = np.frombuffer("".join(alike).encode("utf-32-le"), "<u4").reshape(len(rows), -1)
                for name, text in match.groupdict().items():
                    if text:
                        digits = characters[:, slice(*match.span(name))].astype(np.float64) - ord("0")
                        found[name][start + rows] = _field_value(name, text.lower(), digits)
    return found


def _field_value(name: str, text: str, digits: Array) -> Array | float:
    if text[0] != "9":
        return _MONTHS[text] if name == "name" else {"-": -1, "+": 1, "am": 0, "pm": 12}[text]
    number: Array = digits @ 10.0 ** np.arange(len(text) - 1, -1, -1)
    if name == "year" and len(text) == 2:
        return number + np.where(number < 69, 2000, 1900)
    return number / 10.0 ** len(text) if name in ("fraction", "part") else number


def _either(*choices: Array | float) -> Array:
    """For each cell, the first choice that is not NaN."""
    first, *others = choices
    if not others or not (is_missing := np.isnan(first)).any():
        return np.asarray(first)
    return np.where(is_missing, _either(*others), first)


def _time_of_day(field: defaultdict[str, Array]) -> Array:
    hour = _either(field["hour"] % 12 + field["half"], field["hour"], 0)
    minute, second = (
        _either(field["minute"], field["minutes"], 0),
        _either(field["second"], field["seconds"], 0),
    )
    seconds = hour * 3600 + minute * 60 + second + _either(field["fraction"], field["part"], 0)
    return np.where((field["minute"] > 59) | (second > 60), np.nan, seconds)


def clock_seconds(cells: Sequence[str]) -> Array:
    """Times of day and durations. Two fields alone (1:30) are hours and minutes."""
    field = _fields(cells, match_clock)
    return _either(field["sign"], 1) * (_either(field["days"], 0) * 86400 + _time_of_day(field))


def date_seconds(cells: Sequence[str], day_first: bool | None) -> tuple[Array, Array, list[str]]:
    """Whole days after 1970-01-01 in seconds, the seconds to add to them, and notes. NaN if impossible."""
    field = _fields(cells, match_date)
    notes: list[str] = []
    if day_first is None:
        day_first, notes = _day_comes_first(cells, field["first"], field["next"])
    day, month = (field["first"], field["next"]) if day_first else (field["next"], field["first"])
    day, month = _either(day, field["day"], 1), _either(month, field["month"], field["name"], 0)
    months = ((_either(field["year"], 0) - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first_day, next_first = (
        m.astype("datetime64[D]").astype(np.float64) for m in (months, months + np.timedelta64(1, "M"))
    )
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= next_first - first_day)
    valid &= (field["year"] > 1) & (field["year"] < 9999) & ~(field["hour"] > 24)
    zone = _either(field["sign"] * (field["zone_hour"] * 3600 + _either(field["zone_minute"], 0) * 60), 0)
    if zone.any():
        notes.append("Times with a zone offset were converted to UTC.")
    return np.where(valid, (first_day + day - 1) * 86400, np.nan), _time_of_day(field) - zone, notes


def _day_comes_first(cells: Sequence[str], first: Array, second: Array) -> tuple[bool, list[str]]:
    by_first, by_second = np.flatnonzero(first > 12), np.flatnonzero(second > 12)
    if by_first.size and by_second.size:
        raise AmbiguousReading(
            f"The dates mix two orders: {cells[int(by_first[0])]!r} has the day first and "
            f"{cells[int(by_second[0])]!r} the month. Set the day/month order.",
            "day_first",
        )
    open_to_both = np.flatnonzero(np.abs(first - second) > 0)
    if by_first.size or by_second.size or not open_to_both.size:
        return bool(by_first.size), []
    example = cells[int(open_to_both[0])]
    if np.ptp(first) == 0 and np.ptp(second) == 0:
        return True, [f"{example!r} was read with the day first; all rows share that day and month."]
    raise AmbiguousReading(
        f"The date {example!r} could have the day or the month first, and no other date decides. "
        "Set the day/month order.",
        "day_first",
    )
