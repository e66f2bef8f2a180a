"""All the cells of a file or sheet, classed and read, before the table among them is found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.data.cells import EMPTY, PLAIN, QUANTITY, TEXT, Codes, read_cells
from fitscope.data.limits import check_size
from fitscope.data.splitting import split_lines

COMMENT_MARKS = ("#", "%", "//", "!", ";", "'", "*", "@")


class Piece(NamedTuple):
    """Consecutive rows of a grid. `codes` and `values` have one line per column."""

    codes: Codes
    values: Array
    widths: Indices


@dataclass(frozen=True)
class Grid:
    """Row i is line i + 1 of the file. The cells of a comment count as empty."""

    codes: Codes
    values: Array
    widths: Indices
    """How many cells each line has."""
    strings: list[str]
    comments: Mask
    cells: Callable[[int], list[str]]
    line: Callable[[int], str]
    separator: str
    """Empty for a workbook."""

    def quote(self, row: int) -> str:
        """The start of a line, for a message."""
        line = " ".join(self.line(row).split())
        return repr(line if len(line) <= 50 else line[:49] + "…")


def read_rows(rows: Sequence[Sequence[str]], strings: dict[str, int]) -> Piece:
    widths = np.fromiter(map(len, rows), np.intp, len(rows))
    check_size(len(rows), int(widths.max(initial=0)))
    columns = [read_cells(column, strings) for column in zip_longest(*rows, fillvalue="")]
    codes, values = zip(*columns or [read_cells([""] * len(rows), strings)], strict=True)
    return Piece(np.array(codes), np.array(values), widths)


def join_pieces(
    pieces: Sequence[Piece],
    strings: dict[str, int],
    cells: Callable[[int], list[str]],
    line: Callable[[int], str],
    separator: str,
) -> Grid:
    widths = np.concatenate([piece.widths for piece in pieces])
    shape = (max(len(piece.codes) for piece in pieces), len(widths))
    check_size(shape[1], shape[0])
    codes, values, start = np.zeros(shape, dtype=np.uint8), np.zeros(shape), 0
    for piece in pieces:
        place = np.s_[: len(piece.codes), start : start + len(piece.widths)]
        codes[place], values[place] = piece.codes, piece.values
        start += len(piece.widths)
    texts = list(strings)
    comments = _comments(codes, values, texts)
    codes[:, np.flatnonzero(comments)] = EMPTY
    return Grid(codes, values, widths, texts, comments, cells, line, separator)


def grid_of(lines: Sequence[str], separator: str) -> Grid:
    rows = split_lines(lines, separator)
    strings: dict[str, int] = {}
    return join_pieces([read_rows(rows, strings)], strings, rows.__getitem__, lines.__getitem__, separator)


def _comments(codes: Codes, values: Array, strings: list[str]) -> Mask:
    comments = np.zeros(codes.shape[1], dtype=bool)
    rows = np.flatnonzero(codes[0] == TEXT)
    if rows.size:
        used, which = np.unique(values[0, rows].astype(np.intp), return_inverse=True)
        comments[rows] = np.array([strings[i].startswith(COMMENT_MARKS) for i in used.tolist()])[which]
        # Where every row of numbers starts so (#1, #2...), the marks belong to labels.
        if not ((codes >= QUANTITY).any(axis=0) & ~comments).any():
            comments &= ~(codes >= PLAIN).any(axis=0)
    return comments
