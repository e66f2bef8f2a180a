"""The parameters, the curve, the residuals and the steps, as tables."""

import math
from collections.abc import Iterator

import numpy as np

from fitscope.arrays import Array
from fitscope.data.table import unique_names
from fitscope.export.latex import latex_name, latex_number, latex_text
from fitscope.export.sheets import Cells, delimited_parts
from fitscope.export.subject import Subject
from fitscope.history import Trace
from fitscope.inference.estimates import Estimate
from fitscope.project.series import follows_x

CURVE_POINTS = 1000


def _table(subject: Subject, columns: list[tuple[str, Cells]], separator: str = ",") -> str:
    return "".join(_parts(subject, columns, separator))


def _parts(subject: Subject, columns: list[tuple[str, Cells]], separator: str = ",") -> Iterator[str]:
    """A user's column may be called the same as one of ours."""
    names = unique_names(name for name, _ in columns)
    return delimited_parts(
        dict(zip(names, (cells for _, cells in columns), strict=True)), separator, subject.progress
    )


def parameters_table(subject: Subject, separator: str = ",") -> str:
    summary = subject.summary
    rows = summary.parameters + summary.derived
    interval = summary.interval_label
    numbers = {
        "Value": "value",
        "Standard error": "error",
        f"{interval} from": "low",
        f"{interval} to": "high",
    }
    return _table(
        subject,
        [
            ("Parameter", [row.name for row in rows]),
            *((title, np.array([getattr(row, key) for row in rows])) for title, key in numbers.items()),
            ("Note", [row.note for row in rows]),
            ("Verdict", [subject.result.verdict.value] * len(rows)),
        ],
        separator,
    )


def parameters_tsv(subject: Subject) -> str:
    return parameters_table(subject, "\t")


def parameters_latex(subject: Subject) -> str:
    summary = subject.summary
    estimates = summary.parameters + summary.derived
    rows = [["Parameter", "Value", latex_text(summary.interval_label), ""], *map(_latex_row, estimates)]
    width = 4 if any(estimate.note for estimate in estimates) else 3
    head, *body = ("  " + " & ".join(row[:width]) + r" \\" for row in rows)
    rule = r"  \hline"
    warning = [rf"  \multicolumn{{{width}}}{{l}}{{{latex_text(subject.warning)}}} \\"] * bool(subject.warning)
    opening = rf"\begin{{tabular}}{{{'lccl'[:width]}}}"
    return "\n".join([opening, rule, head, rule, *body, rule, *warning, r"\end{tabular}", ""])


def _latex_row(estimate: Estimate) -> list[str]:
    value = _math(estimate.text) if math.isfinite(estimate.value) else "--"
    interval = " to ".join(map(_math, estimate.interval_text.split(" to "))) if estimate.interval_text else ""
    return [f"${latex_name(estimate.name)}$", value, interval, latex_text(estimate.note)]


def _math(numbers: str) -> str:
    return "$" + latex_number(numbers.replace("∞", "inf")).replace("±", r"\pm") + "$"


def _predictors(subject: Subject) -> list[tuple[str, Cells]]:
    dataset, rows = subject.dataset, subject.rows
    titles = {id(column.values): column.title for column in dataset.table.fields}
    used = (dataset.variables[name] for name in subject.result.problem.variables)
    return list({titles.get(id(values), dataset.x_title): values[rows] for values in used}.items())


def curve_table(subject: Subject) -> str:
    """On an even grid over the fitted range; for a model of several predictors, at the data's own points."""
    result, level = subject.result, subject.summary.level
    at: dict[str, Array] = dict(result.problem.variables)
    columns = _predictors(subject)
    if follows_x(subject.dataset, result.step):
        x = subject.dataset.x_values[subject.rows]
        is_log = subject.document.view.log_x and np.nanmin(x) > 0
        span = np.nanmin(x), np.nanmax(x), CURVE_POINTS
        grid = np.geomspace(*span) if is_log else np.linspace(*span)
        at, columns = dict.fromkeys(at, grid), [(subject.dataset.x_title, grid)]
    sure, new = (result.band(at, level=level, prediction=kind) for kind in (False, True))
    columns += [("Fit", sure.y), ("Standard error", sure.error)]
    for name, band in (("confidence", sure), ("prediction", new)):
        columns += [(f"{100 * level:g}% {name} from", band.low), (f"{100 * level:g}% {name} to", band.high)]
    if len(subject.components) > 1:
        columns += [(part.name, part.predict(at)) for part in subject.components]
    return _table(subject, columns)


def residuals_table(subject: Subject) -> Iterator[str]:
    """In parts, since it is as long as the data."""
    result, problem = subject.result, subject.result.problem
    fitted = result.predict(problem.variables)
    columns = [("Row", subject.rows + 1), *_predictors(subject), (subject.dataset.y_title, problem.y)]
    columns += [("Fit", fitted), ("Residual", problem.y - fitted)]
    if problem.sigma is not None:
        columns.append(("Residual / sigma", result.standardized_residuals))
    return _parts(subject, columns)


def history_table(subject: Subject) -> str:
    trace = Trace.of(subject.fit.history or [subject.result.step])
    parameters = zip(trace.names, trace.params.T, strict=True)
    return _table(subject, [("Step", trace.iterations.astype(np.int64)), ("Loss", trace.losses), *parameters])
