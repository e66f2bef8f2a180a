"""The fast reading of long text, by polars, which leaves the interpreter free for the window."""

from contextlib import suppress

import numpy as np
lazy import polars as pl

from fitscope.arrays import Array
from fitscope.data.cells import (
    COMMA,
    EMPTY,
    MAYBE_POINT,
    MISSING,
    PLAIN,
    POINT,
    TEXT,
    Codes,
    read_cells,
)
from fitscope.data.grid import Piece
from fitscope.data.splitting import SPACE
from fitscope.data.times import MONTH

_BINDING = rf'(?i)^(?:{MONTH}|[ap]m|#)$|["\s]'


def parsed(text: str, n_lines: int, separator: str, *, points: bool) -> pl.DataFrame | None:
    """The cells of whole lines, or None if they are too irregular for polars. It may run on any thread.

    `points` says that the decimal mark is known to be a point, so that polars may read fractions too.
    """
    if not separator.isascii():
        return None
    data, separator = (_tabbed(text.encode()), "\t") if separator == SPACE else (text.encode(), separator)
    width = data[: data.find(b"\n")].count(separator.encode()) + 1
    for dtype in (pl.Float64 if points else pl.Int64, pl.String):
        with suppress(pl.exceptions.PolarsError):
            schema = dict.fromkeys(map(str, range(width)), dtype)
            frame = pl.read_csv(data, has_header=False, separator=separator, schema=schema)
            return frame.rechunk() if frame.height == n_lines else None
    return None


def piece_of(frame: pl.DataFrame, separator: str, strings: dict[str, int]) -> Piece | None:
    n_lines, width = frame.shape
    codes, values = np.empty((width, n_lines), dtype=np.uint8), np.empty((width, n_lines))
    for index, series in enumerate(frame):
        codes[index], values[index] = (
            _texts(series, strings) if series.dtype == pl.String else _numbers(series)
        )
    # Between spaces, a gap or a label of several words moves the cells that follow it.
    if separator == SPACE and not (_regular(codes) and _are_lone_words(frame, codes)):
        return None
    return Piece(codes, values, np.full(n_lines, width - (separator == SPACE and not codes[-1].any())))


def _regular(codes: Codes) -> bool:
    filled = codes != EMPTY
    return bool(filled.all() or ((filled == filled[:, :1]) | ~filled[0]).all())


def _are_lone_words(frame: pl.DataFrame, codes: Codes) -> bool:
    """Whether no label goes on in the next cell, starts a comment or is part of a date or a time."""
    is_text = codes == TEXT
    columns = (frame.to_series(int(i)).filter(is_text[i]) for i in np.flatnonzero(is_text.any(axis=1)))
    words = (column.unique().str.strip_chars() for column in columns)
    return not (is_text[1:] & is_text[:-1]).any() and not any(w.str.contains(_BINDING).any() for w in words)


def _tabbed(data: bytes) -> bytes:
    """With a tab for the first space after each cell. Polars passes over the others."""
    characters = np.frombuffer(data.replace(b"\t", b" "), dtype=np.uint8)
    ends = characters == ord(" ")
    ends[1:] &= characters[:-1] > ord(" ")
    ends[0] = False
    shift = ends.view(np.uint8)
    shift *= ord(" ") - ord("\t")
    return bytes(np.subtract(characters, shift, out=shift).data)


def _numbers(series: pl.Series) -> tuple[Codes, Array]:
    values = series.to_numpy().astype(np.float64, copy=False)
    codes = np.full(len(values), POINT if series.dtype.is_float() else PLAIN, dtype=np.uint8)
    codes[np.isnan(values)] = MISSING
    if series.has_nulls():
        codes[series.is_null().to_numpy()] = EMPTY
    return codes, values


def _texts(series: pl.Series, strings: dict[str, int]) -> tuple[Codes, Array]:
    cells = series.fill_null("").str.strip_chars()
    values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy(writable=True)
    codes = np.full(len(values), PLAIN, dtype=np.uint8)
    if not np.isnan(values).all():
        for mark, code in ((".", POINT), (",", COMMA)):
            codes[cells.str.contains(mark, literal=True).to_numpy()] = code
        codes[cells.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$").to_numpy()] += MAYBE_POINT - POINT
    others = np.flatnonzero(np.isnan(values))
    if others.size:
        unread = cells.gather(others)
        if (unread[1:] > unread[:-1]).all():  # as timestamps are
            distinct, which = unread, np.arange(len(unread))
        else:
            distinct, which = unread.unique().sort(), unread.rank("dense").to_numpy() - 1
        other_codes, other_values = read_cells(distinct.to_list(), strings)
        codes[others], values[others] = other_codes[which], other_values[which]
    return codes, values
