"""The `fitscope-fit` command."""

from collections.abc import Sequence

lazy from fitscope.cli.command import run_command


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(argv)
