"""What the command has to say of each data set, as plain data: `--json` prints it, and so does the text."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from fitscope.data.dataset import ROLES, symbols
from fitscope.many.results import ManyResult, Row
from fitscope.many.sets import Entry
from fitscope.project.setup import Setup
from fitscope.words import name_rows

Record = dict[str, Any]


def answer(row: Row) -> Record:
    return {
        "params": dict(row.params) if row.verdict else {},
        "errors": dict(row.errors) if row.verdict else {},
        "rss": row.rss,
        "verdict": row.verdict,
        "message": row.message,
        "n_points": row.n_points,
    }


def of_many(results: ManyResult) -> Iterator[Record]:
    together = {}
    if overall := results.overall:
        total = {"shared": results.shared, "rss": float(np.nansum(results.rss))}
        together = {"global": {**total, "verdict": overall.verdict, "message": overall.message}}
    return ({"label": label, **answer(results[i]), **together} for i, label in enumerate(results.labels))


def data_used(found: Sequence[Entry], files: Sequence[str], group: str | None) -> Iterator[Record]:
    """For each set: the columns in each role, what was assumed, and the rows (from 1) that were left out."""
    for file, entries in groupby(found, lambda entry: entry.file):
        first, *others = entries
        if first.setup is None:
            yield {"file": files[file]}
            continue
        data, facts = first.setup.dataset, _about_file(first.setup, group)
        elsewhere = replace(data, y=None).left_out(first.setup.model().variables)
        for entry in (first, *others):
            rows = np.arange(data.table.n_rows) if entry.rows is None else entry.rows
            has_y = np.isfinite(data.table.column(entry.y or "").values[rows])
            gaps = {"no number in y": rows[~has_y]}
            gaps |= {why.partition(": ")[2]: np.intersect1d(at, rows[has_y]) for why, at in elsewhere}
            left_out = [{"reason": why, "rows": (at + 1).tolist()} for why, at in gaps.items() if len(at)]
            columns = {**facts["columns"], "y": entry.y}
            yield {"file": files[file], **facts, "columns": columns, "left_out": left_out}


def _about_file(setup: Setup, group: str | None) -> Record:
    data, model = setup.dataset, setup.model()
    roles = {role: column for role in ROLES if (column := data.column_of(role))}
    if "x" not in model.variables:
        roles.pop("x", None)
    by_symbol = symbols(data.table)
    variables = {name: by_symbol[name] for name in model.variables if name != "x"}
    scales = dict.fromkeys(column.scale_note for column in (roles | variables).values() if column.scale_note)
    notes = [*data.table.notes, *scales, *model.hints]
    if data.x is None and "x" in model.variables:
        notes.append("x is the row number, from 1.")
    if group and len(unlabelled := np.flatnonzero(np.isnan(data.table.column(group).values))):
        notes.append(f"Left out, since no label puts them in a group: {name_rows(unlabelled)}.")
    return {
        "model": setup.formula,
        "columns": {role: column.name for role, column in roles.items()},
        "variables": {name: column.name for name, column in variables.items()},
        "notes": notes,
    }


def to_json(record: Record) -> str:
    return json.dumps(_strict(record), allow_nan=False)


def _strict(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return _strict(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
