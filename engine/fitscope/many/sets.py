"""The data sets that tables hold: several y columns, the groups of a label column, several files."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Indices
from fitscope.data import Dataset, Kind, Table
from fitscope.data.dataset import ROLES, symbols
from fitscope.data.reading import read_file
from fitscope.errors import InputError
from fitscope.progress import Progress, portion
from fitscope.project.setup import Setup
lazy from fitscope.many.curves import group_rows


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

    def with_edits(self, dataset: Dataset) -> Selection:
        """With `dataset` in place of the file that it came from."""
        files = tuple(
            replace(file, dataset=dataset)
            if file.dataset and file.dataset.table.source == dataset.table.source
            else file
            for file in self.files
        )
        return replace(self, files=files)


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


def other_columns(dataset: Dataset, variables: Collection[str]) -> tuple[str, ...]:
    """The columns of numbers that could be y, beside a formula that reads these `variables`.

    Once the formula has its x, a name such as a or b is more likely a parameter, and its column a curve.
    """
    roles = {getattr(dataset, role) for role in ROLES if role != "y"}
    taken = () if "x" in variables else variables
    free = {column.name for symbol, column in symbols(dataset.table).items() if symbol not in taken} - roles
    return tuple(c.name for c in dataset.table.fields if c.kind is Kind.NUMBER and c.name in free)


def curves_and_parameters(setup: Setup) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that could be fitted, and the parameters that could then be shared."""
    try:
        used = setup.model().variables
        curves = other_columns(setup.dataset, used)
        model = _without_predictors(setup, curves).model()
    except InputError:
        return other_columns(setup.dataset, ()), ()
    return curves, tuple(name for name in model.parameters if not setup.parameter(name).tie)


def _without_predictors(setup: Setup, curves: Iterable[str]) -> Setup:
    """A column that is a curve of the set is no predictor, whatever it is called."""
    chosen = set(curves)
    names = {symbol for symbol, column in symbols(setup.dataset.table).items() if column.name in chosen}
    return replace(setup, not_columns=setup.not_columns | (names - {"x"}))


def entries(setup: Setup, selection: Selection) -> list[Entry]:
    found: list[Entry] = []
    for file, source in enumerate(selection.files or [Source("", setup.dataset)]):
        try:
            if source.dataset is None:
                raise InputError(source.failure)
            dataset = _with_roles_of(setup.dataset, source.dataset)
            found += _entries_of(replace(setup, dataset=dataset), selection, source.label, file)
        except InputError as error:
            found.append(Entry(source.label, file, None, failure=str(error)))
    return found


def read_sources(paths: Sequence[str], like: Dataset, progress: Progress) -> tuple[Source, ...]:
    """Reads files with the import settings of `like`, and gives their columns the same roles."""
    sources = []
    for i, path in enumerate(map(Path, paths)):
        try:
            table = read_file(
                path, like.table.settings, portion(progress, i / len(paths), (i + 1) / len(paths))
            )
            sources.append(Source(path.name, _with_roles_of(like, Dataset(table))))
        except InputError as error:
            sources.append(Source(path.name, None, str(error)))
    return tuple(sources)


def _with_roles_of(model: Dataset, dataset: Dataset) -> Dataset:
    """Columns go by name; or by place, in a table of the same width that lacks a name."""
    roles, ours, theirs = (
        {role: getattr(model, role) for role in ROLES},
        model.table.names,
        dataset.table.names,
    )
    if len(ours) == len(theirs):
        by_place = {
            old: new
            for old, new in zip(ours, theirs, strict=True)
            if old != new and old not in theirs and new not in ours
        }
        roles = {role: by_place.get(name, name) for role, name in roles.items()}
    roles = {role: name and dataset.table.column(name).name for role, name in roles.items()}
    return (
        dataset
        if all(getattr(dataset, role) == name for role, name in roles.items())
        else replace(dataset, **roles)
    )


def label_columns(dataset: Dataset) -> list[str]:
    """The columns that could label groups: those with no role, text first."""
    roles = {getattr(dataset, role) for role in ROLES}
    free = [column for column in dataset.table.fields if column.name not in roles]
    return [column.name for column in sorted(free, key=lambda column: column.kind is not Kind.TEXT)]


def _entries_of(setup: Setup, selection: Selection, label: str, file: int) -> Iterator[Entry]:
    table = setup.dataset.table
    exact = set(table.names)
    columns = [name if name in exact else table.column(name).name for name in selection.columns]
    if columns:
        setup = _without_predictors(replace(setup, dataset=replace(setup.dataset, y=columns[0])), columns)
    groups = _groups(table, selection.group) if selection.group else [("", None)]
    ys: Sequence[str | None] = columns or (setup.dataset.y,)
    for y in ys:
        for group, rows in groups:
            parts = [label, y or "", group] if len(columns) > 1 else [label, group]
            yield Entry(" · ".join(part for part in parts if part) or y or "", file, setup, y, rows)


def _groups(table: Table, name: str) -> Sequence[tuple[str, Indices | None]]:
    column = table.column(name)
    labelled = np.flatnonzero(~np.isnan(column.values))
    if not len(labelled):
        raise InputError(f"Column {column.name!r} is empty, so it cannot label groups.")
    groups = [labelled[rows] for rows in group_rows(column.values[labelled])]
    return [(column.text(int(rows[0])), rows) for rows in groups]
