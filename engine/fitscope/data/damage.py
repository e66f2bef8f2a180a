"""Spotting rows that were cut short or whose cells have slipped, which would otherwise be misread."""

import re

import numpy as np

from fitscope.data.block import Block
from fitscope.data.cells import EMPTY, PLAIN, TEXT, code_of
from fitscope.data.grid import Grid
from fitscope.data.header import Header
from fitscope.data.settings import AmbiguousReading
from fitscope.data.splitting import SPACE
from fitscope.data.times import shapes_of
from fitscope.errors import InputError
from fitscope.words import counted

_ROWS_COMPARED = 20


def check_complete(grid: Grid, block: Block) -> None:
    """Refuse a file whose last line, which has no line end, stops before the lines above it do."""
    last = len(grid.widths) - 1
    rows = block.rows[block.rows < last][-_ROWS_COMPARED:].tolist()
    if len(rows) < 2 or rows[-1] != last - 1:
        return
    line, before = grid.line(last), [grid.cells(row) for row in rows]
    cells = grid.cells(last)
    if not cells or (block.rows[-1] != last and not re.fullmatch(r"[-+\d.,:eE/ ]*\d[-+.,:eE/]*", line)):
        return
    shortest = min(len(row) - (row[-1] == "") for row in before)
    if len(cells) < shortest or line.count('"') % 2 or _number_is_cut(cells, before):
        raise InputError(
            f"The file seems to be cut short: its last line, {last + 1}, stops at {grid.quote(last)}. "
            "Save or copy it again; or, if that line is right, end it with a line break."
        )


def _number_is_cut(cells: list[str], before: list[list[str]]) -> bool:
    if re.fullmatch(r"[-+]?\d+[.,]\d+[eE][-+]?", cells[-1]):
        return True
    if len(before) < 8 or any(len(row) != len(cells) for row in before):
        return False
    shapes = shapes_of([row[-1] for row in (*before, cells)])
    *endings, ending = (re.sub(r"^[-+]?9*", "", shape).replace("+", "-") for shape in shapes)
    fixed = len(set(endings)) == 1 and re.fullmatch(r"[.,](9{3,}|9*[eE]-?9+)", endings[0])
    return bool(fixed and cells[-1] and ending != endings[0] and endings[0].startswith(ending))


def check_commas(grid: Grid, block: Block, header: Header) -> None:
    """Refuse rows with more numbers than names where an unquoted 1,234 or 1,5 would explain them."""
    above = header.rows[0] if header.rows else int(block.rows[0]) - 1
    if grid.separator != "," or above < 0 or grid.comments[above]:
        return
    names = header.names or grid.cells(above)
    if len(names) < 2 or len(names) >= len(grid.codes):
        return
    codes = grid.codes[:, block.rows]
    long = block.rows[(codes[len(names) :] >= PLAIN).any(axis=0)]
    if len(long) == len(block.rows) or not header.rows:
        pieces_of_numbers = (codes <= PLAIN).all() and len(block.value_columns) <= 2 * len(names)
        if not (pieces_of_numbers and all(code_of(name) == TEXT for name in names)):
            return
    if long.size and re.search(r"(?:^|,)[-+]?\d+,\d", grid.line(row := int(long[0]))):
        raise AmbiguousReading(
            f"Line {row + 1}, {grid.quote(row)}, has more cells than the header's {len(names)} names. "
            "A comma inside a number would cause that: put such numbers in quotes, or use another "
            "separator. If the cells are right, set the separator to a comma.",
            "separator",
        )


def unplaceable_rows(grid: Grid, block: Block) -> list[str]:
    """Empty the short rows of space-separated text, since any of their cells may be the missing one."""
    if grid.separator != SPACE:
        return []
    widths, last = grid.widths[block.rows], block.value_columns[-1]
    short = block.rows[widths <= last]
    long = block.rows[(grid.codes[last + 1 :, block.rows] >= PLAIN).any(axis=0)]
    shifted = long[(grid.codes[block.value_columns][:, long] == TEXT).any(axis=0)]
    rows = np.union1d(short, shifted)
    if not rows.size:
        return []
    grid.codes[:, rows] = EMPTY
    return [
        f"{counted(rows.size, 'row')} left empty, because the cells do not line up with the columns: "
        f"see line {rows[0] + 1}, {grid.quote(int(rows[0]))}."
    ]
