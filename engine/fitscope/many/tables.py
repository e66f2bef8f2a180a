"""Fits the data sets of tables, for the window and the command."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.arrays import Array
from fitscope.data import Dataset, Table
from fitscope.data.dataset import ROLES, symbols
from fitscope.errors import InputError
from fitscope.many.curves import PER_POINT, Curves, read_curves
from fitscope.many.fitting import Request, fit_members
from fitscope.many.member import Member
from fitscope.many.results import ManyResult
from fitscope.many.sets import Entry
from fitscope.many.stacking import LONGEST, asks_one_descent, fit_stacked, template
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.project.setup import Setup


def fit_entries(found: Sequence[Entry], shared: tuple[str, ...], progress: Progress) -> ManyResult:
    """Fits each as the window would fit it alone, or all together where parameters are `shared`."""
    members: list[Member] = []
    setups: list[Setup] = []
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
            setups.append(cutter.cut(entry))
            members.append(Member(partial(_build, setups[-1]), cutter.start))
        except InputError as error:
            members.append(Member(partial(_refuse, str(error)), {}))
            failure = error
    if request is None:
        raise failure
    labels, options = [entry.label for entry in found], request.options
    could_stack = not shared and len(setups) == len(found) and asks_one_descent(options)
    if could_stack and (curves := _as_curves(setups)) and (example := template(curves, options)):
        return fit_stacked(labels, curves, example, options, None, progress)
    return fit_members(labels, members, request, progress)


def _as_curves(setups: Sequence[Setup]) -> Curves | None:
    """The sets as rows of arrays, with gaps at excluded points. None if they are too uneven for that."""
    first, lengths = setups[0], [setup.dataset.table.n_rows for setup in setups]
    if max(lengths) > min(LONGEST, 2 * sum(lengths) / len(lengths)):
        return None

    def rows(columns: Iterable[Array | None]) -> Array:
        padded = np.full((len(setups), max(lengths)), np.nan)
        for row, column, setup in zip(padded, columns, setups, strict=True):
            # A table leaves out a row that is infinite, where an array would refuse it.
            values = np.asarray(column)
            row[: len(values)] = np.where(setup.dataset.excluded | np.isinf(values), np.nan, values)
        return padded

    datasets, names = [setup.dataset for setup in setups], first.model().variables or ("x",)
    keywords = first.constraints() | first.weighting.keywords(first.dataset)
    for name in keywords.keys() & PER_POINT:
        keywords[name] = rows(getattr(data, f"{name}_values") for data in datasets)
    variables = {name: rows(data.variables[name] for data in datasets) for name in names}
    ys = rows(data.y_values for data in datasets)
    return read_curves(first.formula, variables, ys, None, first.start(), keywords)[1]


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
