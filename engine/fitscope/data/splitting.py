"""Cutting lines of text into cells."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from fitscope.data.cells import QUANTITY, TEXT, code_of
from fitscope.data.times import MONTH

SPACE = " "
MAX_LINES_IN_CELL = 30
_WORD = (
    rf"(?i)(?:\d\d? (?:{MONTH}) |(?:{MONTH}) \d\d?,? )\d{{4}}(?!\S)|\d+:[\d:.]+ [ap]m(?!\S)|"
    r'"[^"]*"(?!\S)|#\s.*|\S+'
)
_WORDY = re.compile(r"[^-+\d.,eE \t]")
_DIGITS = str.maketrans("012345678", "999999999")
Span = tuple[int, int]


def split_lines(lines: Sequence[str], separator: str) -> list[list[str]]:
    """One row of trimmed cells per line. A quoted cell that spans lines leaves empty rows after its own."""
    if separator == SPACE:
        return _split_at_spaces(lines)
    rows: list[list[str]] = []
    while len(rows) < len(lines):
        line, used = lines[len(rows)], 1
        if '"' in line:
            line, used = _whole_record(lines, len(rows), separator)
            cells = _split_quoted(line, separator)
        else:
            cells = line.split(separator)
        rows.append([cell.strip() for cell in cells])
        rows.extend([] for _ in range(used - 1))
    return rows


def _split_quoted(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell past the csv module's length limit
        return line.split(separator)
    return [cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell for cell in cells]


def _whole_record(lines: Sequence[str], start: int, separator: str) -> tuple[str, int]:
    """The line, joined with those that its quoted cell runs into. A stray quote joins nothing."""
    record, edge = lines[start], re.escape(separator)
    if record.count('"') % 2 and re.search(rf'(?:^|{edge})"(?:[^"]|"")*$', record):
        for used, line in enumerate(lines[start + 1 : start + MAX_LINES_IN_CELL], 2):
            record += " " + line
            if '"' in line.replace('""', "") and not re.match(rf'(?:[^"]|"")*"(?:{edge}|$)', line):
                break
            if record.count('"') % 2 == 0:
                return record, used
    return lines[start], 1


def _split_at_spaces(lines: Sequence[str]) -> list[list[str]]:
    rows = [_words(line)[0] if _WORDY.search(line) else line.split() for line in lines]
    valued = [i for i, row in enumerate(rows) if _has_value("\n".join(row).translate(_DIGITS))]
    widths = Counter(len(rows[i]) for i in valued)
    # Cells may be missing from most rows, but a width that only a line or two has is not the table's.
    common = [width for width, count in widths.items() if 4 * count >= max(widths.values())]
    width = max(common, default=0)
    short = [i for i in valued if len(rows[i]) < width]
    if short:
        full = [lines[i] for i in valued if len(rows[i]) == width]
        spans = _column_spans(full[-200:])
        for i in short:
            if "  " in (lines[i] + full[-1]).expandtabs():
                rows[i] = _placed(*_words(lines[i]), spans) or rows[i]
    return rows


@lru_cache(maxsize=4_000)
def _has_value(cells: str) -> bool:
    """Of cells on lines of their own."""
    return any(code_of(cell) >= QUANTITY for cell in cells.split("\n"))


def _words(line: str) -> tuple[list[str], Sequence[Span]]:
    """The cells and their places."""
    line = line.expandtabs()
    spans = _spans(line.translate(_DIGITS))
    return [line[start:end].strip('"') for start, end in spans], spans


@lru_cache(maxsize=4_000)
def _spans(line: str) -> Sequence[Span]:
    """In a row of values, words one space apart are one label. Which digits a line has is no matter."""
    spans = [word.span() for word in re.finditer(_WORD, line)]
    words = [line[start:end].strip('"') for start, end in spans]
    if _has_value("\n".join(words)):
        for i in range(len(words) - 1, 0, -1):
            gap = line[spans[i - 1][1] - 1 : spans[i][0] + 1]
            if len(gap) == 3 and '"' not in gap and code_of(words[i - 1]) == TEXT == code_of(words[i]):
                words[i - 1 : i + 1] = [f"{words[i - 1]} {words[i]}"]
                spans[i - 1 : i + 1] = [(spans[i - 1][0], spans[i][1])]
    return spans


def _column_spans(lines: Sequence[str]) -> list[Span]:
    """The stretch of the line that each column usually covers."""
    columns = zip(*(_words(line)[1] for line in lines), strict=False)
    return [Counter(column).most_common(1)[0][0] for column in columns]


def _placed(words: list[str], spans: Sequence[Span], columns: list[Span]) -> list[str] | None:
    """A short row with each cell under its column, or None if the text is not aligned."""
    row = [""] * len(columns)
    for word, (start, end) in zip(words, spans, strict=True):
        under = [i for i, (left, right) in enumerate(columns) if start < right and left < end]
        if len(under) != 1 or row[under[0]]:
            return None
        row[under[0]] = word
    return row
