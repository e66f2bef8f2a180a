"""Finding the table among the other lines of a file.

The commonest pattern of values in a row marks the table's columns. Lines of text cut the file into
stretches; the one richest in that pattern is the table, with any neighbours that only an interruption
(a message, a repeated header) parts from it. Then lines that do not belong are trimmed from both ends.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.data.cells import DATE, EMPTY, MISSING, PLAIN, QUANTITY, TEXT, Codes
from fitscope.data.grid import Grid

_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|mittelwert|moyenne|std\.? ?(?:dev)?|"
    r"stdev|sd|sem|standard (?:deviation|error)|variance|"
    r"min(?:imum)?|max(?:imum)?|count|合计|总计|平均值?)\W*",
    re.IGNORECASE,
)
_LONGEST_EDGE = 500
"""How many lines at either end of a stretch are examined one by one."""


@dataclass(frozen=True)
class Block:
    rows: Indices
    pattern: Codes
    """The kind of each cell in the commonest row."""
    restarts: tuple[int, ...] = ()
    """The rows before which the header is repeated."""

    @property
    def value_columns(self) -> Indices:
        return np.flatnonzero(self.pattern >= QUANTITY)


def pattern_weight(pattern: Codes) -> float:
    """How strongly a row suggests a table. Settings above a table are often a label and one value."""
    values = int((pattern >= QUANTITY).sum())
    labelled = pattern[np.argmax(pattern != EMPTY)] == TEXT
    return values * (0.1 if labelled and values == 1 else 0.3 if labelled else 1.0)


def find_block(grid: Grid, first_row: int | None = None) -> Block | None:
    """The largest table, or the one that starts at `first_row`. None if no line holds a value."""
    kinds = np.minimum(grid.codes, PLAIN)
    kinds[:, : first_row or 0] = EMPTY
    pattern = _commonest_pattern(kinds[:, : _end_of_first_table(kinds)] if first_row else kinds)
    if pattern is None:
        return None
    rows = _Rows(grid, kinds, pattern)
    stretches = rows.stretches()
    main = 0 if first_row else int(np.argmax([rows.full[stretch].sum() for stretch in stretches]))
    first, last = main, main
    while first > 0 and rows.continues(stretches[first - 1], stretches[first], upwards=True):
        first -= 1
    while last + 1 < len(stretches) and rows.continues(stretches[first], stretches[last + 1], upwards=False):
        last += 1
    start = stretches[first].start
    header = rows.heading(start)
    joined = stretches[first + 1 : last + 1]
    restarts = [s.start for s in joined if header and rows.heading(s.start) == header]
    # A word in place of every value ("overload") is a row without numbers, so row numbers stay right.
    worded = [s.start - 1 for s in joined if rows.data[s.start - 2] and rows.bad[:, s.start - 1].all()]
    rows.data[np.setdiff1d(worded, np.subtract(restarts, 1)).astype(np.intp)] = True
    kept = start + np.flatnonzero(rows.data[start : stretches[last].stop])
    if not first_row:
        kept = kept[rows.preamble_length(kept) :]
    kept = kept[: len(kept) - rows.footer_length(kept)]
    return Block(kept, pattern, tuple(restarts))


def _end_of_first_table(kinds: Codes) -> int:
    valued = (kinds >= QUANTITY).any(axis=0)
    ends = np.flatnonzero((kinds == TEXT).any(axis=0) & ~valued & np.logical_or.accumulate(valued))
    return int(ends[0]) if ends.size else kinds.shape[1]


def _commonest_pattern(kinds: Codes) -> Codes | None:
    changes = np.flatnonzero((kinds[:, 1:] != kinds[:, :-1]).any(axis=0)) + 1
    edges = np.concatenate([[0], changes, [kinds.shape[1]]])
    counts: Counter[bytes] = Counter()
    for start, stop in pairwise(edges[:20_000].tolist()):
        counts[kinds[:, start].tobytes()] += stop - start
    # A single wide line, such as a list of settings, must not outweigh a short narrow table.
    scores = {p: pattern_weight(np.frombuffer(p, np.uint8)) * (n - 0.9) for p, n in reversed(counts.items())}
    best = max(scores, key=scores.__getitem__)
    return np.frombuffer(best, np.uint8) if scores[best] > 0 else None


def _leads_evenly(column: Array) -> bool:
    """Whether the first value is a step before the second, as in an x that is already running."""
    first, second = np.diff(column[:3])
    return bool(first != 0 and abs(first - second) <= 0.5 * abs(second))


class _Rows:
    """How each line of a grid compares with the table's pattern."""

    def __init__(self, grid: Grid, kinds: Codes, pattern: Codes) -> None:
        self.grid, self.pattern = grid, pattern
        self.columns = np.flatnonzero(pattern >= QUANTITY)
        self.cells, expected = kinds[self.columns], pattern[self.columns, None]
        self.good: Mask = (self.cells == expected) | ((self.cells == PLAIN) & (expected == QUANTITY))
        self.bad: Mask = (self.cells >= TEXT) & ~self.good
        self.full: Mask = np.asarray(self.good.all(axis=0))
        self.filled: Mask = np.asarray(kinds.any(axis=0))
        content = (kinds >= DATE).any(axis=0) | (self.cells == MISSING).any(axis=0)
        self.data: Mask = self.good.any(axis=0) | (content & ~self.bad.any(axis=0))

    def stretches(self) -> list[slice]:
        """The runs of data rows between lines of text. Blank lines do not end one."""
        cuts = [-1, *np.flatnonzero(self.filled & ~self.data).tolist(), len(self.data)]
        gaps = [slice(a + 1, b) for a, b in pairwise(cuts) if b > a + 1 and self.data[a + 1 : b].any()]
        return [slice(gap.start + int(self.data[gap].argmax()), gap.stop) for gap in gaps]

    def heading(self, row: int) -> list[str]:
        """The names above the table's value columns just before this row, if there are any."""
        above = next((r for r in range(row - 1, max(row - 4, -1), -1) if self.filled[r]), None)
        if above is None or self.data[above]:
            return []
        cells = self.grid.cells(above)
        names = [cells[c] for c in self.columns if c < len(cells) and cells[c]]
        return names if len(names) == len(self.columns) or len(names) > max(1, len(self.columns) / 2) else []

    def continues(self, earlier: slice, later: slice, *, upwards: bool) -> bool:
        """Whether two stretches are one table. `upwards` says that the earlier one is in question."""
        doubtful = earlier if upwards else later
        full = int(self.full[doubtful].sum())
        if 2 * full < self.data[doubtful].sum():
            return False
        before, between = self.heading(earlier.start), self.heading(later.start)
        if between and between == before:
            return True
        alone = later.start >= 2 and self.data[later.start - 2]
        if between and not (alone and len(set(between)) == 1 and between[0][-1] not in ":]"):
            return False  # another table's header, unless it is a word for a failed reading
        return not upwards or full >= 3 or bool(before and (alone or len(before) > 1))

    def preamble_length(self, rows: Indices) -> int:
        """How many leading rows are settings or numeric column names."""
        head = rows[:_LONGEST_EDGE]
        first, labelled = int(head[0]), self.bad[0, head]
        if len(head) > 1 and set(self.grid.cells(first)) <= {"", "-"}:  # the units of pure numbers
            return 1
        apart = len(head) > 1 and head[1] > first + 1
        if self.heading(first) and not (
            labelled[0] and (apart or labelled[1:2].any() or self._names_in(first))
        ):
            return 0
        usual = np.median(self.grid.widths[head[self.full[head]]]) if self.full[head].any() else 0
        attached = np.append(np.diff(head) == 1, True)
        fits = self.good[0, head] & (self.full[head] | (attached & (self.grid.widths[head] >= usual)))
        if self.grid.separator and (self.grid.widths[head] == usual).mean() > 0.7:
            beyond = self.grid.codes[int(usual) :, head]
            fits &= ~(beyond >= PLAIN).any(axis=0) | (self.grid.codes[0, head] == TEXT)
        fits &= 2 * self.bad[:, head].sum(axis=0) <= len(self.columns)
        start = int(fits.argmax())
        return start + self._is_numbering(head[start:])

    def _names_in(self, row: int) -> bool:
        """Whether a row reads like "Time, 1, 2, 3": a word, then at least two rising numbers."""
        rising = np.diff(self.grid.values[self.columns[1:], row]) > 0
        return bool(self.bad[0, row] and self.good[1:, row].all() and rising.size and rising.all())

    def _is_numbering(self, rows: Indices) -> bool:
        """Whether the first row numbers the columns (2019, 2020) or counts the rows that follow it."""
        place = np.ix_(self.columns, rows)
        codes, values = self.grid.codes[place], self.grid.values[place]
        steps = np.diff(values[:, 0])
        if len(rows) < 3 or not steps.size or (codes[:, 0] != PLAIN).any():
            return False
        below = values[:, 1:]
        is_whole, has_mark = below == np.round(below), codes[:, 1:] > PLAIN
        # Where other whole numbers are written 2.0, a bare first row is of another kind.
        is_set_apart = bool((is_whole & has_mark).any())
        if _leads_evenly(values[0]) and not is_set_apart:
            return False
        if (steps != 1).any():
            return bool(values[0, 0] == len(rows) - 1 and has_mark.all())
        if not self.grid.separator or len(steps) > 1 or self.pattern[0] == TEXT:
            return bool(is_whole.mean() < 0.5) and len(self.pattern) > 2
        return is_set_apart and bool(has_mark.all())  # two columns that start with 0, 1 are usually data

    def footer_length(self, rows: Indices) -> int:
        """How many trailing rows are totals or settings."""
        widths = self.grid.widths[rows]
        if widths[-1] > widths.min():
            after = np.flatnonzero(widths == np.bincount(widths).argmax())[-1] + 1
            is_apart = after < len(rows) and not self.filled[rows[after - 1] + 1]
            if is_apart and widths[after:].min() > widths[after - 1]:
                return int(len(rows) - after)  # a wider table after a blank line
        tail = rows[1:][-_LONGEST_EDGE:].tolist()
        length = 0
        for row in reversed(tail):
            labels = (self.grid.codes[:, row] == TEXT).nonzero()[0]
            texts = [self.grid.strings[int(self.grid.values[c, row])] for c in labels if c < self.columns[-1]]
            narrow = not self.good[0, row] or self.grid.widths[row] <= self.columns[-1]
            apart = narrow and not self.filled[row - 1] and not self.grid.comments[row - 1]
            if not (self.bad[0, row] or apart or any(map(_SUMMARY.fullmatch, texts))):
                break
            length += 1
        return length if length < len(tail) or not self.full[rows[-1]] else 0
