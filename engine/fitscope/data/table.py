"""Columns and tables: immutable, and made only of arrays, strings and numbers."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fitscope.arrays import Array
from fitscope.data.settings import ImportSettings
from fitscope.equality import same
from fitscope.errors import InputError

EPOCH = datetime(1970, 1, 1)
SECONDS_PER = {"s": 1.0, "min": 60.0, "h": 3600.0, "days": 86400.0}
_UNIT_IN_NAME = re.compile(r"(.*?\S)(?:\s*[(\[]([^\[\]]*)[)\]]|\s+/\s+(\S+))")


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    DURATION = "duration"
    TEXT = "text"


def read_only(values: ArrayLike, dtype: type) -> NDArray[Any]:
    """The values as an array that nobody can change. One that is so already is shared, not copied."""
    if isinstance(values, np.ndarray) and values.dtype == dtype and not values.flags.writeable:
        return values
    array: NDArray[Any] = np.array(values, dtype=dtype)
    array.flags.writeable = False
    return array


def unique_names(names: Iterable[str]) -> list[str]:
    """The names, with `_2`, `_3`... added to those that repeat an earlier one."""
    names = list(names)
    written, result = set(names), dict[str, None]()
    for name in names:
        candidate, count = name, 1
        while candidate in result or (count > 1 and candidate in written):
            count += 1
            candidate = f"{name}_{count}"
        result[candidate] = None
    return list(result)


@dataclass(frozen=True, eq=False)
class Column:
    """One column, always held as numbers, with NaN for an empty cell.

    Dates count `unit`s from `origin`, durations count `unit`s, and text holds indices into `labels`.
    """

    name: str
    values: Array
    kind: Kind = Kind.NUMBER
    unit: str = ""
    labels: tuple[str, ...] = ()
    origin: float = 0.0
    """For dates: the moment of value 0, in seconds after 1970-01-01 00:00, with no time zone."""
    formula: str = ""
    """For a computed column: what it is computed from, again after every edit."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", read_only(self.values, np.float64))

    __eq__ = same

    def __hash__(self) -> int:
        return hash((self.name, len(self.values)))

    @property
    def quantity(self) -> str:
        """The name without a unit written into it: "Time" for "Time (s)"."""
        match = _UNIT_IN_NAME.fullmatch(self.name)
        return match[1] if match else self.name

    @cached_property
    def symbol(self) -> str:
        """What a formula calls this column: "Flow_rate" for "Flow rate (l/s)"."""
        symbol = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", self.quantity)).strip("_")
        if self.name.isidentifier():
            return self.name
        return symbol if symbol.isidentifier() else f"col{symbol}"

    @property
    def title(self) -> str:
        """The name and unit, for an axis."""
        if self.kind is Kind.DATE:
            return f"{self.quantity} ({self.unit} since {self.origin_text})"
        if self.kind is Kind.DURATION:
            return f"{self.quantity} ({self.unit})"
        return f"{self.name} ({self.unit})" if self.unit and self.quantity == self.name else self.name

    @property
    def origin_text(self) -> str:
        return date_text(self.origin)

    @property
    def scale_note(self) -> str:
        """A sentence on how dates or durations became numbers. Empty for other columns."""
        unit = {"s": "seconds", "min": "minutes", "h": "hours"}.get(self.unit, self.unit)
        if self.kind is Kind.DATE:
            return f"{self.name} is counted in {unit} since {self.origin_text}."
        return f"{self.name} is counted in {unit} from 0:00:00." if self.kind is Kind.DURATION else ""

    def to_seconds(self, values: Array) -> Array:
        """Dates as seconds after 1970-01-01 (show them as UTC), or durations as seconds."""
        return values * SECONDS_PER[self.unit] + self.origin

    def from_seconds(self, seconds: Array) -> Array:
        return (seconds - self.origin) / SECONDS_PER[self.unit]

    def text(self, row: int) -> str:
        """One cell as it is shown and copied. Numbers keep all their digits."""
        value = float(self.values[row])
        if np.isnan(value):
            return ""
        if self.kind is Kind.NUMBER:
            return repr(value).removesuffix(".0")
        if self.kind is Kind.TEXT:
            return self.labels[int(value)]
        seconds = float(self.to_seconds(self.values[row]))
        return date_text(seconds) if self.kind is Kind.DATE else duration_text(seconds)


def date_text(seconds: float) -> str:
    text = (EPOCH + timedelta(seconds=seconds)).isoformat(" ")
    return text.rstrip("0") if "." in text else text.removesuffix(" 00:00:00")


def duration_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    clock = f"{int(minutes // 60)}:{int(minutes % 60):02}:{rest:09.6f}".rstrip("0").rstrip(".")
    return f"-{clock}" if seconds < 0 else clock


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, and where they came from."""

    fields: tuple[Column, ...] = ()
    source: str = ""
    """The path of the file, or "" for data that was typed or pasted."""
    settings: ImportSettings = field(default_factory=ImportSettings)
    """The import settings that were asked for. The reader worked out those that are None."""
    notes: tuple[str, ...] = ()
    """Sentences on what the reader skipped or assumed."""

    __eq__ = same

    def __post_init__(self) -> None:
        if len({column.values.shape for column in self.fields}) > 1 or any(
            column.values.ndim != 1 for column in self.fields
        ):
            raise InputError("The columns of a table must be flat lists of the same length.")
        if len(set(self.names)) < len(self.fields):
            raise InputError("The columns of a table must have different names.")

    def __hash__(self) -> int:
        return hash(self.fields)

    @classmethod
    def from_columns(cls, columns: Mapping[str, ArrayLike]) -> Table:
        return cls(tuple(Column(name, read_only(values, np.float64)) for name, values in columns.items()))

    @property
    def columns(self) -> dict[str, Array]:
        """The columns of plain numbers, in file order."""
        return {column.name: column.values for column in self.fields if column.kind is Kind.NUMBER}

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.fields]

    @property
    def n_rows(self) -> int:
        return len(self.fields[0].values) if self.fields else 0

    def column(self, key: str | int) -> Column:
        """A column by name, by 1-based number, or by a name without its unit or in another case."""
        text = str(key).strip()
        if isinstance(key, str):
            for column in self.fields:
                if column.name == key:
                    return column
        if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(self.fields):
            return self.fields[int(text) - 1]
        for fold in (str, str.casefold):
            alike = [
                c for c in self.fields if fold(text) in map(fold, (c.name, c.title, c.quantity, c.symbol))
            ]
            if len(alike) == 1:
                return alike[0]
        listed = ", ".join(f"{n} {name!r}" for n, name in enumerate(self.names[:30], 1))
        raise InputError(f"There is no column {text!r}. The columns are: {listed or 'none'}.")
