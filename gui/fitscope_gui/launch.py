"""The `fitscope` command. It checks its arguments and the system before Qt is loaded."""

import argparse
import gc
import sys
from pathlib import Path

from fitscope.errors import InputError
from fitscope_gui.system import why_qt_cannot_start
lazy from fitscope.cli.values import parse_parameters
lazy from fitscope.library import model_meant_by
lazy from fitscope.options import AUTO, Options
lazy from fitscope.project.setup import Setup
lazy from fitscope_gui.app import show_window


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fitscope", description="Fit curves, and watch every step.")
    parser.add_argument("file", nargs="?", type=Path, help="a table, a workbook or a .fitscope project")
    parser.add_argument("--model", default="", metavar="FORMULA", help="a formula, or a library model's name")
    parser.add_argument("--method", metavar="NAME", help="the optimizer (default: auto)")
    parser.add_argument("--start", action="append", default=[], metavar="a=1,b=2", help="starting values")
    args = parser.parse_args(argv)
    gc.disable()  # imports leave no garbage, and the window will collect on its own thread
    try:
        setup = _setup(args)
    except InputError as error:
        print(f"fitscope: {error}", file=sys.stderr)
        return 2
    if obstacle := why_qt_cannot_start():
        print(obstacle, file=sys.stderr)
        return 1
    return show_window(args.file, setup)


def _setup(args: argparse.Namespace) -> Setup:
    starts = parse_parameters(start=args.start)
    setup = Setup(formula=args.model, not_columns=frozenset(starts), options=Options(args.method or AUTO))
    if args.model and (model := model_meant_by(args.model)):
        setup = model.applied_to(setup)
    return setup.starting_at({name: parameter.start for name, parameter in starts.items()})
