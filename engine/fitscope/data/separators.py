"""Working out which character separates the cells, by trying each on a sample of lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitscope.data.block import Block, find_block, pattern_weight
from fitscope.data.cells import EMPTY, TEXT, code_of
from fitscope.data.grid import Grid, grid_of
from fitscope.data.header import find_header, table_width
from fitscope.data.settings import AmbiguousReading, ImportSettings
from fitscope.data.splitting import SPACE

# A character that rarely occurs inside a cell comes before one that often does.
_CANDIDATES = ("\t", ";", "|", "，", ",", SPACE)


class _Merit(NamedTuple):
    """What speaks for a separator, the weightiest first."""

    parts_all_numbers: bool
    cuts_the_lines: bool
    is_rare_inside_cells: bool
    suits_the_header: bool


@dataclass(frozen=True)
class _Trial:
    grid: Grid
    block: Block

    @property
    def score(self) -> float:
        named = self.merit.suits_the_header and self.grid.separator != SPACE
        return (len(self.block.rows) - 0.9) * pattern_weight(self.block.pattern) * (3 if named else 1)

    @cached_property
    def merit(self) -> _Merit:
        grid, block = self.grid, self.block
        rows = [grid.cells(row) for row in block.rows[:30].tolist()]
        stuck = sum(any(map(is_unsplit, row)) for row in rows)
        if grid.separator == ",":  # 1,5 200,5 is two numbers, not three
            stuck += sum(any(re.fullmatch(r"\d+ \d{3}", cell) for cell in row[1:-1]) for row in rows)
        header, width = find_header(grid, block), table_width(grid, block)
        cells = grid.cells(header.rows[0]) if header.rows else []
        suits = width > 1 and len([cell for cell in cells if code_of(cell) != EMPTY]) == width
        cuts = bool(np.median(grid.widths[block.rows]) > 1)
        return _Merit(5 * stuck <= len(rows), cuts, grid.separator not in ", ", suits)


def is_unsplit(cell: str) -> bool:
    """Whether a cell of text is several values that another separator would part."""
    if code_of(cell) != TEXT:
        return False
    cuts = ([code_of(part.strip('" ')) for part in cell.split(s)[:20]] for s in _CANDIDATES if s in cell)
    return any(sum(code > TEXT for code in codes) > max(1, codes.count(TEXT)) for codes in cuts)


def choose_separator(lines: Sequence[str], settings: ImportSettings) -> str:
    """A tab stands for "none" when the lines hold one column."""
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0], re.IGNORECASE):
        return declared[1]
    text = "\n".join(lines)
    grids = [grid_of(lines, s) for s in _CANDIDATES if s in text or s == "\t"]
    trials = [_Trial(g, block) for g in grids if (block := find_block(g, settings.header_row))]
    if not trials:
        return "\t"
    richest = max(trials, key=lambda trial: trial.score).block.rows
    rivals = [t for t in trials if np.isin(richest, t.block.rows).mean() >= 0.7]
    best = max(rivals, key=lambda trial: trial.merit)
    uncut = next((t for t in rivals if t.grid.separator == "\t" and not t.merit.cuts_the_lines), None)
    if uncut and best.grid.separator == "," and _comma_is_in_numbers(best, uncut, settings):
        return "\t"
    if (
        uncut
        and best.grid.separator == SPACE
        and uncut.merit.parts_all_numbers
        and not best.merit.suits_the_header
    ):
        pairs = all(re.fullmatch(r"\d{1,3}( \d{3})+", best.grid.line(r).strip()) for r in richest)
        return SPACE if pairs else "\t"
    return best.grid.separator


def _comma_is_in_numbers(split: _Trial, whole: _Trial, settings: ImportSettings) -> bool:
    """Whether lines such as 1,5 hold one number each rather than two."""
    header = find_header(whole.grid, whole.block)
    lines = [whole.grid.line(row).strip() for row in whole.block.rows.tolist()]
    if split.merit.suits_the_header or not all(code_of(line.strip('"')) != TEXT for line in lines[1:-1]):
        return False
    if settings.decimal:
        return settings.decimal == ","
    pairs = [line.split(",") for line in lines if "," in line]
    if any(":" in pair[0] for pair in pairs):
        return False
    if any(re.match(r"0\d", pair[1]) or pair[0] == "-0" for pair in pairs):
        return True
    named = bool(header.rows) and header.rows[0] == whole.block.rows[0] - 1
    named &= not whole.grid.comments[whole.block.rows[0] - 1]
    varied = len({pair[0] for pair in pairs}) / len(pairs)
    if named and (varied < 1 or len(pairs) < len(lines)):
        return True
    if not named and (varied > 0.3 or any(len(pair) > 2 or "." in pair[1] for pair in pairs)):
        return False
    raise AmbiguousReading(
        f"A line such as {','.join(pairs[0])!r} could be two numbers, or one with a decimal comma. "
        "Set the separator or the decimal mark.",
        "decimal",
    )
