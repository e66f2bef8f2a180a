"""Turns the command's arguments into the same `Setup` that the window would hold."""

import re
from argparse import Namespace
from dataclasses import replace

from fitscope.cli.parser import options_of
from fitscope.cli.values import parse_parameters
from fitscope.data import Dataset, Table, read_table
from fitscope.data.arguments import import_keywords
from fitscope.data.dataset import symbols
from fitscope.data.predictors import doubtful_columns, predictors_in
from fitscope.errors import InputError
from fitscope.inference.arguments import weighting_of
from fitscope.library import model_meant_by
from fitscope.many.sets import Entry, Selection, Source, entries, other_columns
from fitscope.problem.inputs import check_names
from fitscope.progress import Progress
from fitscope.project.setup import Setup

ALL = "all"


def shared_names(arguments: Namespace) -> tuple[str, ...]:
    return tuple(name for text in arguments.share for name in text.replace(",", " ").split())


def read_entries(arguments: Namespace, progress: Progress) -> list[Entry]:
    """The data sets of all the files. A file that cannot be used is an entry that says why."""
    blank, found = _blank_setup(arguments), []
    for file, path in enumerate(arguments.files):
        progress(file / len(arguments.files))
        label = path if len(arguments.files) > 1 else ""
        try:
            setup, columns = _read_setup(blank, path, arguments)
        except InputError as error:
            found.append(Entry(label, file, None, failure=str(error)))
            continue
        selection = Selection((Source(label, setup.dataset),), columns, arguments.group or "")
        found += [entry._replace(file=file) for entry in entries(setup, selection)]
    first = next((entry.setup for entry in found if entry.setup), None)
    if first is None:
        raise InputError(found[0].failure)
    _check_parameters(blank, first.model().parameters)
    if first.formula == blank.formula and (doubtful := doubtful_columns(first.model())):
        raise InputError(
            f"{doubtful[0]} could be a parameter, or the column of that name. "
            f'To fit it, add --start {doubtful[0]}=1; for the column, write it in quotes: "{doubtful[0]}".'
        )
    return found


def _blank_setup(arguments: Namespace) -> Setup:
    """The setup without its data. A name that an option treats as a parameter is one."""
    parameters = parse_parameters(arguments.start, arguments.fix, arguments.bounds, arguments.tie)
    not_columns = frozenset([*parameters, *shared_names(arguments)]) - {"x"}
    # With --suggest alone, a stand-in formula serves until the data has chosen one.
    formula = "stand_in*x" if arguments.model is None else arguments.model
    setup = Setup(formula=formula, parameters=parameters, not_columns=not_columns)
    return replace(setup, options=options_of(arguments), weighting=weighting_of(arguments))


def _read_setup(blank: Setup, path: str, arguments: Namespace) -> tuple[Setup, tuple[str, ...]]:
    """The setup for one file, and the y columns that are asked for."""
    table = read_table(path, **import_keywords(arguments))
    known = ["x", *(symbol for symbol in symbols(table) if symbol not in blank.not_columns)]
    named = model_meant_by(blank.formula, known)
    predictors = () if named else tuple(p for p in predictors_in(blank.formula, table) if p in known)
    wants_all = arguments.y == [ALL] and ALL not in table.names
    columns = () if wants_all else tuple(name for text in arguments.y for name in _columns(table, text))
    dataset = _choose(table, arguments, columns, predictors)
    if dataset.y is None:
        raise InputError(f"{path} has no column of numbers to use as y.")
    if wants_all:
        others = other_columns(dataset, predictors)
        group = arguments.group and table.column(arguments.group).name
        columns = tuple(name for name in others if name != group)
    setup = replace(blank, dataset=dataset)
    if named:
        setup = named.applied_to(setup)
        setup = replace(setup, parameters={**setup.parameters, **blank.parameters})
    return setup, tuple(dict.fromkeys(columns))


def _check_parameters(blank: Setup, names: tuple[str, ...]) -> None:
    """A `Setup` ignores settings for names that its formula lacks, but here they are typing errors."""
    for name, parameter in blank.parameters.items():
        option = "--tie" if parameter.tie else "--fix" if parameter.locked else "--start"
        check_names(option if parameter.tie or parameter.start is not None else "--bounds", [name], names)


def _choose(
    table: Table, arguments: Namespace, columns: tuple[str, ...], predictors: tuple[str, ...]
) -> Dataset:
    """The default x and y avoid the column of labels and all the y columns."""
    keys = {role: getattr(arguments, role) for role in ("x", "sigma", "x_sigma", "group")}
    roles = {role: None if key is None else table.column(key).name for role, key in keys.items()}
    hidden = {roles.pop("group"), *columns[1:]} - {*roles.values(), *columns[:1]}
    offered = replace(table, fields=tuple(column for column in table.fields if column.name not in hidden))
    chosen = Dataset.choose(offered, y=columns[0] if columns else None, predictors=predictors, **roles)
    return replace(chosen, table=table)


def _columns(table: Table, text: str) -> list[str]:
    """One column, or a list of them, or a range of their numbers."""
    try:
        return [table.column(text).name]
    except InputError:
        if "," in text:
            return [name for part in text.split(",") for name in _columns(table, part)]
        if not (ends := re.fullmatch(r"\s*(\d{1,8})-(\d{1,8})\s*", text)) or int(ends[1]) > int(ends[2]):
            raise
        return [table.column(number).name for number in range(int(ends[1]), int(ends[2]) + 1)]
