"""Reading delimited or aligned text into a table."""

import re
from bisect import bisect_right
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from io import StringIO
from typing import TextIO
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np
lazy import polars as pl

from fitscope.data import limits
from fitscope.data.assembly import assemble
from fitscope.data.bulk import parsed, piece_of
from fitscope.data.cells import COMMA, MAYBE_COMMA, POINT
from fitscope.data.grid import Grid, join_pieces, read_rows
from fitscope.data.separators import choose_separator, is_unsplit
from fitscope.data.settings import ImportSettings
from fitscope.data.splitting import MAX_LINES_IN_CELL, split_lines
from fitscope.data.table import Table
from fitscope.errors import InputError
from fitscope.progress import Progress, portion, unwatched

HEAD_CHARACTERS = 30_000
CHUNK_CHARACTERS = 2_000_000
BULK_FROM = 400_000
"""Shorter text is read sooner than polars is imported."""
_READERS = 3
_SAMPLE_LINES = 400
_QUOTED_LINE = re.compile(r'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)


class _Lines:
    """Text in chunks of whole lines, so that no step holds the interpreter for long."""

    def __init__(self, stream: TextIO, size: int, progress: Progress) -> None:
        self.chunks: list[str] = []
        self.starts = [0]
        self.ends_mid_line = False
        self.size = 0
        while chunk := _whole_lines(stream, CHUNK_CHARACTERS if self.chunks else HEAD_CHARACTERS):
            self.size += len(chunk)
            progress(min(self.size / max(size, 1), 1.0))
            self.ends_mid_line = not chunk.endswith("\n")
            self.chunks.append(chunk + "\n" if self.ends_mid_line else chunk)
            self.starts.append(self.starts[-1] + _count_lines(self.chunks[-1]))
            limits.check_limit(self.starts[-1], limits.MAX_ROWS, "rows")
        self._split: dict[int, list[str]] = {}

    def of_chunk(self, index: int) -> list[str]:
        if index not in self._split:
            self._split = {i: lines for i, lines in self._split.items() if i == 0}
            self._split[index] = self.chunks[index].split("\n")[:-1]
        return self._split[index]

    def starting_at(self, row: int, count: int) -> list[str]:
        index = bisect_right(self.starts, row) - 1
        first = row - self.starts[index]
        return self.of_chunk(index)[first : first + count]

    def line(self, row: int) -> str:
        return self.starting_at(row, 1)[0]

    def unquote(self) -> None:
        """Undo what a spreadsheet does when it has taken each line of a CSV file for one cell."""
        head = [match[1] for line in self.of_chunk(0)[:50] if (match := _QUOTED_LINE.fullmatch(line))]
        if 2 * sum(map(is_unsplit, head)) >= min(self.starts[1], 50):
            self.chunks = [_QUOTED_LINE.sub(r"\1", chunk).replace('""', '"') for chunk in self.chunks]
            self._split = {}

    def sample(self, header_row: int | None) -> list[str]:
        """The first lines and, in case those are all preamble, some from the middle."""
        total = self.starts[-1]
        head = [self.line(row) for row in range(min((header_row or 0) + _SAMPLE_LINES, total))]
        middle = max(total // 2, len(head))
        rows = range(middle, middle if header_row else min(middle + _SAMPLE_LINES, total))
        per_line = self.size / total
        wide = max(20, int(100_000 / per_line))  # long lines are dear, and a few of them say enough
        return head[: max(wide, self.starts[1], (header_row or 0) + 20)] + [self.line(r) for r in rows[:wide]]


def _count_lines(chunk: str) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk.encode(errors="replace"), dtype=np.uint8) == ord("\n")))


def _whole_lines(stream: TextIO, size: int) -> str:
    chunk = stream.read(size)
    rest = stream.readline(limits.MAX_LINE_CHARACTERS + 1)
    limits.check_limit(len(rest), limits.MAX_LINE_CHARACTERS, "characters in a line")
    chunk += rest
    if '"' in chunk and chunk.count('"') % 2:  # keep a quoted cell with line breaks in one chunk
        for _ in range(MAX_LINES_IN_CELL):
            chunk += (line := stream.readline(limits.MAX_LINE_CHARACTERS))
            if line.count('"') % 2:
                break
    for stray in "\0\x1a\ufeff":
        if stray in chunk:  # many times faster than a replace that finds nothing
            chunk = chunk.replace(stray, "")
    return chunk


def read_stream(stream: TextIO, size: int, settings: ImportSettings, progress: Progress) -> Table:
    """`size`, roughly the number of characters, only paces the progress."""
    lines = _Lines(stream, size, portion(progress, 0, 0.15))
    _check_is_table(lines)
    lines.unquote()
    separator = settings.separator or choose_separator(lines.sample(settings.header_row), settings)
    grid = _read_grid(lines, separator, settings.decimal, portion(progress, 0.15, 0.85))
    table = assemble(grid, settings, portion(progress, 0.85, 1), ends_mid_line=lines.ends_mid_line)
    if any("\ufffd" in chunk for chunk in lines.chunks):
        note = "Some characters could not be decoded and show as \ufffd. Set the encoding."
        return replace(table, notes=(*table.notes, note))
    return table


def _check_is_table(lines: _Lines) -> None:
    if all(chunk.isspace() for chunk in lines.chunks):
        raise InputError("It is empty.")
    start, end = lines.chunks[0].lstrip(), lines.chunks[-1][-100:].rstrip()
    if re.match(r'<(?:\?xml|!doctype|html|table)|\{\s*["\\]|\[\s*[\[{]', start, re.I) and end[-1:] in ">}]":
        raise InputError("It holds HTML, XML or JSON. Save it as CSV or as a workbook.")


def _frames(lines: _Lines, separator: str, points: bool) -> Generator[pl.DataFrame | None]:
    """What polars makes of each chunk after the first. It works a few ahead of the caller."""

    def frame(index: int) -> pl.DataFrame | None:
        return parsed(
            lines.chunks[index], lines.starts[index + 1] - lines.starts[index], separator, points=points
        )

    later = range(1, len(lines.chunks))
    if lines.size < BULK_FROM:
        yield from (None for _ in later)
        return
    with ThreadPoolExecutor(_READERS) as pool:
        yield from pool.map(frame, later, buffersize=2 * _READERS)


def _read_grid(lines: _Lines, separator: str, decimal: str | None, progress: Progress) -> Grid:
    strings: dict[str, int] = {}
    pieces = [read_rows(split_lines(lines.of_chunk(0), separator), strings)]
    seen = set(pieces[0].codes[:, lines.starts[1] // 2 :].ravel().tolist())
    points = decimal != "," and not seen & {COMMA, MAYBE_COMMA} and (POINT in seen or separator == ",")
    with closing(_frames(lines, separator, points)) as frames:
        for index, frame in enumerate(frames, 1):
            progress(index / len(lines.chunks))
            piece = None if frame is None else piece_of(frame, separator, strings)
            pieces.append(piece or read_rows(split_lines(lines.of_chunk(index), separator), strings))

    @lru_cache(maxsize=1000)
    def cells(row: int) -> list[str]:
        record = lines.starting_at(row, MAX_LINES_IN_CELL if lines.line(row).count('"') % 2 else 1)
        return split_lines(record, separator)[0]

    return join_pieces(pieces, strings, cells, lines.line, separator)


def read_text(text: str, settings: ImportSettings | None = None, progress: Progress = unwatched) -> Table:
    """A table from text that is already in memory, such as cells pasted from a spreadsheet."""
    stream = StringIO(text + "\n", newline=None)
    return read_stream(stream, len(text), settings or ImportSettings(), progress)
