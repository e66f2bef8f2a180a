"""Finding the names and units of a table's columns in the lines above it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from fitscope.data.block import Block
from fitscope.data.cells import CLOCK, DATE, EMPTY, PLAIN, QUANTITY, TEXT, code_of
from fitscope.data.grid import Grid
from fitscope.data.splitting import SPACE
from fitscope.data.units import bare_unit, is_unit

_LINES_SEARCHED = 8
_COMMENT_MARK = re.compile(r"^(?:[#!;]+|//|%(?= *$)|% (?=\w+$))\s*")
# Ways to cut a header that does not use the separator of the data, each tried in turn.
_NAME_PATTERNS = (
    r'"[^"]*"|\S+',
    r"[^\s(\[]+(?:\s?(?:\([^)]*\)|\[[^\]]*\]|/ \S+))*|\([^)]*\)|\[[^\]]*\]",
    r"\S+(?: \S+)*",
    r"[^,;\t]+",
)


@dataclass(frozen=True)
class Header:
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    rows: tuple[int, ...] = ()
    """The row of the names, then that of the units."""

    def of(self, column: int) -> tuple[str, str]:
        name, unit = (cells[column] if column < len(cells) else "" for cells in (self.names, self.units))
        return " ".join(name.split()), bare_unit(unit)


def find_header(grid: Grid, block: Block, names_row: int | None = None) -> Header:
    """The nearest line above the block that names its columns, or the one above that if it holds units."""
    start = int(block.rows[0])
    if names_row is not None:
        names = _names(grid, block, names_row) or grid.cells(names_row)
        for row in range(names_row + 1, min(start, names_row + 4)):
            if _are_units(units := _aligned(grid, block, row), block):
                return Header(names, units, (names_row, row))
        return Header(names, [], (names_row,))
    above = [r for r in range(start - 1, max(start - _LINES_SEARCHED, 0) - 1, -1) if _has_content(grid, r)]
    for row, upper in pairwise(above[:3]):
        units, names = _aligned(grid, block, row), _names(grid, block, upper)
        if names and row - upper <= 2 and _are_units(units, block) and not _is_setting(names):
            return Header(names, units, (upper, row))
    named = [Header(names, [], (row,)) for row in above[:4] if (names := _names(grid, block, row))]
    named = [h for h in named if h.rows[0] == above[0] or _can_stand_apart(grid, block, h, above)]
    # "Time,600" names two columns; the last of several such lines is one more setting.
    settings = sum(_is_setting(h.names) for h in named)
    named = [h for h in named if not _is_setting(h.names) or (h.rows[0] == above[0] and settings == 1)]
    # A remark below the real names may happen to have one word per column.
    uncommented = [h for h in named if not grid.comments[h.rows[0]] and not _is_setting(h.names)]
    return next(iter(uncommented + named), Header())


def _can_stand_apart(grid: Grid, block: Block, header: Header, above: list[int]) -> bool:
    """Names with other lines between them and the data must name every column."""
    near = not grid.comments[header.rows[0]] or header.rows[0] in above[:2]
    return near and all(header.of(int(column))[0] for column in block.value_columns)


def table_width(grid: Grid, block: Block) -> int:
    """The number of cells up to the last one that the table's first rows fill."""
    filled = (grid.codes[:, block.rows[:200]] != EMPTY).mean(axis=1)
    return int(max(np.flatnonzero(filled >= 0.5).max(initial=0), block.value_columns[-1])) + 1


def _has_content(grid: Grid, row: int) -> bool:
    return any(code_of(_COMMENT_MARK.sub("", cell)) != EMPTY for cell in grid.cells(row))


def _is_setting(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return filled[0].endswith((":", "=")) or (len(filled) == 2 and code_of(filled[1]) >= DATE)


def _are_units(cells: list[str], block: Block) -> bool:
    written = [cells[c] for c in block.value_columns if c < len(cells) and cells[c]]
    return sum(map(is_unit, written)) > 0.5 * len(written)


def _names(grid: Grid, block: Block, row: int) -> list[str]:
    """The row's cells if they can be the columns' names."""
    cells, columns = _aligned(grid, block, row), block.value_columns
    codes = [code_of(cells[c]) if c < len(cells) else EMPTY for c in columns]
    named = sum(code != EMPTY for code in codes)
    index_unnamed = named == len(columns) - 1 > 0 and codes[0] == EMPTY
    if not (2 * named > len(columns) or index_unnamed):
        return []
    if not re.search(r"[^-+\d\s.,;]", "".join(cells)) or all(
        code >= PLAIN or code == EMPTY for code in codes
    ):
        adjacent = block.rows[0] - row <= 2 and not grid.comments[row]
        return cells if adjacent and named > 1 and len(cells) == grid.widths[block.rows[0]] else []
    return cells


def _aligned(grid: Grid, block: Block, row: int) -> list[str]:
    """A line above the table, cut so that each cell stands over its column. Empty if it cannot be."""
    cells, width = list(grid.cells(row)), table_width(grid, block)
    if grid.separator == SPACE:
        return _recut(grid.line(row), block, width, int(grid.widths[block.rows[:200]].max()))
    if cells and grid.comments[row]:
        cells[0] = _COMMENT_MARK.sub("", cells[0]) or cells[0]
    if grid.separator and len(cells) == 1 < width:
        return _recut(cells[0], block, width, width) if grid.comments[row] or "  " in cells[0] else []
    if len(cells) == width - 1 > 0 and _has_row_names(grid, block):
        return ["", *cells]
    return cells


def _has_row_names(grid: Grid, block: Block) -> bool:
    """R writes labels or 1, 2, 3... before each row, and no name above them."""
    rows = block.rows[:50]
    counts = len(block.pattern) > 2 and np.array_equal(grid.values[0, rows], np.arange(1, len(rows) + 1))
    return bool(block.pattern[0] == TEXT or (counts and grid.line(int(rows[0])).startswith('"')))


def _recut(line: str, block: Block, width: int, widest: int) -> list[str]:
    line = _COMMENT_MARK.sub("", line.strip().removeprefix("% "))
    if width == 1:
        return [line.strip('"')] if re.search(r"[^\W\d]", line) else []
    stamps = np.flatnonzero((block.pattern[:-1] == DATE) & (block.pattern[1:] == CLOCK))
    cuts = [
        [name.strip(' ",') for name in re.findall(pattern, text)]
        for text in (re.sub(r"^\w+:\s", "", line), line)
        for pattern in _NAME_PATTERNS
    ]
    for names in cuts:
        if width <= len(names) <= widest:
            return names
    for names in cuts:
        if len(names) == width - 1 and stamps.size:
            return [*names[: stamps[0] + 1], "", *names[stamps[0] + 1 :]]
        if len(names) == width - 1 > 1 and (block.pattern[0] < QUANTITY or line.startswith('"')):
            return ["", *names]
    return []
