"""Every export that needs no screen. A new one is a function and a line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fitscope.errors import InputError
from fitscope.export import equation, report, script, tables
from fitscope.export.subject import Subject
from fitscope.progress import Progress, unwatched
from fitscope.project.atomic import PathLike, replacing
from fitscope.project.document import Document, Fit


@dataclass(frozen=True)
class Export:
    kind: str
    """Its name in the API and the command."""
    group: str
    title: str
    suffix: str
    make: Callable[[Subject], str | bytes | Iterator[str]]
    is_copied: bool = False
    """Whether the window puts it on the clipboard, rather than in a file."""

    def text(self, subject: Subject) -> str:
        content = self.make(subject)
        assert not isinstance(content, bytes)
        return content if isinstance(content, str) else "".join(content)

    def write(self, subject: Subject, path: PathLike) -> None:
        content = self.make(subject)
        with replacing(path) as file:
            file.writelines([content] if isinstance(content, bytes) else self._encoded(content))
            subject.progress(1.0)

    def _encoded(self, content: str | Iterator[str]) -> Iterator[bytes]:
        for index, part in enumerate([content] if isinstance(content, str) else content):
            # Without the mark, Excel reads a µ in a CSV file's headings as two other letters.
            needs_mark = not index and self.suffix == ".csv" and not part.isascii()
            yield part.encode("utf-8-sig" if needs_mark else "utf-8", errors="replace")


_PARAMETERS, _EQUATION, _NUMBERS = "Parameters", "Equation", "Numbers"

EXPORTS = {
    each.kind: each
    for each in (
        Export("parameters-tsv", _PARAMETERS, "for a Spreadsheet", ".tsv", tables.parameters_tsv, True),
        Export("parameters-latex", _PARAMETERS, "as a LaTeX Table", ".tex", tables.parameters_latex, True),
        Export("parameters", _PARAMETERS, "as CSV", ".csv", tables.parameters_table),
        Export("equation", _EQUATION, "as Text", ".txt", equation.as_text, True),
        Export("equation-latex", _EQUATION, "as LaTeX", ".tex", equation.as_latex, True),
        Export("equation-python", _EQUATION, "as Python", ".py", equation.as_python, True),
        Export(
            "equation-spreadsheet", _EQUATION, "as a Spreadsheet Formula", ".txt", equation.as_sheet, True
        ),
        Export("curve", _NUMBERS, "Curve and Bands", ".csv", tables.curve_table),
        Export("residuals", _NUMBERS, "Residuals", ".csv", tables.residuals_table),
        Export("history", _NUMBERS, "Step History", ".csv", tables.history_table),
        Export("report", "Report", "as HTML", ".html", report.as_html),
        Export("script", "", "Python Script", ".py", script.as_script),
    )
}


def export_named(kind: str) -> Export:
    if kind not in EXPORTS:
        raise InputError(f"There is no export {kind!r}. Choose from {', '.join(EXPORTS)}.")
    return EXPORTS[kind]


def export_text(work: Document | Fit, kind: str, progress: Progress = unwatched) -> str:
    return export_named(kind).text(Subject(work, progress))


def export_file(work: Document | Fit, kind: str, path: PathLike, progress: Progress = unwatched) -> None:
    export_named(kind).write(Subject(work, progress), path)
