"""Edits: each makes a new Dataset that shares the untouched columns, with roles and exclusions kept right."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.data.computed import computed_column, recomputed
from fitscope.data.dataset import ROLES, Dataset, symbols
from fitscope.data.limits import check_size
from fitscope.data.settings import ImportSettings
from fitscope.data.table import Column, Kind, Table, unique_names
from fitscope.errors import InputError
from fitscope.formula import renamed
lazy from fitscope.data.typed import with_cells


def blank() -> Dataset:
    """A table to type into."""
    return Dataset(Table.from_columns({"x": [], "y": []}), "x", "y")


def with_role(dataset: Dataset, role: str, name: str | None) -> Dataset:
    """A column has one role at a time: x and y swap, and any other role that it had is cleared."""
    roles = {r: getattr(dataset, r) for r in ROLES}
    for other in ROLES:
        if name is not None and other != role and roles[other] == name:
            roles[other] = roles[role] if {role, other} == {"x", "y"} else None
    return replace(dataset, **{**roles, role: name})


def exclude(dataset: Dataset, rows: Mask | Indices, excluded: bool = True) -> Dataset:
    flags = dataset.excluded.copy()
    flags[rows] = excluded
    return replace(dataset, excluded=flags)


def set_cells(
    dataset: Dataset, top: int, left: int, rows: Sequence[Sequence[str]], habits: ImportSettings | None = None
) -> Dataset:
    """Write rows of text from a cell rightwards and down. The table grows to hold them."""
    columns = list(zip_longest(*rows, fillvalue=""))
    check_size(top + len(rows), left + len(columns))
    while len(dataset.table.fields) < left + len(columns):
        dataset = add_column(dataset)
    dataset = insert_rows(dataset, dataset.table.n_rows, top + len(rows) - dataset.table.n_rows)
    fields = list(dataset.table.fields)
    for index, cells in enumerate(columns, left):
        plotted = fields[index].name in (getattr(dataset, role) for role in ROLES)
        fields[index] = with_cells(fields[index], top, cells, habits or ImportSettings(), plotted=plotted)
    return _with_fields(dataset, fields)


def clear_cells(dataset: Dataset, ranges: Iterable[tuple[slice | Indices, slice]]) -> Dataset:
    """Empty each range of rows and columns."""
    fields = list(dataset.table.fields)
    for rows, columns in ranges:
        for index in range(len(fields))[columns]:
            values = fields[index].values.copy()
            values[rows] = np.nan
            fields[index] = replace(fields[index], values=values, formula="")
    return _with_fields(dataset, fields)


def insert_rows(dataset: Dataset, before: int, count: int = 1) -> Dataset:
    if count <= 0:
        return dataset
    places = np.full(count, before)
    excluded = np.insert(dataset.excluded, places, False)
    return _with_rows(dataset, lambda values: np.insert(values, places, np.nan), excluded)


def delete_rows(dataset: Dataset, rows: Mask | Indices) -> Dataset:
    return _with_rows(dataset, lambda values: np.delete(values, rows), np.delete(dataset.excluded, rows))


def first_rows(dataset: Dataset, count: int) -> Dataset:
    return _with_rows(dataset, lambda values: values[:count], dataset.excluded[:count])


def sort_rows(dataset: Dataset, name: str, *, descending: bool = False) -> Dataset:
    """Equal rows keep their order, and empty cells go last."""
    column = dataset.table.column(name)
    keys = column.values
    if column.kind is Kind.TEXT:
        ranks = np.append(np.argsort(np.argsort([label.casefold() for label in column.labels])), np.nan)
        keys = ranks[np.nan_to_num(keys, nan=-1).astype(np.intp)]
    order = np.argsort(-keys if descending else keys, kind="stable")
    return _with_rows(dataset, lambda values: values[order], dataset.excluded[order])


def add_column(dataset: Dataset, name: str = "", formula: str = "") -> Dataset:
    """An empty column, or one computed from the others."""
    table = dataset.table
    default = unique_names([*table.names, formula.strip() or f"Column {len(table.fields) + 1}"])[-1]
    name = _checked_name(table, name.strip() or default)
    if formula.strip():
        return _with_fields(dataset, [*table.fields, computed_column(dataset, formula, name)])
    return _with_fields(dataset, [*table.fields, Column(name, np.full(table.n_rows, np.nan))])


def delete_column(dataset: Dataset, name: str) -> Dataset:
    fields = tuple(column for column in dataset.table.fields if column.name != name)
    if not fields:
        raise InputError("A table needs at least one column.")
    return _with_name_changed(dataset, fields, name, None)


def rename_column(dataset: Dataset, name: str, new_name: str) -> Dataset:
    if new_name.strip() == name:
        return dataset
    new_name = _checked_name(dataset.table, new_name)
    fields = tuple(replace(c, name=new_name) if c.name == name else c for c in dataset.table.fields)
    return _with_name_changed(dataset, fields, name, new_name)


def changed_symbols(old: Table, new: Table) -> dict[str, str]:
    """What formulas must now call the columns that an edit renamed."""
    if old.names == new.names:
        return {}
    in_place = len(old.fields) == len(new.fields)
    names = dict(zip(old.names, new.names if in_place else old.names, strict=True))
    now = {column.name: symbol for symbol, column in symbols(new).items()}
    return {s: now[names[c.name]] for s, c in symbols(old).items() if now.get(names[c.name], s) != s}


def reloaded(dataset: Dataset, table: Table, predictors: Collection[str] = ()) -> Dataset:
    """A fresh reading of the file, with the roles, computed columns and exclusions that still apply."""
    fields = list(table.fields)
    for column in dataset.table.fields:
        if column.formula and column.name not in table.names:
            fields.append(replace(column, values=np.full(table.n_rows, np.nan)))
    fields = [
        c for c in recomputed(replace(table, fields=tuple(fields))).fields if c.formula or c in table.fields
    ]
    table = replace(table, fields=tuple(fields))
    numeric = [column.name for column in fields if column.kind is not Kind.TEXT]
    x, y, sigma, x_sigma = (name if (name := getattr(dataset, r)) in numeric else None for r in ROLES)
    fresh = Dataset.choose(table, x, y, sigma, x_sigma, predictors)
    if dataset.x is None and y is not None:
        fresh = replace(fresh, x=None)
    return replace(fresh, excluded=_same_points(dataset, fresh))


def _same_points(old: Dataset, new: Dataset) -> Mask:
    """The rows of `new` that hold a point which was excluded in `old`."""
    if old.y_values is None or new.y_values is None or not old.excluded.any():
        return np.zeros(new.table.n_rows, dtype=bool)
    points = ((old.x_values, old.y_values), (new.x_values, new.y_values))
    before, after = (np.column_stack(xy).view(np.complex128)[:, 0] for xy in points)
    if np.array_equal(before, after[: len(before)], equal_nan=True):
        return np.pad(old.excluded, (0, len(after) - len(before)))
    return np.isin(after, before[old.excluded])


def _checked_name(table: Table, name: str) -> str:
    name = " ".join(name.split())
    if not name or name in table.names:
        raise InputError(f"There is already a column {name!r}." if name else "A column needs a name.")
    return name


def _with_name_changed(dataset: Dataset, fields: tuple[Column, ...], name: str, new: str | None) -> Dataset:
    """After a column was renamed or deleted: roles and formulas follow it, or let go of it."""
    table = replace(dataset.table, fields=fields)
    changed = changed_symbols(dataset.table, table)
    lost = {s: "" for s, column in symbols(dataset.table).items() if column.name == name and new is None}

    def following(column: Column) -> Column:
        orphaned = renamed(column.formula, lost) != column.formula
        return replace(column, formula="" if orphaned else renamed(column.formula, changed))

    x, y, sigma, x_sigma = (new if (held := getattr(dataset, role)) == name else held for role in ROLES)
    return Dataset(
        replace(table, fields=tuple(map(following, fields))), x, y, sigma, x_sigma, dataset.excluded
    )


def _with_fields(dataset: Dataset, fields: Sequence[Column]) -> Dataset:
    return replace(dataset, table=recomputed(replace(dataset.table, fields=tuple(fields))))


def _with_rows(dataset: Dataset, change: Callable[[Array], Array], excluded: Mask) -> Dataset:
    fields = tuple(replace(column, values=change(column.values)) for column in dataset.table.fields)
    return replace(dataset, table=replace(dataset.table, fields=fields), excluded=excluded)
