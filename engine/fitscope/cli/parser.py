"""The command's options."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import NoReturn

from fitscope.data.arguments import add_import_arguments
from fitscope.errors import InputError
from fitscope.export.arguments import add_export_arguments
from fitscope.inference.arguments import add_inference_arguments
from fitscope.library.arguments import add_library_arguments
from fitscope.optimizers import OPTIMIZERS, SETTINGS
from fitscope.options import AUTO, DEFAULT_SEED, Options

_EPILOG = """examples:
  fitscope-fit decay.csv --model "a*exp(-k*x) + c"
  fitscope-fit run*.csv --model "a*exp(-k*x) + c" --share k --table results.csv

exit status: 0 for the verdicts best and converged, 1 for any other verdict, 2 for bad input"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def parse_arguments(argv: Sequence[str] | None) -> Namespace:
    words = list(sys.argv[1:] if argv is None else argv)
    if "--model" in words[:-1] and not words[(at := words.index("--model")) + 1].startswith("--"):
        # Joined, so that a formula may begin with a minus sign.
        words[at : at + 2] = [f"--model={words[at + 1]}"]
    parser = _parser()
    arguments = parser.parse_intermixed_args(words)
    if arguments.list_models is None and not arguments.files:
        parser.error("name a FILE to fit")
    if arguments.list_models is None and arguments.model is None and not arguments.suggest:
        parser.error("give a --model, or ask to --suggest one")
    return arguments


def options_of(arguments: Namespace) -> Options:
    settings = {name: value for name in SETTINGS if (value := getattr(arguments, name)) is not None}
    return Options(
        arguments.method, settings, arguments.project, arguments.check, arguments.max_steps, arguments.seed
    )


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="fitscope-fit",
        usage="%(prog)s FILE... --model FORMULA [options]",
        description="Fits a formula to the data in each file. It needs no starting values.",
        epilog=_EPILOG,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="a text table or a workbook")
    parser.add_argument("--model", metavar="FORMULA", help="a formula, or a model's name")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line, for each data set")
    parser.add_argument("--stats", action="store_true", help="add confidence intervals and all statistics")
    for add in (_add_columns, _add_parameters, _add_method, _add_many):
        add(parser)
    for add in (add_inference_arguments, add_library_arguments, add_export_arguments, add_import_arguments):
        add(parser)
    return parser


def _add_columns(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns", "COL is a column's name or its 1-based number.")
    group.add_argument("--x", metavar="COL", help="default: the first column of numbers")
    group.add_argument(
        "--y",
        metavar="COL",
        action="append",
        default=[],
        help="default: the second. Several: a,b or 2-9 or all",
    )
    group.add_argument("--sigma", metavar="COL", help="the standard deviation of each y")
    group.add_argument("--x-sigma", metavar="COL", help="the standard deviation of each x")


def _add_parameters(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("parameters")
    for option, example, meaning in (
        ("--start", "a=1,b=2", "starting values, for some or all parameters"),
        ("--fix", "c=0", "hold parameters at these values"),
        ("--bounds", "k=0:10,a=0:", "keep parameters within low:high"),
        ("--tie", "b=2*a", "make a parameter a formula in the others"),
    ):
        group.add_argument(option, metavar=example, action="append", default=[], help=meaning)


def _add_method(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("method")
    group.add_argument("--method", default=AUTO, metavar="NAME", help=", ".join([AUTO, *OPTIMIZERS]))
    for name, setting in SETTINGS.items():
        option, meaning = f"--{name.replace('_', '-')}", setting.help.replace("%", "%%")
        group.add_argument(option, type=float, metavar="N", help=meaning)
    group.add_argument("--project", action="store_true", help="solve the linear parameters at every step")
    group.add_argument("--max-steps", type=int, metavar="N", help="stop after this many steps")
    group.add_argument("--seed", type=int, default=DEFAULT_SEED, metavar="N", help="of every random choice")
    group.add_argument("--no-check", dest="check", action="store_false", help="look for no better minimum")


def _add_many(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("many data sets", "Each file, y column and group is one data set.")
    group.add_argument("--group", metavar="COL", help="fit the rows of each label in this column separately")
    group.add_argument(
        "--share",
        metavar="a,b",
        action="append",
        default=[],
        help="one value for all data sets: a global fit",
    )
    group.add_argument("--table", metavar="PATH", help="write a CSV file with a line for each data set")
