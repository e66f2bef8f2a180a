"""The largest input that is read."""

from fitscope.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_FILE_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_WORKBOOK_BYTES = 500_000_000
"""Of the unpacked contents."""
MAX_SHEET_CELLS = 50_000_000


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"The data is too large: the limit is {limit:,} {what}.")


def check_size(rows: int, columns: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
