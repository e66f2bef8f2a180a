"""From a grid of cells to a table, with a note for everything that was passed over."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from fitscope.arrays import Indices
from fitscope.data.block import Block, find_block
from fitscope.data.cells import EMPTY, MISSING, PLAIN, QUANTITY, TEXT, code_of
from fitscope.data.columns import ColumnReader
from fitscope.data.damage import check_commas, check_complete, unplaceable_rows
from fitscope.data.grid import Grid, grid_of
from fitscope.data.header import Header, find_header
from fitscope.data.settings import ImportSettings
from fitscope.data.splitting import SPACE
from fitscope.data.table import Column, Kind, Table, unique_names
from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope.words import counted

_MOST_SERIES = 2000
_X_NAME = re.compile(r"(?i)[xt]\b|time|cycle|wave|temp|conc|dose|freq")


class NoTable(InputError):
    """Nothing in the file or sheet looks like rows of numbers."""


def assemble(
    grid: Grid, settings: ImportSettings, progress: Progress, *, ends_mid_line: bool = False
) -> Table:
    block, header = _locate(grid, settings.header_row)
    if settings.header_row is None and (turned := _turned(grid, block, header)):
        table = assemble(turned, replace(settings, header_row=1), progress)
        notes = ["Each line was read as a column; to prevent that, set the header row."]
        notes += [*_skipped_lines(grid, block, header), *table.notes]
        return replace(table, settings=settings, notes=tuple(notes))
    if ends_mid_line:
        check_complete(grid, block)
    if settings.separator is None and settings.header_row != 0:
        check_commas(grid, block, header)
    notes = _skipped_lines(grid, block, header) + unplaceable_rows(grid, block)
    if (
        settings.header_row is None
        and header.rows
        and (grid.codes[block.value_columns, header.rows[0]] >= PLAIN).all()
    ):
        line = f"Line {header.rows[0] + 1}, {grid.quote(header.rows[0])},"
        notes.append(f"{line} was read as the columns' names. If it is data, set the header row to 0.")
    reader = ColumnReader(grid, block.rows, settings)
    indices = _table_columns(reader, header, notes)
    written = [unicodedata.normalize("NFC", header.of(index)[0]) for index in indices]
    names = unique_names([name or f"Column {n}" for n, name in enumerate(written, 1)] + ["Block"])
    columns: list[Column] = []
    for index, name in zip(indices, names, strict=False):
        progress(index / len(grid.codes))
        columns += reader.split_errors(index, reader.read(index, name, header.of(index)[1]))
    columns = reader.with_times_of_day(columns)
    if not written[0] and header.rows and _is_index(columns):
        del columns[0]
        notes.append("Left out the unnamed first column, which only counts the rows.")
    if all(column.kind is Kind.TEXT for column in columns) or _is_prose(grid, block, header):
        raise NoTable("No column of numbers was found. Check the separator and the header row.")
    if block.restarts:
        columns.append(_block_numbers(names[-1], block))
        notes.append(f"The header repeats: {len(block.restarts) + 1} blocks were joined; see {names[-1]}.")
    return Table(tuple(columns), settings=settings, notes=tuple(dict.fromkeys(notes + reader.notes)))


def _locate(grid: Grid, header_row: int | None) -> tuple[Block, Header]:
    block = find_block(grid, header_row)
    if block is None:
        below = f" below line {header_row}" if header_row else ""
        raise NoTable(f"No rows of numbers were found{below}.")
    if header_row == 0:
        return block, Header()
    return block, find_header(grid, block, None if header_row is None else header_row - 1)


def _is_index(columns: list[Column]) -> bool:
    """Whether the first column is the 0, 1, 2... that pandas and R put before the real ones."""
    first = columns[0].values
    others = sum(column.kind is not Kind.TEXT for column in columns[1:])
    counts = columns[0].kind is Kind.NUMBER and first[0] in (0, 1)
    return others > 1 and counts and bool((np.diff(first) == 1).all())


def _is_prose(grid: Grid, block: Block, header: Header) -> bool:
    wordy = grid.separator == SPACE and (block.pattern == TEXT).sum() > len(block.value_columns)
    return bool(wordy and not header.rows and len(block.rows) < max(3, len(grid.widths) / 2))


def _turned(grid: Grid, block: Block, header: Header) -> Grid | None:
    """The table on its side, if its lines are named series that are few or start with an x."""
    rows = [*header.rows[:1], *block.rows[:_MOST_SERIES].tolist()]
    codes = grid.codes[:, rows]
    if not 2 <= len(rows) < _MOST_SERIES or len(codes) < 6 or (codes[0] != TEXT).any():
        return None
    if (codes[1:6, :2] < QUANTITY).any() or not (len(rows) <= 3 or _X_NAME.match(grid.cells(rows[0])[0])):
        return None
    columns = zip(*(grid.cells(row) + [""] * len(codes) for row in rows), strict=False)
    return grid_of(["\t".join(cells) for cells in columns], "\t")


def _table_columns(reader: ColumnReader, header: Header, notes: list[str]) -> list[int]:
    """The columns that hold something, without any list of settings that stands beside the table."""
    filled = reader.codes.any(axis=1)
    if empty := [name for i in np.flatnonzero(~filled) if (name := header.of(int(i))[0])]:
        notes.append(f"Left out because they hold nothing: {', '.join(empty[:10])}.")
    used = np.flatnonzero(filled)
    groups = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    kept = [group for group in groups if not _is_aside(reader, header, group)] if len(groups) > 1 else groups
    if 0 < len(kept) < len(groups):
        notes.append("Skipped the settings written beside the table.")
    return [int(index) for group in kept or groups for index in group]


def _is_aside(reader: ColumnReader, header: Header, group: Indices) -> bool:
    codes = reader.codes[group]
    if len(group) < 2 or all(code_of(header.of(int(index))[0]) == TEXT for index in group):
        return False
    labels, values = codes[0][codes[0] > MISSING], codes[1][codes[1] > MISSING]
    mixed = (values == TEXT).any() and (values >= QUANTITY).any()
    return bool((labels == TEXT).all() and (mixed or (codes[0] == EMPTY).mean() > 0.3))


def _block_numbers(name: str, block: Block) -> Column:
    labels = tuple(f"Block {n + 1}" for n in range(len(block.restarts) + 1))
    numbers = np.searchsorted(block.restarts, block.rows, side="right").astype(np.float64)
    return Column(name, numbers, Kind.TEXT, labels=labels)


def _skipped_lines(grid: Grid, block: Block, header: Header) -> list[str]:
    skipped = grid.codes.any(axis=0) | grid.comments
    skipped[block.rows] = False
    skipped[list(header.rows)] = False
    parts = np.split(rows := np.flatnonzero(skipped), np.searchsorted(rows, block.rows[[0, -1]]))
    notes = []
    for rows, place in zip(parts, ("above", "inside", "below"), strict=True):
        if not rows.size:
            continue
        note = f"Skipped {counted(rows.size, 'line')} {place} the table, from line {rows[0] + 1}: "
        notes.append(f"{note}{grid.quote(int(rows[0]))}.")
        codes = grid.codes[:, rows]
        tabular = rows[(codes >= QUANTITY).sum(axis=0) > np.maximum((codes == TEXT).sum(axis=0), 1)]
        if _longest_run(tabular) >= 4 and place != "inside":
            notes.append(
                f"Lines {tabular[0] + 1} to {tabular[-1] + 1} hold other rows of numbers. "
                "To read those, set the header row."
            )
    return notes


def _longest_run(rows: Indices) -> int:
    return max(map(len, np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)))
