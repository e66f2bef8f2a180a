"""Runs the command: reads, fits, prints, and sets the exit status."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from fitscope.cli import records, text
from fitscope.cli.parser import parse_arguments
from fitscope.cli.setups import blank_setup, check_parameters, read_setup, shared_names
from fitscope.errors import InputError
from fitscope.many.bar import terminal_bar
from fitscope.many.results import ManyResult, Row
from fitscope.many.sets import Entry, Selection, Source, entries, fit_entries
from fitscope.progress import Progress
from fitscope.project.setup import Setup

GOOD, NOT_GOOD, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(parse_arguments(argv))
        sys.stdout.flush()
    except InputError as error:
        _complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes again on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status


def _run(arguments: Namespace) -> int:
    blank = blank_setup(arguments)
    with terminal_bar("Reading") as progress:
        found = _read(blank, arguments, progress)
    setup = next((entry.setup for entry in found if entry.setup), None)
    if setup is None:
        raise InputError(found[0].failure)
    check_parameters(blank, setup.model().parameters)
    if len(found) == 1 and not arguments.share:
        return _fit_one(found[0], arguments)
    return _fit_many(found, setup, arguments)


def _read(blank: Setup, arguments: Namespace, progress: Progress) -> list[Entry]:
    found: list[Entry] = []
    for file, path in enumerate(arguments.files):
        progress(file / len(arguments.files))
        label = path if len(arguments.files) > 1 else ""
        try:
            setup, columns = read_setup(blank, path, arguments)
        except InputError as error:
            found.append(Entry(label, file, None, failure=str(error)))
            continue
        selection = Selection((Source(label, setup.dataset),), columns, arguments.group or "")
        found += [entry._replace(file=file) for entry in entries(setup, selection)]
    return found


def _fit_one(entry: Entry, arguments: Namespace) -> int:
    setup = entry.whole()
    with terminal_bar("Fitting") as progress:
        result = setup.run().finish(progress)
    record = records.full_answer(result) | next(records.data_used([entry], arguments.files, arguments.group))
    _print([records.to_json(record)] if arguments.json else text.describe_fit(record, setup))
    if arguments.table:
        ManyResult.of_rows([entry.label], tuple(result.params), [Row.of(result)]).to_csv(arguments.table)
    return GOOD if result.verdict.is_good else NOT_GOOD


def _fit_many(found: list[Entry], setup: Setup, arguments: Namespace) -> int:
    with terminal_bar("Fitting") as progress:
        results = fit_entries(found, shared_names(arguments), progress)
    used = records.data_used(found, arguments.files, arguments.group)
    described = [answer | data for answer, data in zip(records.of_many(results), used, strict=True)]
    if arguments.json:
        _print(map(records.to_json, described))
    else:
        _print([*text.describe_data(described), *text.describe_many(results, setup.formula)])
    for label, verdict, message in zip(results.labels, results.verdicts, results.messages, strict=True):
        if verdict is None:
            _complain(message if label in message else f"{label}: {message}")
    if arguments.table:
        results.to_csv(arguments.table)
    return BAD_INPUT if None in results.verdicts else GOOD if results.good.all() else NOT_GOOD


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(text.printable(line))


def _complain(message: str) -> None:
    print(text.printable(f"fitscope-fit: {' '.join(message.splitlines())}"), file=sys.stderr)
