"""Reading a file into a table."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

lazy import chardet

from fitscope.data import limits
from fitscope.data.settings import AmbiguousReading, ImportSettings
from fitscope.data.table import Table
from fitscope.errors import InputError
from fitscope.progress import Progress, unwatched
lazy from fitscope.data.text import read_stream
lazy from fitscope.data.workbook import is_workbook, read_workbook

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")

_BEYOND_ASCII = re.compile(rb"[^\t\n\r -~]")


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
    """Find and read the table in a text file or workbook. Settings left at None are worked out.

    Raises `AmbiguousReading` where the file allows two readings, and `InputError` where it allows none.
    `Table.notes` says what was skipped or assumed.
    """
    sheet = None if sheet is None else str(sheet)
    return read_file(
        path, ImportSettings(separator, decimal, header_row, encoding, day_first, sheet), progress
    )


def read_file(path: str | Path, settings: ImportSettings, progress: Progress = unwatched) -> Table:
    if not isinstance(path, str | PathLike):
        raise InputError(f"A table is read from the path of a file, not from a {type(path).__name__}.")
    path = Path(path).expanduser()
    try:
        table = _read(path, settings, progress)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except AmbiguousReading as error:
        raise AmbiguousReading(f"{path.name} is ambiguous. {error}", error.setting) from error
    except InputError as error:
        raise InputError(f"Cannot read {path.name or path.absolute()}. {error}") from error
    return replace(table, source=str(path.absolute()))


def _read(path: Path, settings: ImportSettings, progress: Progress) -> Table:
    size = path.stat().st_size
    limits.check_limit(size, limits.MAX_FILE_BYTES, "bytes")
    if not path.is_file():
        raise InputError("It is a folder." if path.is_dir() else "It is not an ordinary file.")
    if is_workbook(path):
        return read_workbook(path, settings, progress)
    with path.open(encoding=settings.encoding or _encoding_of(path), errors="replace") as stream:
        try:
            return read_stream(stream, size, settings, progress)
        except UnicodeError as error:
            raise InputError(f"It is not {stream.encoding} text: {error}.") from error


def first_lines(path: Path, encoding: str | None, count: int) -> list[str]:
    """The start of a text file as it was written, for a preview. Nothing if it is no text."""
    try:
        with path.open(encoding=encoding or _encoding_of(path), errors="replace") as stream:
            return stream.read(200_000).split("\n")[:count]
    except OSError, UnicodeError, InputError:
        return []


def _encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        lines = file.read(64_000).rstrip(b"\0").splitlines(keepends=True)
    # Rows of plain digits say nothing of the encoding, and would drown a short header's evidence.
    telling = b"".join(filter(_BEYOND_ASCII.search, lines))
    encoding = chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("It is a binary file, not text or a workbook.")
    return encoding
