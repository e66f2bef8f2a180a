"""Runs the command: reads, fits, prints, and sets the exit status."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from fitscope.cli import records, text
from fitscope.cli.parser import parse_arguments
from fitscope.cli.report import Report, extras_asked, report_on
from fitscope.cli.setups import read_entries, shared_names
from fitscope.errors import InputError
from fitscope.export.arguments import check_exports
from fitscope.inference.arguments import analysis_of
from fitscope.library.arguments import models_data, models_text
from fitscope.many.bar import terminal_bar
from fitscope.many.member import check_any_fitted
from fitscope.many.results import ManyResult
from fitscope.many.sets import Entry
from fitscope.many.tables import fit_entries
from fitscope.workers import each

GOOD, NOT_GOOD, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


def run_command(argv: Sequence[str] | None = None) -> int:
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
    if arguments.list_models is not None:
        query = arguments.list_models
        _print(
            map(records.to_json, models_data(query)) if arguments.json else models_text(query).splitlines()
        )
        return GOOD
    _check(arguments)
    with terminal_bar("Reading") as progress:
        found = read_entries(arguments, progress)
    is_one_a_file = len(found) == len(arguments.files)
    if not is_one_a_file and (arguments.export or arguments.save):
        raise InputError("--export and --save take one data set from each file. For many, use --table.")
    reports: list[Report] = []
    if arguments.share or not (is_one_a_file or extras_asked(arguments)):
        with terminal_bar("Fitting") as progress:
            results = fit_entries(found, shared_names(arguments), progress)
    else:
        results, reports = _fit_in_full(found, arguments)
    # The file comes first, so that a reader who closes the pipe early does not prevent it.
    if arguments.table:
        results.to_csv(arguments.table)
    _show(found, results, reports, arguments)
    return BAD_INPUT if None in results.verdicts else GOOD if results.good.all() else NOT_GOOD


def _check(arguments: Namespace) -> None:
    """Refuses, before any work, what could only fail or do harm after it."""
    analysis_of(arguments)
    check_exports(arguments, arguments.files)
    if arguments.share and (extras := extras_asked(arguments)):
        raise InputError(f"{extras[0]} belongs to a single fit, and cannot be combined with --share.")
    if arguments.table:
        table, *files = (Path(path).expanduser().resolve() for path in (arguments.table, *arguments.files))
        if table in files:
            raise InputError(f"{arguments.table} is the path of the data. Give --table another.")
        if not table.parent.is_dir():
            raise InputError(f"--table cannot write {arguments.table}: there is no such folder.")


def _fit_in_full(found: list[Entry], arguments: Namespace) -> tuple[ManyResult, list[Report]]:
    with terminal_bar("Fitting") as progress:
        reports = each(partial(report_on, arguments), found, None, progress)
    rows = [report.row for report in reports]
    check_any_fitted(rows)
    names = tuple({name: None for row in rows for name in row.params})
    return ManyResult.of_rows([entry.label for entry in found], names, rows), reports


def _show(found: list[Entry], results: ManyResult, reports: list[Report], arguments: Namespace) -> None:
    used = records.data_used(found, arguments.files, arguments.group)
    described = [answer | data for answer, data in zip(records.of_many(results), used, strict=True)]
    if arguments.json:
        for record, report in zip(described, reports, strict=False):
            record |= report.record | {"notes": record.get("notes", []) + report.record.get("notes", [])}
        _print(map(records.to_json, described))
    elif len(reports) == 1 or extras_asked(arguments):
        for record, report in zip(described, reports, strict=True):
            heading = ["", f"== {record['label']}"] if len(reports) > 1 else []
            _print([*heading, *text.describe_data([record]), *report.lines])
    else:
        formula = next(record["model"] for record in described if "model" in record)
        _print([*text.describe_data(described), *text.describe_many(results, formula)])
    for label, verdict, message in zip(results.labels, results.verdicts, results.messages, strict=True):
        if verdict is None:
            _complain(message if message.startswith(("Cannot read", label)) else f"{label}: {message}")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(text.printable(line))


def _complain(message: str) -> None:
    # Lines after the first point into a formula.
    print(*map(text.printable, f"fitscope-fit: {message}".split("\n")), sep="\n", file=sys.stderr)
