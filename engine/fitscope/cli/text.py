"""The command's output for people."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from fitscope.cli.records import Record
from fitscope.inference.rounding import significant
from fitscope.many.results import FAILED, ManyResult
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.words import aligned, counted, name_rows

INDENT = "  "
_WIDTH = 100


def printable(line: str) -> str:
    """The line with control characters spelt out, so that a file's text cannot command the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def describe_data(records: Iterable[Record]) -> Iterator[str]:
    """Which columns were used, once for all the files that agree, and which rows were left out."""
    before = None
    for file, sets in groupby((record for record in records if "columns" in record), itemgetter("file")):
        first, *others = sets
        columns = {role: f"column {name!r}" for role, name in (first["columns"] | first["variables"]).items()}
        if len(ys := {record["columns"]["y"] for record in (first, *others)}) > 1:
            columns["y"] = f"each of {len(ys):,} columns"
        lines = [f"  {note}" for note in first["notes"]]
        for record in (first, *others):
            for gap in record["left_out"]:
                rows, owner = np.array(gap["rows"]) - 1, f" of {record['label']}" if others else ""
                lines.append(
                    f"  {counted(len(rows), 'row')}{owner} left out: {gap['reason']} ({name_rows(rows)})"
                )
        if lines or columns != before:
            yield f"{file}: " + ", ".join(f"{role} is {column}" for role, column in columns.items())
            yield from lines
        before = columns


def describe_fit(result: Result, setup: Setup) -> Iterator[str]:
    figures = result.statistics
    yield from (f"Model: {setup.formula}", "", *_parameters(result, setup), "")
    effort = f"{counted(figures.n_points, 'point')}, {counted(result.n_steps, 'step')} of {result.method}"
    yield f"Sum of squares {result.rss:.10g}, R² {significant(figures.r_squared)} ({effort})"
    yield from _wrapped(result.weighting)
    yield from _wrapped(f"Verdict: {result.verdict}. {result.message}")
    if better := result.better:
        yield from ("", f"The better fit, with a sum of squares of {better.rss:.10g}:")
        yield from _parameters(better, setup)


def describe_many(results: ManyResult, formula: str) -> Iterator[str]:
    own = [name for name in results.names if name not in results.shared]
    rows = [results[i] for i in range(len(results))]
    lines = [["data set", "verdict", *own, "rss", "points"]]
    for label, row in zip(results.labels, rows, strict=True):
        cells = [f"{row.params[name]:.7g} {_error(row.errors[name])}" for name in own]
        cells += [f"{row.rss:.6g}", str(row.n_points)]
        lines.append([label, row.verdict or FAILED, *(cells if row.verdict else [""] * len(cells))])
    yield from (f"Model: {formula}", "", *aligned(lines, INDENT), "")
    if results.overall:
        fitted = next(row for row in rows if row.verdict)
        shared = [
            [name, f"{fitted.params[name]:.10g}", _error(fitted.errors[name])] for name in results.shared
        ]
        yield from ("Shared:", *aligned(shared, INDENT), "")
        yield from _wrapped(f"Verdict: {results.overall.verdict}. {results.overall.message}")
    for label, row in zip(results.labels, rows, strict=True):
        if (
            row.verdict
            and not row.verdict.is_good
            and not (results.overall and row.message == results.overall.message)
        ):
            yield from _wrapped(f"{label}: {row.message}")
    yield results.summary


def _parameters(result: Result, setup: Setup) -> list[str]:
    rows = []
    for name, value in result.params.items():
        parameter, error = setup.parameter(name), _error(result.errors[name])
        tie = f" (tied: {parameter.tie})" if parameter.tie else ""
        rows.append([name, f"{value: .10g}", "(fixed)" if parameter.locked else error + tie])
    return aligned(rows, INDENT)


def _error(error: float) -> str:
    return f"± {error:.3g}" if math.isfinite(error) else "± ∞"


def _wrapped(paragraph: str) -> list[str]:
    return textwrap.wrap(paragraph, _WIDTH, subsequent_indent=INDENT, break_on_hyphens=False)
