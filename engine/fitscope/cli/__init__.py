"""The `fitscope-fit` command."""

from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    # Imported late, since the window's launcher shares `values` and needs none of the rest.
    from fitscope.cli.command import run_command

    return run_command(argv)
