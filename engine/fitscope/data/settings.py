"""Import settings, and the refusal that asks for one."""

from dataclasses import dataclass

from fitscope.errors import InputError


@dataclass(frozen=True)
class ImportSettings:
    """How to read a file. What is None is worked out from the file."""

    separator: str | None = None
    """One character. A space stands for any run of spaces and tabs."""
    decimal: str | None = None
    header_row: int | None = None
    """The 1-based line that holds the column names, or 0 if none does."""
    encoding: str | None = None
    day_first: bool | None = None
    sheet: str | None = None


class AmbiguousReading(InputError):
    """The file can be read in more than one way. `setting` names the import setting that decides."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting
