"""Columns computed from other columns by a formula."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array
from fitscope.data.dataset import Dataset, symbols
from fitscope.data.table import Column, Table
from fitscope.errors import InputError
from fitscope.formula import evaluate, parse, renamed


def computed_column(dataset: Dataset, formula: str, name: str) -> Column:
    """Where no column is called so, `x`, `y` and `sigma` stand for the columns that have those roles."""
    columns = symbols(dataset.table)
    symbol_of = {column.name: symbol for symbol, column in columns.items()}
    roles = {r: symbol_of[n] for r in ("x", "y", "sigma") if (n := getattr(dataset, r)) and r not in columns}
    formula = renamed(formula.strip(), roles)
    variables = {"x": dataset.x_values} | {symbol: column.values for symbol, column in columns.items()}
    return Column(name, _values(formula, variables, dataset.table.n_rows), formula=formula)


def recomputed(table: Table) -> Table:
    """With its computed columns up to date. One that has lost an ingredient becomes a plain column."""
    for index, column in enumerate(table.fields):
        if column.formula:
            earlier = {s: c.values for s, c in symbols(table).items() if c.name in table.names[:index]}
            try:
                column = replace(column, values=_values(column.formula, earlier, table.n_rows))
            except InputError:
                column = replace(column, formula="")
            table = replace(table, fields=(*table.fields[:index], column, *table.fields[index + 1 :]))
    return table


def _values(formula: str, variables: Mapping[str, Array], n_rows: int) -> Array:
    model = parse(formula, variables)
    if model.parameters:
        raise InputError(
            f"There is no column {model.parameters[0]!r}. Use: {', '.join(list(variables)[:20])}."
        )
    values = np.broadcast_to(evaluate([model.expression], variables)[0], n_rows)
    return np.where(np.isfinite(values), values, np.nan)
