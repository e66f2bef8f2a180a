"""The files that were opened lately."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from fitscope.progress import Progress
from fitscope_gui.core.jobs import Jobs

_KEY, _LENGTH = "recent-files", 10
_STORING = threading.Lock()


def recent_files() -> list[Path]:
    """The newest first."""
    return [Path(line) for line in str(QSettings().value(_KEY, "")).splitlines()]


def remember(path: Path, jobs: Jobs) -> None:
    """In the background, since storing a setting waits for the disk."""

    def store(_: Progress) -> None:
        with _STORING:
            paths = dict.fromkeys([path.absolute(), *recent_files()])
            QSettings().setValue(_KEY, "\n".join(map(str, list(paths)[:_LENGTH])))

    jobs.lane().start(store, lambda _: None)


class RecentMenu(QMenu):
    def __init__(self, parent: QWidget, open_path: Callable[[Path], object]) -> None:
        super().__init__("Open &Recent", parent)
        self._open_path = open_path
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        paths = recent_files()
        for path in paths:
            text = f"{path.name}  —  {path.parent.name}".replace("&", "&&")
            self.addAction(text, partial(self._open_path, path))
        self.addSeparator()
        self.addAction("Clear the List", lambda: QSettings().remove(_KEY)).setEnabled(bool(paths))
