"""Fits one data set, and gathers all that the options ask to know of it."""

from argparse import Namespace
from dataclasses import asdict, dataclass, field, replace

from fitscope.cli import records, text
from fitscope.cli.records import Record
from fitscope.export.arguments import write_exports
from fitscope.inference.arguments import analysis_of, findings_of
from fitscope.inference.uncertainty import LEVEL
from fitscope.library import arguments as library
from fitscope.library import components
from fitscope.many.member import SETBACKS
from fitscope.many.results import Row
from fitscope.many.sets import Entry
from fitscope.progress import Progress, portion
from fitscope.project.recording import record
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.words import aligned
lazy from fitscope.library.suggestions import suggest_for

_FINDINGS = ("stats", "profile", "bootstrap", "derive", "y_at", "x_at")
_OTHER_EXTRAS = ("components", "suggest", "export", "save")


@dataclass(frozen=True)
class Report:
    row: Row
    record: Record = field(default_factory=dict)
    """What `--json` prints beyond the row."""
    lines: tuple[str, ...] = ()


def extras_asked(arguments: Namespace, among: tuple[str, ...] = _FINDINGS + _OTHER_EXTRAS) -> list[str]:
    """The options given that ask more of a fit than its row in a table."""
    asked = [name for name in among if getattr(arguments, name)] + ["level"] * (arguments.level != LEVEL)
    return [f"--{name.replace('_', '-')}" for name in asked]


def report_on(arguments: Namespace, entry: Entry, progress: Progress) -> Report:
    try:
        return _report(arguments, entry.whole(), progress)
    except SETBACKS as error:
        return Report(Row(str(error)))


def _report(arguments: Namespace, setup: Setup, progress: Progress) -> Report:
    facts: Record = {}
    lines: list[str] = []
    if arguments.suggest:
        suggestions = suggest_for(setup, portion(progress, 0, 0.9))
        facts["suggestions"] = library.suggestions_data(suggestions)
        lines += [*library.suggestions_text(suggestions).splitlines(), ""]
        if not arguments.model and suggestions:
            setup = suggestions[0].model.applied_to(setup)
    if arguments.export or arguments.save:
        fit = record(setup, progress)
        write_exports(arguments, fit, analysis_of(arguments))
        result = fit.result
    else:
        result = setup.run(portion(progress, 0, 0)).finish(progress)
    facts |= {"model": setup.formula, **_method_and_quality(result)}
    report = Report(Row.of(result), facts, (*lines, *text.describe_fit(result, setup)))
    return _with_components(arguments, result, _with_findings(arguments, result, report))


def _method_and_quality(result: Result) -> Record:
    return {
        "method": result.method,
        "n_steps": result.n_steps,
        "better": result.better and records.answer(Row.of(result.better)),
        "statistics": asdict(result.statistics),
        "weighting": result.weighting,
    }


def _with_findings(arguments: Namespace, result: Result, report: Report) -> Report:
    # Intervals need SciPy, whose import takes longer than a small fit, so they wait to be asked for.
    if not extras_asked(arguments, _FINDINGS):
        return report
    findings = findings_of(arguments, result)
    tables = [line for table in findings.tables() for line in ("", *aligned(table, text.INDENT))]
    facts = {**findings.record(), **report.record}
    return replace(report, record=facts, lines=(*report.lines, *tables, *findings.notes))


def _with_components(arguments: Namespace, result: Result, report: Report) -> Report:
    if not arguments.components:
        return report
    terms = components(result)
    facts = {**report.record, "components": library.components_data(terms)}
    return replace(
        report, record=facts, lines=(*report.lines, "", *library.components_text(terms).splitlines())
    )
