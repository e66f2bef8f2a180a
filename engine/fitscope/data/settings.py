"""Import settings, and the refusal that asks for one."""

from dataclasses import dataclass

from fitscope.errors import InputError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}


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

    def __post_init__(self) -> None:
        separator = SEPARATORS.get(self.separator or "", "\t" if self.separator == "\\t" else self.separator)
        object.__setattr__(self, "separator", separator)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n' or separator.isalnum()):
            names = ", ".join(SEPARATORS)
            raise InputError(
                f"The separator must be one punctuation mark or one of {names}, not {separator!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and not (isinstance(self.header_row, int) and self.header_row >= 0):
            raise InputError(f"The header row must be a line number, or 0 for none, not {self.header_row!r}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(f"There is no encoding {self.encoding!r}. Try utf-8, cp1252 or gbk.") from error


class AmbiguousReading(InputError):
    """The file can be read in more than one way. `setting` names the import setting that decides."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting
