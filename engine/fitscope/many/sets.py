"""The data sets that tables hold: several y columns, the groups of a label column, several files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Indices
from fitscope.data import Dataset, Kind, Table
from fitscope.data.dataset import ROLES, symbols
from fitscope.errors import InputError
from fitscope.many.curves import group_rows
from fitscope.many.fitting import Request, fit_members
from fitscope.many.member import Member
from fitscope.many.results import ManyResult
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.project.setup import Setup


@dataclass(frozen=True)
class Source:
    """One file: its data, or the reason why it could not be read."""

    label: str
    dataset: Dataset | None
    failure: str = ""


@dataclass(frozen=True)
class Selection:
    """Which data sets to fit: every combination of these files, y columns and groups."""

    files: tuple[Source, ...] = ()
    """They take the place of the setup's own data."""
    columns: tuple[str, ...] = ()
    group: str = ""
    shared: tuple[str, ...] = ()


class Entry(NamedTuple):
    """One data set. `setup` has the whole table of its file, and is None where there is a `failure`."""

    label: str
    file: int
    setup: Setup | None
    y: str | None = None
    rows: Indices | None = None
    failure: str = ""

    def whole(self) -> Setup:
        """Its setup with the whole table, in which the other groups are excluded."""
        if self.setup is None:
            raise InputError(self.failure)
        excluded = data = self.setup.dataset.excluded
        if self.rows is not None:
            excluded = np.ones_like(data)
            excluded[self.rows] = data[self.rows]
        return replace(self.setup, dataset=replace(self.setup.dataset, y=self.y, excluded=excluded))


def other_columns(dataset: Dataset, taken: Iterable[str] = ()) -> tuple[str, ...]:
    """The columns of numbers that could be y: those with no other role, whose symbols are not `taken`."""
    roles, taken = {getattr(dataset, role) for role in ROLES if role != "y"}, set(taken)
    free = {column.name for symbol, column in symbols(dataset.table).items() if symbol not in taken}
    return tuple(c.name for c in dataset.table.fields if c.kind is Kind.NUMBER and c.name in free - roles)


def entries(setup: Setup, selection: Selection) -> list[Entry]:
    found: list[Entry] = []
    for file, source in enumerate(selection.files or [Source("", setup.dataset)]):
        try:
            if source.dataset is None:
                raise InputError(source.failure)
            found += _entries_of(replace(setup, dataset=source.dataset), selection, source.label, file)
        except InputError as error:
            found.append(Entry(source.label, file, None, failure=str(error)))
    return found


def _entries_of(setup: Setup, selection: Selection, label: str, file: int) -> Iterator[Entry]:
    table = setup.dataset.table
    exact = set(table.names)
    columns = [name if name in exact else table.column(name).name for name in selection.columns]
    if columns:
        # A column that is a curve of the set is no predictor, whatever it is called.
        chosen = set(columns)
        curves = {symbol for symbol, column in symbols(table).items() if column.name in chosen} - {"x"}
        dataset = replace(setup.dataset, y=columns[0])
        setup = replace(setup, dataset=dataset, not_columns=setup.not_columns | curves)
    groups = _groups(table, selection.group) if selection.group else [("", None)]
    for y in columns or [setup.dataset.y]:
        for group, rows in groups:
            parts = [label, y if len(columns) > 1 else "", group]
            yield Entry(" · ".join(filter(None, parts)) or y or "", file, setup, y, rows)


def _groups(table: Table, name: str) -> Sequence[tuple[str, Indices | None]]:
    column = table.column(name)
    labelled = np.flatnonzero(~np.isnan(column.values))
    if not len(labelled):
        raise InputError(f"Column {column.name!r} is empty, so it cannot label groups.")
    groups = [labelled[rows] for rows in group_rows(column.values[labelled])]
    return [(column.text(int(rows[0])), rows) for rows in groups]


def fit_entries(found: Sequence[Entry], shared: tuple[str, ...], progress: Progress) -> ManyResult:
    """Fits each as the window would fit it alone, or all together where parameters are `shared`."""
    members: list[Member] = []
    cutters: dict[int, _Cutter] = {}
    request = None
    for entry in found:
        progress(0.0)
        try:
            if entry.setup is None:
                raise InputError(entry.failure)
            cutter = cutters[entry.file] = cutters.get(entry.file) or _Cutter(entry.setup)
            request = request or Request(cutter.model, entry.setup.constraints(), shared, entry.setup.options)
            if odd := sorted(set(request.model.parameters) ^ set(cutter.model.parameters)):
                raise InputError(f"{odd[0]} is a column in some of the files, but not in all.")
            members.append(Member(partial(_build, cutter.cut(entry)), cutter.start))
        except InputError as error:
            members.append(Member(partial(_refuse, str(error)), {}))
            failure = error
    if request is None:
        raise failure
    return fit_members([entry.label for entry in found], members, request, progress)


class _Cutter:
    """Cuts one data set out of a table, so that the cost of fitting it does not grow with the table."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self.model, self.start = setup, setup.model(), setup.start()
        data = setup.dataset
        self._by_name = {column.name: column for column in data.table.fields}
        self._symbols = {s: c for s, c in symbols(data.table).items() if s in self.model.variables}

    def cut(self, entry: Entry) -> Setup:
        data, rows = self._setup.dataset, slice(None) if entry.rows is None else entry.rows
        roles = {role: getattr(data, role) for role in ROLES} | {"y": entry.y}
        columns = {f"{role} values": self._by_name[name] for role, name in roles.items() if name is not None}
        values = {name: column.values for name, column in (columns | self._symbols).items()}
        values |= {"x values": data.x_values}
        table = Table.from_columns({name: column[rows] for name, column in values.items()})
        chosen = {role: f"{role} values" for role in ROLES if f"{role} values" in values}
        dataset = Dataset(table, excluded=data.excluded[rows], **chosen)
        return replace(self._setup, dataset=dataset, not_columns=frozenset(self.model.parameters))


def _build(setup: Setup, locks: Mapping[str, float]) -> Problem:
    for name, value in locks.items():
        setup = setup.with_parameter(name, start=value, locked=True)
    return setup.problem()


def _refuse(reason: str, locks: Mapping[str, float]) -> Problem:
    raise InputError(reason)
