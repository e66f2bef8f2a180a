"""Cells that the user types or pastes into a column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.data.cells import TEXT
from fitscope.data.columns import ColumnReader
from fitscope.data.grid import Grid, read_rows
from fitscope.data.settings import AmbiguousReading, ImportSettings
from fitscope.data.table import Column, Kind
from fitscope.errors import InputError

_EXAMPLES = {Kind.NUMBER: "1.5e-3", Kind.DATE: "2024-01-31 12:00", Kind.DURATION: "1:30:00"}


def with_cells(
    column: Column, top: int, cells: Sequence[str], habits: ImportSettings, *, plotted: bool
) -> Column:
    """The column with these cells from row `top` down. An empty column takes on their kind.

    `habits` settle what the cells themselves leave open: 1,234 or 01/02/2024.
    """
    cells = [" ".join(cell.split()) for cell in cells]
    values, place = column.values.copy(), slice(top, top + len(cells))
    if column.kind is Kind.TEXT:
        labels = {label: index for index, label in enumerate(column.labels)}
        values[place] = [labels.setdefault(cell, len(labels)) if cell else np.nan for cell in cells]
        return replace(column, values=values, labels=tuple(labels))
    typed, unread = _read(column, cells, habits)
    if np.isnan(values).all() and not (plotted and typed.kind is Kind.TEXT):
        column = replace(typed, values=values, unit=typed.unit or column.unit)
    if typed.kind is not column.kind and np.isfinite(typed.values).any():
        unread = next(cell for cell in cells if cell)
    if unread:
        raise InputError(
            f"{unread[:40]!r} is not a {column.kind}, which {column.name} holds. "
            f"Write it like {_EXAMPLES[column.kind]}."
        )
    timed = typed.kind is column.kind and column.kind in (Kind.DATE, Kind.DURATION)
    values[place] = column.from_seconds(typed.to_seconds(typed.values)) if timed else typed.values
    return replace(column, values=values, formula="")


def _read(column: Column, cells: list[str], habits: ImportSettings) -> tuple[Column, str]:
    """The cells as a column of their own, and the first that could not be read."""
    strings: dict[str, int] = {}
    piece = read_rows([[cell] for cell in cells], strings)
    no_comments = np.zeros(len(cells), dtype=bool)
    grid = Grid(*piece, list(strings), no_comments, lambda row: [cells[row]], cells.__getitem__, "\t")
    try:
        typed = ColumnReader(grid, np.arange(len(cells)), ImportSettings()).read(0, column.name)
    except AmbiguousReading:
        typed = ColumnReader(grid, np.arange(len(cells)), habits).read(0, column.name)
    if typed.kind is Kind.NUMBER and typed.unit and column.unit not in ("", typed.unit):
        raise InputError(f"{column.name} is in {column.unit}, not in {typed.unit}.")
    unread = np.flatnonzero(np.isnan(typed.values) & (piece.codes[0] >= TEXT))
    return typed, cells[unread[0]] if unread.size else ""
