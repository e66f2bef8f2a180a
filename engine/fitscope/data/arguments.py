"""The import settings as options of a command."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from fitscope.data.settings import ImportSettings


def add_import_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("import settings", "Each is worked out from the file unless given.")
    group.add_argument("--separator", metavar="CHAR", help="one character, or: tab, space, comma, semicolon")
    group.add_argument("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--header-row", type=int, metavar="LINE", help="the line of column names; 0 for none")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, utf-16, cp1252 or gbk")
    order = group.add_mutually_exclusive_group()
    order.add_argument("--day-first", action="store_const", const=True, help="01/02/2024 is 1 February")
    order.add_argument(
        "--month-first", dest="day_first", action="store_const", const=False, help="01/02/2024 is 2 January"
    )
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or 1-based number")


def import_keywords(arguments: Namespace) -> dict[str, Any]:
    """The parsed options as keywords of `read_table`."""
    return {setting.name: getattr(arguments, setting.name) for setting in fields(ImportSettings)}
