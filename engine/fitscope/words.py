"""Counts, lists and tables as text."""

from collections.abc import Sequence

from fitscope.arrays import Indices


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Such as "a, b and c". Of over `most` names, the last ones are only counted."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def name_rows(rows: Indices) -> str:
    """Indices as a person counts rows: "rows 1, 4 and 9"."""
    shown = [str(row + 1) for row in rows[:5]] + [f"{len(rows) - 5:,} more"] * (len(rows) > 5)
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(shown)}"


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """A line for each row, with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]
