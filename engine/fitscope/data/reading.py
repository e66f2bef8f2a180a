"""Reading a file into a table."""

from pathlib import Path

import numpy as np

from fitscope.data.table import Column, Table
from fitscope.errors import InputError
from fitscope.progress import Progress, unwatched


def read_table(
    path: str | Path,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    day_first: bool | None = None,
    sheet: str | int | None = None,
    progress: Progress = unwatched,
) -> Table:
    try:
        names = Path(path).read_text().splitlines()[0].split(",")
        values = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    except (OSError, ValueError, IndexError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    return Table(tuple(Column(n, v) for n, v in zip(names, values.T, strict=True)), str(path))
