"""Cells as the tab-separated text that spreadsheets exchange."""

from PySide6.QtCore import QLocale

from fitscope.arrays import Indices
from fitscope.data import ImportSettings, Kind, Table
from fitscope.progress import Progress
lazy from fitscope.data.splitting import split_lines
lazy from fitscope.export.sheets import inert

_BATCH = 2000


def local_habits() -> ImportSettings:
    """How this user would mean 1,234 and 01/02/2024."""
    locale = QLocale.system()
    dates = locale.dateFormat(QLocale.FormatType.ShortFormat)
    decimal = "," if locale.decimalPoint() == "," else "."
    return ImportSettings(decimal=decimal, day_first=dates.find("d") < dates.find("M"))


def copied_text(table: Table, rows: Indices, columns: list[int], progress: Progress) -> str:
    """Whole columns are copied with their names."""
    fields = [table.fields[index] for index in columns]
    parts = ["\t".join(inert(field.name) for field in fields)] if len(rows) == table.n_rows > 1 else []
    for start in range(0, len(rows), _BATCH):
        progress(start / len(rows))
        batch = rows[start : start + _BATCH].tolist()
        cells = [map(inert if f.kind is Kind.TEXT else str, map(f.text, batch)) for f in fields]
        parts.append("\n".join(map("\t".join, zip(*cells, strict=True))))
    return "\n".join(parts) + "\n"


def pasted_rows(text: str, names: list[str]) -> list[list[str]]:
    """The cells, without a first row that repeats this table's column names."""
    rows = split_lines(text.splitlines(), "\t")
    return rows[1:] if len(rows) > 1 and set(rows[0]) <= set(names) else rows
