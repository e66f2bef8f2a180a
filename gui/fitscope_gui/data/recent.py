"""The files that were opened lately."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

_KEY, _LENGTH = "recent-files", 10


def recent_files() -> list[Path]:
    """The newest first."""
    return [Path(line) for line in str(QSettings().value(_KEY, "")).splitlines()]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue(_KEY, "\n".join(map(str, list(paths)[:_LENGTH])))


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
