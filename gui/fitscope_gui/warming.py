"""Builds and loads, in the idle moment after the launch, what the first use of a feature would wait for."""

import gc
from collections.abc import Iterator
from importlib import import_module
from pkgutil import walk_packages

from PySide6.QtWidgets import QFrame
from shiboken6 import isValid

import fitscope_gui
from fitscope.preload import preload
from fitscope.progress import Progress
from fitscope_gui.shell.shell import Shell
from fitscope_gui.widgets.folding import Lazy
from fitscope_gui.workspace import Workspace


def warm_up(workspace: Workspace) -> None:
    jobs = workspace.jobs
    jobs.turns.spread(_rehearse(workspace.shell))
    jobs.lane().start(_load_libraries, lambda _: jobs.turns.spread(_prepare_features(workspace)))


def _load_libraries(progress: Progress) -> None:
    preload(progress)
    import_module("PIL.Image")


def _rehearse(shell: Shell) -> Iterator[object]:
    """Painting the workbench out of sight settles its layout, and fills the caches of letters and icons."""
    bench = shell.workbench
    for part in bench.findChildren(Lazy):
        if isValid(part) and (not part.isHidden() or shell.tabs.indexOf(part) >= 0):
            yield part.content()
    cards = [card for card in bench.findChildren(QFrame) if card.property("role") == "card"]
    for card in filter(isValid, cards):
        card.ensurePolished()
        yield card
    if not bench.isVisible():
        bench.resize(shell.pages.size())
        yield from (card.grab() for card in filter(isValid, cards))


def _prepare_features(workspace: Workspace) -> Iterator[object]:
    """On the GUI thread, since PySide sets up its classes as they are first used."""
    for module in walk_packages(fitscope_gui.__path__, "fitscope_gui."):
        yield import_module(module.name)
    for build in workspace.dialogs:
        yield build()
    gc.freeze()  # what was loaded lives on, and sweeping it again would stall the window
