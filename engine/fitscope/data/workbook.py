"""Reading xlsx, xls and ods workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path

import numpy as np
lazy from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)

from fitscope.arrays import Mask
from fitscope.data import limits
from fitscope.data.assembly import NoTable, assemble
from fitscope.data.cells import PLAIN
from fitscope.data.grid import Grid, join_pieces, read_rows
from fitscope.data.settings import ImportSettings
from fitscope.data.table import Kind, Table, duration_text
from fitscope.data.text import read_text
from fitscope.errors import InputError
from fitscope.progress import Progress, portion

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BATCH = 2000


def is_workbook(path: Path) -> bool:
    """By content, since instruments give plain text the extension .xls."""
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def sheet_names(path: Path) -> list[str]:
    """The sheets of a workbook; none for a text file."""
    if not is_workbook(path):
        return []
    with _opened(path) as book:
        return book.sheet_names


def read_workbook(path: Path, settings: ImportSettings, progress: Progress) -> Table:
    """The chosen sheet, or else the first visible one that holds a table."""
    with _opened(path) as book:
        names = book.sheet_names
        if settings.sheet is not None:
            sheet = book.get_sheet_by_name(_named_sheet(names, settings.sheet), load_merged_cells=False)
            return _read_sheet(sheet, settings, progress)
        found: list[tuple[str, Table]] = []
        for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
            try:
                table = _read_sheet(book.get_sheet_by_name(name, load_merged_cells=False), settings, progress)
            except NoTable:
                continue
            found.append((name, table))
            if not _is_cover(table):
                break
    if not found:
        raise NoTable("No sheet has rows of numbers.")
    name, table = found[0] if _is_cover(found[-1][1]) else found[-1]
    others = ", ".join(repr(other) for other in names if other != name)
    notes = [f"Read the sheet {name!r}. The workbook also has {others}."] if others else []
    return replace(table, notes=(*notes, *table.notes))


def _is_cover(table: Table) -> bool:
    """Whether a sheet holds only a few settings, as the first sheet of an export often does."""
    return table.n_rows < 2 or (table.fields[0].kind is Kind.TEXT and len(table.fields) == 2)


def _named_sheet(names: list[str], wanted: str) -> str:
    by_number = [name for number, name in enumerate(names, 1) if str(number) == wanted]
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    if not alike + by_number:
        raise InputError(f"There is no sheet {wanted!r}. The sheets are: {', '.join(map(repr, names))}.")
    return (alike + by_number)[0]


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        _check_unpacked_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError as error:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"It is cut short, damaged or not a workbook ({error}).") from error


def _check_unpacked_size(path: Path) -> None:
    what = "bytes in an unpacked workbook"
    limits.check_limit(path.stat().st_size, limits.MAX_WORKBOOK_BYTES, what)
    with path.open("rb") as file:
        if file.read(4) != _SIGNATURES[0]:
            return
    with zipfile.ZipFile(path) as archive:
        limits.check_limit(sum(m.file_size for m in archive.infolist()), limits.MAX_WORKBOOK_BYTES, what)
        # A sheet is held as a full rectangle, so one stray far cell would exhaust the memory.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
                if corner:
                    columns = sum(26**i * (c - ord("A") + 1) for i, c in enumerate(reversed(corner[1])))
                    limits.check_limit(columns * int(corner[2]), limits.MAX_SHEET_CELLS, "cells in a sheet")


def _read_sheet(sheet: CalamineSheet, settings: ImportSettings, progress: Progress) -> Table:
    if sheet.start is None:
        raise NoTable(f"The sheet {sheet.name!r} is empty.")
    grid = _sheet_grid(sheet, portion(progress, 0.2, 0.9))
    if sheet.width == 1 and not (grid.codes >= PLAIN).any():  # a CSV file opened as a single column
        return read_text("\n".join(map(grid.line, range(len(grid.widths)))), settings)
    return assemble(grid, settings, portion(progress, 0.9, 1))


def _sheet_grid(sheet: CalamineSheet, progress: Progress) -> Grid:
    strings: dict[str, int] = {}
    lines: list[str] = []
    pieces = []
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    while batch := list(islice(rows, _BATCH)):
        progress(min(len(lines) / (sheet.total_height + 1), 1.0))
        texts = [list(map(_cell_text, row)) for row in batch]
        piece = read_rows(texts, strings)
        # A stored number has no decimal mark to doubt.
        piece.codes.T[_stored_numbers(batch)] = PLAIN
        pieces.append(piece)
        lines += map("\t".join, texts)
    return join_pieces(pieces, strings, lambda row: lines[row].split("\t"), lines.__getitem__, "")


def _stored_numbers(rows: Sequence[Sequence[object]]) -> Mask:
    return np.array([[type(cell) is float for cell in row] for row in rows])


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        return duration_text(cell.total_seconds())
    return " ".join(str(getattr(cell, "value", cell)).split())
