"""Turning the cells of a block into columns of numbers, dates, durations or text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.data.cells import (
    CLOCK,
    COMMA,
    CURRENCY,
    DATE,
    PLAIN,
    PLUS_MINUS,
    POINT,
    QUANTITY,
    TEXT,
    Codes,
    read_number,
)
from fitscope.data.grid import Grid
from fitscope.data.marks import Marks
from fitscope.data.settings import ImportSettings
from fitscope.data.table import SECONDS_PER, Column, Kind
from fitscope.data.times import clock_seconds, date_seconds
from fitscope.words import counted

_DAY = SECONDS_PER["days"]


class ColumnReader:
    """Reads the columns of some rows of a grid, and collects notes on what it had to assume."""

    def __init__(self, grid: Grid, rows: Indices, settings: ImportSettings) -> None:
        self.grid, self.rows, self.settings = grid, rows, settings
        unbroken = rows[-1] - rows[0] + 1 == len(rows)
        self._place = slice(int(rows[0]), int(rows[-1]) + 1) if unbroken else rows
        self.codes: Codes = grid.codes[:, self._place]
        proofs = (int(np.count_nonzero(self.codes == code)) for code in (POINT, COMMA))
        self._marks = Marks(settings.decimal, grid.separator, *proofs)
        self.notes: list[str] = []

    def read(self, index: int, name: str, unit: str = "") -> Column:
        codes = self.codes[index]
        tests = (codes == TEXT, codes == DATE, codes == CLOCK, (codes >= PLAIN) | (codes == QUANTITY))
        texts, dates, clocks, numbers = map(np.count_nonzero, tests)
        most = max(dates, clocks, numbers)
        # Numbers among one or two repeated words ("below limit") are still a column of numbers.
        if texts > most and (most < 2 or len(self._strings(index, tests[0])[0]) > 2):
            return self._text(index, name)
        if numbers == most:
            column = self._numbers(index, name, unit)
        else:
            column = self._dates(index, name) if dates == most else self._durations(index, name, unit)
        unread = np.flatnonzero(np.isnan(column.values) & (codes >= TEXT))
        if column.kind is not Kind.NUMBER and 2 * unread.size > most:
            return self._text(index, name)
        if unread.size:
            self.notes.append(
                f"{counted(unread.size, 'cell')} of {name} could not be read as a {column.kind} and "
                f"{'is' if unread.size == 1 else 'are'} left empty: {self._describe(index, int(unread[0]))}"
                f"{'' if unread.size == 1 else ' and others'}."
            )
        return column

    def _describe(self, index: int, position: int) -> str:
        row = int(self.rows[position])
        return f"{''.join(self.grid.cells(row)[index : index + 1])[:40]!r} on line {row + 1}"

    def _strings(self, index: int, where: Mask) -> tuple[list[str], Indices]:
        """The distinct strings among these cells, and which of them each cell holds."""
        distinct, inverse = np.unique(self.grid.values[index, self._place][where], return_inverse=True)
        return list(map(self.grid.strings.__getitem__, distinct.astype(np.intp).tolist())), inverse

    def _text(self, index: int, name: str) -> Column:
        codes, values = self.codes[index], np.full(len(self.rows), np.nan)
        worded, numbers = (codes >= TEXT) & (codes < PLAIN), np.flatnonzero(codes >= PLAIN)
        strings, values[worded] = self._strings(index, worded)
        labels = {text: i for i, text in enumerate(strings)}
        for position in numbers.tolist():
            cell = "".join(self.grid.cells(int(self.rows[position]))[index : index + 1])
            values[position] = labels.setdefault(cell, len(labels))
        if numbers.size:
            example = self._describe(index, int(worded.argmax()))
            self.notes.append(f"{name} was read as text, since most of its cells are like {example}.")
        return Column(name, values, Kind.TEXT, labels=tuple(labels))

    def _numbers(self, index: int, name: str, unit: str) -> Column:
        codes = self.codes[index]
        values = np.where(codes >= PLAIN, self.grid.values[index, self._place], np.nan)
        if (codes == QUANTITY).any():
            codes = codes.copy()
            unit = self._read_quantities(index, codes, values) or unit
        self.notes += self._marks.resolve(codes, values, lambda position: self._describe(index, position))
        values.flags.writeable = False
        return Column(name, values, unit=unit)

    def _read_quantities(self, index: int, codes: Codes, values: Array) -> str:
        """Fill in the cells written with the column's unit, and return it. Other units stay unread."""
        where = codes == QUANTITY
        strings, inverse = self._strings(index, where)
        read = [read_number(text) or (TEXT, np.nan, "") for text in strings]
        found_codes, numbers, units = (np.array(part)[inverse] for part in zip(*read, strict=True))
        unit, count = Counter(units.tolist()).most_common(1)[0]
        if count < np.count_nonzero(codes >= PLAIN) and not re.fullmatch(CURRENCY, unit):
            return ""
        codes[where] = np.where(units == unit, found_codes, TEXT)
        values[where] = np.where(units == unit, numbers, np.nan)
        return str(unit)

    def split_errors(self, index: int, column: Column) -> list[Column]:
        """The column, and if its cells are like 2.0 ± 0.1, a second one that holds the 0.1."""
        if column.unit != "±":
            return [column]
        where, errors = self.codes[index] == QUANTITY, np.full(len(self.rows), np.nan)
        strings, inverse = self._strings(index, where)
        read = [read_number(PLUS_MINUS.split(text)[-1]) for text in strings]
        errors[where] = np.array([number[1] if number else np.nan for number in read])[inverse]
        relative = "%" if all(number and number[2] == "%" for number in read) else ""
        errors[np.isnan(column.values)] = np.nan
        return [replace(column, unit=""), Column(f"± {column.name}", errors, unit=relative)]

    def _dates(self, index: int, name: str) -> Column:
        where = self.codes[index] == DATE
        strings, inverse = self._strings(index, where)
        days, seconds, notes = date_seconds(strings, self.settings.day_first)
        self.notes += notes
        # Counting from the first day keeps the microseconds that seconds since 1970 would round away.
        first_day = float(np.fmin.reduce(days, initial=np.inf)) if np.isfinite(days).any() else 0.0
        values = np.full(len(where), np.nan)
        values[where] = (days - first_day + seconds)[inverse]
        return date_column(name, values, first_day)

    def _durations(self, index: int, name: str, unit: str) -> Column:
        where = self.codes[index] == CLOCK
        strings, inverse = self._strings(index, where)
        seconds = np.full(len(where), np.nan)
        seconds[where] = clock_seconds(strings)[inverse]
        if all(re.fullmatch(r"-?\d+:\d\d", text) for text in strings):
            in_minutes = re.search(r"(?i)m:ss|\bmin|\bsec|[(\[]s[)\]]", f"{name} ({unit})")
            reading = "minutes:seconds" if in_minutes else "hours:minutes"
            self.notes.append(f"In {name}, {strings[0]!r} was read as {reading}.")
            # Counted in the first field's unit, the numbers are the same under either reading.
            hours = self._past_midnight(name, seconds) / 3600
            return Column(name, hours, Kind.DURATION, "min" if in_minutes else "h")
        seconds = self._past_midnight(name, seconds)
        unit = time_unit(seconds)
        return Column(name, seconds / SECONDS_PER[unit], Kind.DURATION, unit)

    def _past_midnight(self, name: str, seconds: Array) -> Array:
        """Times of day that only ever fall at midnight run on into the next day."""
        known = np.flatnonzero(np.isfinite(seconds))
        steps = np.diff(seconds[known])
        wraps = steps < -0.75 * _DAY
        if not wraps.any() or (steps[~wraps] < 0).any() or seconds[known].max() >= _DAY:
            return seconds
        seconds[known[1:]] += _DAY * np.cumsum(wraps)
        self.notes.append(f"{name} passes midnight, so later times count on from 24:00.")
        return seconds

    def with_times_of_day(self, columns: Sequence[Column]) -> list[Column]:
        """The columns, with each column of whole days joined to a column of clock times that follows it."""
        joined: list[Column] = []
        for column in columns:
            day = joined[-1] if joined else column
            if column.kind is Kind.DURATION and day.kind is Kind.DATE and _is_time_of(day, column):
                seconds = (
                    np.round(day.values * SECONDS_PER[day.unit]) + column.to_seconds(column.values) % _DAY
                )
                joined[-1] = date_column(day.name, np.round(seconds, 6), day.origin)
                self.notes = [note for note in self.notes if not note.startswith(f"{column.name} passes")]
                self.notes.append(f"{column.name} was joined to {day.name} as its time of day.")
            else:
                joined.append(column)
        return joined


def _is_time_of(day: Column, clock: Column) -> bool:
    whole_days = not (np.round(day.to_seconds(day.values)) % _DAY > 0).any()
    return whole_days and bool(
        re.match(r"(?i)time|hour|(uhr)?zeit|heure|hora|时间|utc|column \d", clock.name)
    )


def time_unit(seconds: Array) -> str:
    """The largest unit of which the values span at least five."""
    known = seconds[np.isfinite(seconds)]
    span = np.ptp(known) if known.size else 0.0
    if known.size and span and not (known % _DAY).any():
        return "days"
    return next((unit for unit in ("days", "h", "min") if span >= 5 * SECONDS_PER[unit]), "s")


def date_column(name: str, seconds: Array, since: float) -> Column:
    """Moments given in seconds after `since`, counted from the earliest whole second among them."""
    start = float(np.floor(np.nanmin(seconds))) if np.isfinite(seconds).any() else 0.0
    column = Column(name, seconds, Kind.DATE, time_unit(seconds), origin=since + start)
    return replace(column, values=(seconds - start) / SECONDS_PER[column.unit])
