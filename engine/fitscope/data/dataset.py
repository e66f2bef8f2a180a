"""A table with roles given to its columns, and the rows that the user has excluded."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.data.table import Column, Kind, Table, read_only
from fitscope.equality import same
from fitscope.errors import InputError
from fitscope.words import counted

ROLES = ("x", "y", "sigma", "x_sigma")
ColumnKey = str | int | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """The roles hold column names. With no x, the row number (from 1) is x."""

    table: Table
    x: str | None = None
    y: str | None = None
    sigma: str | None = None
    x_sigma: str | None = None
    excluded: Mask = field(default_factory=lambda: np.zeros(0, dtype=bool))
    """One flag per row. Left out, it excludes nothing."""

    __eq__ = same

    def __post_init__(self) -> None:
        excluded = self.excluded if len(self.excluded) else np.zeros(self.table.n_rows, dtype=bool)
        object.__setattr__(self, "excluded", read_only(excluded, np.bool_))
        if self.excluded.shape != (self.table.n_rows,):
            raise InputError("The excluded rows do not match the table's length.")
        for role in ROLES:
            column = self.column_of(role)
            if column is not None and column.kind is Kind.TEXT:
                example = f", such as {column.labels[0][:40]!r}" if column.labels else ""
                raise InputError(f"Column {column.name!r} cannot be {role}: it holds text{example}.")

    def __hash__(self) -> int:
        return hash((self.table, self.x, self.y))

    @classmethod
    def empty(cls) -> Dataset:
        return cls(Table())

    @classmethod
    def choose(
        cls,
        table: Table,
        x: ColumnKey = None,
        y: ColumnKey = None,
        sigma: ColumnKey = None,
        x_sigma: ColumnKey = None,
        predictors: Collection[str] = (),
    ) -> Dataset:
        """Give roles by name or 1-based number, with defaults for x and y. Sigma has no default.

        `predictors` are the names that a formula mentions: the default y avoids those columns.
        """
        x, y, sigma, x_sigma = (None if k is None else table.column(k).name for k in (x, y, sigma, x_sigma))
        free = [c for c in table.fields if c.name not in (x, y, sigma, x_sigma)]
        numbers = [c for c in free if c.kind is Kind.NUMBER]
        times = [c for c in free if c.kind in (Kind.DATE, Kind.DURATION)]
        if x is None and [c.symbol.lower() for c in numbers[:2]] == ["y", "x"]:
            numbers[:2] = numbers[1::-1]
        if y is None and numbers:
            responses = [c for c in numbers if c.symbol not in predictors] or numbers
            first_is_x = x is None and len(responses) > 1 and responses[0] is numbers[0]
            y = responses[1 if first_is_x else 0].name
        if x is None:
            x = next((c.name for c in numbers + times if c.name != y), None)
        return cls(table, x, y, sigma, x_sigma)

    def column_of(self, role: str) -> Column | None:
        name = getattr(self, role)
        return None if name is None else self.table.column(name)

    def _values_of(self, role: str) -> Array | None:
        column = self.column_of(role)
        return None if column is None else column.values

    @cached_property
    def x_values(self) -> Array:
        values = self._values_of("x")
        return read_only(np.arange(1, self.table.n_rows + 1), np.float64) if values is None else values

    @property
    def y_values(self) -> Array | None:
        return self._values_of("y")

    @property
    def sigma_values(self) -> Array | None:
        return self._values_of("sigma")

    @property
    def x_sigma_values(self) -> Array | None:
        return self._values_of("x_sigma")

    @property
    def x_title(self) -> str:
        return "Row number" if self.x is None else self.table.column(self.x).title

    @property
    def y_title(self) -> str:
        return "" if self.y is None else self.table.column(self.y).title

    @cached_property
    def variables(self) -> dict[str, Array]:
        """What a model may use: `x`, and by its symbol every column that is not text, y or a sigma."""
        variables = {"x": self.x_values}
        responses = (self.y, self.sigma, self.x_sigma)
        for symbol, column in symbols(self.table).items():
            if column.name == self.x or column.name not in responses:
                variables.setdefault(symbol, column.values)
        return variables

    def usable(self, variable_names: Iterable[str] = ("x",)) -> Mask:
        """The rows that a fit uses: not excluded, with numbers in y, the sigmas and these variables."""
        usable = ~self.excluded if self.y is not None else np.zeros_like(self.excluded)
        for values in self._needed(variable_names).values():
            usable &= np.isfinite(values)
        return usable

    def left_out(self, variable_names: Iterable[str] = ("x",)) -> list[tuple[str, Indices]]:
        """Why rows that were not excluded are not usable: a sentence and the rows, each row once."""
        remaining = ~self.excluded
        reasons = []
        for name, values in self._needed(variable_names).items():
            rows = np.flatnonzero(remaining & ~np.isfinite(values))
            if rows.size:
                remaining[rows] = False
                reasons.append((f"{counted(rows.size, 'row')} left out: no number in {name}", rows))
        return reasons

    def rows_within(self, left: float, right: float, bottom: float, top: float) -> Indices:
        """The rows whose points lie in a box."""
        x, y = self.x_values, self.y_values
        if y is None:
            return np.empty(0, dtype=np.intp)
        return np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))

    def _needed(self, variable_names: Iterable[str]) -> dict[str, Array]:
        variables = self.variables
        needed = {"y": self.y_values, "sigma": self.sigma_values, "the sigma of x": self.x_sigma_values}
        used = {name: variables[name] for name in variable_names if name in variables}
        present = {name: values for name, values in needed.items() if values is not None}
        return present | {f"column {n}" if n in present else n: values for n, values in used.items()}


def symbols(table: Table) -> dict[str, Column]:
    """The columns that are not text, by the names that formulas use. An exact name comes first."""
    columns = [column for column in table.fields if column.kind is not Kind.TEXT]
    found = {column.name: column for column in columns if column.symbol == column.name}
    for column in columns:
        symbol, count = column.symbol, 1
        while found.setdefault(symbol, column) is not column:
            count += 1
            symbol = f"{column.symbol}_{count}"
    return found
