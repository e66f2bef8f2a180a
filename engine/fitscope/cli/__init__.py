"""The `fitscope-fit` command."""

from fitscope.cli.command import main

__all__ = ["main"]
