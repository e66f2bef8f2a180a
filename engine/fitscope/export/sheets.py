"""Tables for a spreadsheet, in which nobody's text can become a formula."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import polars as pl

from fitscope.data.table import unique_names
from fitscope.progress import Progress, unwatched

Cells = NDArray[Any] | Sequence[str]
"""A column of numbers, with NaN for an empty cell, or of text."""

_ROWS_AT_ONCE = 20_000
_LIVE = re.compile(r"""[\s"]*[=+\-@＝＋－＠]""")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_AFTER_SEMICOLON = re.compile(r""";(?="*[=+\-@])""")


def inert(text: str) -> str:
    """The text on one line, with an apostrophe wherever a spreadsheet could take it for a formula.

    That includes the place after a semicolon, where a spreadsheet in many countries splits the line.
    """
    text = re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text.encode(errors="replace").decode())
    if _NUMBER.fullmatch(text):
        return text
    return "'" * bool(_LIVE.match(text)) + _AFTER_SEMICOLON.sub(";'", text)


def delimited(columns: Mapping[str, Cells], separator: str = ",", progress: Progress = unwatched) -> str:
    """CSV, or with a tab what a spreadsheet pastes. Numbers keep all their digits."""
    return "".join(delimited_parts(columns, separator, progress))


def delimited_parts(columns: Mapping[str, Cells], separator: str, progress: Progress) -> Iterator[str]:
    """The same, some thousands of rows at a time."""

    def series(name: str, cells: Cells) -> pl.Series:
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
            return pl.Series(name, cells, nan_to_null=True)
        return pl.Series(name, [inert(str(cell)) or None for cell in cells], dtype=pl.String)

    names = unique_names(inert(name) or " " for name in columns)
    table = pl.DataFrame(list(map(series, names, columns.values())))
    for first in range(0, max(table.height, 1), _ROWS_AT_ONCE):
        progress(first / max(table.height, 1))
        yield table.slice(first, _ROWS_AT_ONCE).write_csv(separator=separator, include_header=not first)
