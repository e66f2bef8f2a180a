"""A one-file report in HTML. It keeps to the tags that Qt can also lay out, for the PDF."""

from collections.abc import Iterable, Sequence
from datetime import date
from html import escape
from pathlib import Path

from fitscope.export.equation import as_text
from fitscope.export.subject import Subject
from fitscope.inference.estimates import Estimate
from fitscope.inference.rounding import significant, with_error
from fitscope.project.names import method_label
from fitscope.version import VERSION
from fitscope.words import counted

_STYLE = """
body { font-family: Inter, "Segoe UI", Helvetica, Arial, sans-serif; font-size: 10pt; color: #1b1e2b; }
h1 { font-size: 18pt; font-weight: 600; margin-bottom: 2px; }
h2 { font-size: 12pt; font-weight: 600; margin-top: 18px; margin-bottom: 4px; }
p { margin-top: 5px; margin-bottom: 5px; }
table { border-collapse: collapse; }
th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top; border-bottom: 1px solid #dddfe8; }
th { color: #5f6579; font-weight: 400; }
.muted { color: #5f6579; margin-bottom: 10px; }
td.good, td.warn { padding: 9px 12px; border-bottom: none; }
td.good { background-color: #e2f5ed; }
td.warn { background-color: #fdf1dc; }
"""
_ON_SCREEN = """
body { max-width: 46em; margin: 2.5em auto; padding: 0 1em; font-size: 11pt; line-height: 1.45;
  background: white; overflow-wrap: anywhere; }
img { width: 100%; height: auto; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def as_html(subject: Subject, figure: str = "", *, for_browser: bool = True) -> str:
    """`figure` is the markup of the picture, which only the window can draw."""
    result, summary, dataset = subject.result, subject.summary, subject.dataset
    title = escape(subject.document.figure.title or f"Fit of {dataset.y_title} against {dataset.x_title}")
    judgement = result.judgement
    verdict = " ".join([judgement.evidence, *judgement.notes, *summary.notes])
    parts = [
        f"<h1>{title}</h1>",
        f'<p class="muted">Made with Fitscope {VERSION} on {date.today()}</p>',
        f'<table width="100%"><tr><td class="{"warn" if subject.warning else "good"}">',
        f"<b>{escape(judgement.headline)}</b> {escape(verdict)}</td></tr></table>",
        figure,
        _section("Model", None, [["Formula", subject.fit.setup.formula], ["Fitted", as_text(subject)]]),
        _estimates("Parameters", summary.parameters, summary.interval_label),
        _estimates("Derived quantities", summary.derived, summary.interval_label),
        _peaks(subject),
        *(
            _section(
                f"Values of {asked} read off the curve",
                [f"At {given}", asked, summary.interval_label, ""],
                [[significant(r.given, 12), r.text, r.interval_text, r.note] for r in readings],
            )
            for given, asked, readings in (("x", "y", summary.y_at_x), ("y", "x", summary.x_at_y))
        ),
        _section("Statistics", None, [[figure.label, figure.text] for figure in summary.statistics]),
        _section("Data", None, _data(subject)),
        _section("Method", None, _method(subject)),
    ]
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{title}</title>\n<style>{_STYLE}{_ON_SCREEN * for_browser}</style></head>\n<body>\n"
        + "\n".join(filter(None, parts))
        + "\n</body></html>\n"
    )


def _section(title: str, heading: list[str] | None, rows: Sequence[Sequence[str]]) -> str:
    """A table with a heading or, without one, of names and their values. All its text is escaped."""

    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(f'<{tag} align="left">{escape(text) or "&nbsp;"}</{tag}>' for text in texts)

    if heading:
        lines = [cells("th", heading), *(cells("td", row) for row in rows)]
    else:
        lines = [
            f'<th align="left" width="24%">{escape(name)}</th>{cells("td", rest)}' for name, *rest in rows
        ]
    table = "".join(f"<tr>{line}</tr>\n" for line in lines)
    return f'<h2>{title}</h2>\n<table width="100%">\n{table}</table>' if rows else ""


def _estimates(title: str, estimates: Sequence[Estimate], interval: str) -> str:
    rows = [[each.name, each.text, each.interval_text, each.note] for each in estimates]
    return _section(title, ["Name", "Value ± standard error", interval, ""], rows)


def _peaks(subject: Subject) -> str:
    rows = [
        [part.name, *(with_error(*measure) for measure in part.peak)]
        for part in subject.components
        if part.peak
    ]
    return _section("Peaks", ["Peak", "Centre", "Height", "FWHM", "Area"], rows)


def _data(subject: Subject) -> list[tuple[str, str]]:
    dataset, problem = subject.dataset, subject.result.problem
    table, excluded = dataset.table, int(dataset.excluded.sum())
    used = [f"{problem.n_points:,} of {counted(table.n_rows, 'row')} used"]
    used += [f"{excluded:,} excluded by hand"] * bool(excluded)
    used += [reason for reason, _ in dataset.left_out(problem.curve.model.variables)]
    rows = [
        ("File", Path(table.source).name),
        ("x", dataset.x_title),
        ("y", dataset.y_title),
        ("Sigma of y", dataset.sigma or ""),
        ("Sigma of x", dataset.x_sigma or ""),
        ("Rows", "; ".join(used)),
        *(("Scale", c.scale_note) for c in map(dataset.column_of, ("x", "y")) if c),
        ("On reading", " ".join(table.notes)),
    ]
    return [row for row in rows if row[1]]


def _method(subject: Subject) -> list[tuple[str, str]]:
    setup, result = subject.fit.setup, subject.result
    options, constraints = setup.options, setup.constraints()
    settings = {key.replace("_", " "): v for key, v in options.all_settings().items() if v is not None}
    start = {key: value for key, value in setup.start().items() if key not in constraints["fixed"]}
    bounds = (f"{significant(a)} ≤ {key} ≤ {significant(b)}" for key, (a, b) in constraints["bounds"].items())
    rows = [
        ("Optimizer", method_label(options.method) + ", with variable projection" * options.project),
        ("Settings", _listed(settings)),
        ("Start", _listed(start) or "Found automatically"),
        ("Bounds", ", ".join(bounds)),
        ("Ties", ", ".join(f"{key} = {tie}" for key, tie in constraints["tied"].items())),
        ("Weighting", subject.summary.weighting),
        ("Steps", f"{result.n_steps:,}"),
        ("Verdict", result.verdict.value),
    ]
    return [row for row in rows if row[1]]


def _listed(values: dict[str, float]) -> str:
    return ", ".join(f"{name} = {significant(value, 10)}" for name, value in values.items())
