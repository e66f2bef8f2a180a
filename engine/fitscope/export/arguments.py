"""Exports and saving as options of a command."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from fitscope.errors import InputError
from fitscope.export.registry import EXPORTS, export_file, export_named
from fitscope.inference.analysis import Analysis
from fitscope.project.document import Fit
from fitscope.project.file import save_project
from fitscope.project.recording import as_document

_NAME = "{name}"


def add_export_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("exports", f"In PATH, {_NAME} stands for the data file's name.")
    kinds = f"KIND is one of {', '.join(EXPORTS)}"
    group.add_argument("--export", action="append", default=[], metavar="KIND=PATH", help=kinds)
    group.add_argument("--save", metavar="PATH", help="save the fit as a .fitscope project")


def check_exports(arguments: Namespace, files: list[str]) -> None:
    """Refuses, before any fitting, requests that would write over the data or over each other."""
    taken = {Path(file).resolve() for file in files}
    for path in (path for file in files for _, path in _requests(arguments, file)):
        if path.resolve() in taken:
            advice = f"With several files, put {_NAME} in the path." if len(files) > 1 else "Choose another."
            raise InputError(f"{path} is the path of the data, or of another export. {advice}")
        taken.add(path.resolve())


def write_exports(arguments: Namespace, fit: Fit, analysis: Analysis | None = None) -> None:
    document = replace(as_document(fit), analysis=analysis or Analysis())
    for kind, path in _requests(arguments, fit.setup.dataset.table.source):
        if kind is None:
            save_project(document, path)
        else:
            export_file(document, kind, path)


def _requests(arguments: Namespace, file: str) -> list[tuple[str | None, Path]]:
    """Each kind with its path. The project has no kind."""
    requests: list[tuple[str | None, str]] = [(None, arguments.save)] if arguments.save else []
    for text in arguments.export:
        kind, _, path = text.partition("=")
        example = f"{kind}=fit{export_named(kind).suffix}"
        if not path:
            raise InputError(f"--export needs a path too, such as --export {example}.")
        requests.append((kind, path))
    return [(kind, Path(path.replace(_NAME, Path(file).stem)).expanduser()) for kind, path in requests]
