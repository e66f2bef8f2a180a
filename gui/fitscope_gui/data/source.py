"""Where a table is read from."""

from dataclasses import dataclass
from pathlib import Path

from fitscope.data import ImportSettings, Table, read_file
from fitscope.data.reading import first_lines
from fitscope.progress import Progress
lazy from fitscope.data.text import read_text
lazy from fitscope.data.workbook import sheet_names

_PREVIEW_LINES = 300


@dataclass(frozen=True)
class Source:
    """A file, or else pasted text. Its methods touch the disk, so call them in a job."""

    path: Path | None = None
    text: str = ""

    @property
    def name(self) -> str:
        return self.path.name if self.path else "the pasted cells"

    def read(self, settings: ImportSettings, progress: Progress) -> Table:
        return (
            read_file(self.path, settings, progress)
            if self.path
            else read_text(self.text, settings, progress)
        )

    def lines(self, settings: ImportSettings) -> list[str]:
        if self.path:
            return first_lines(self.path, settings.encoding, _PREVIEW_LINES)
        return self.text[:200_000].splitlines()[:_PREVIEW_LINES]

    def sheets(self) -> list[str]:
        return sheet_names(self.path) if self.path and self.path.is_file() else []
