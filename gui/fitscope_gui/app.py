"""Starts the window."""

import sys
from importlib.resources import files

from PySide6.QtCore import QSettings
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from fitscope_gui.core.theme import theme


def prepare(app: QApplication) -> None:
    """Sets up what all windows of the process share."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    if app.applicationName() != "Fitscope":
        app.setOrganizationName("Fitscope")
        app.setApplicationName("Fitscope")
        app.setWindowIcon(QIcon(str(files("fitscope_resources") / "icons" / "fitscope.svg")))
        font = app.font()
        font.setFamilies(["Inter", *font.families()])
        font.setPointSizeF(max(font.pointSizeF(), 9.5))
        app.setFont(font)
        # A collection on a worker thread could destroy a QObject there, and crash.
        app.setProperty("collector", GarbageCollector(interval=0.25))
        sys.setswitchinterval(0.001)
    theme.choose(str(QSettings().value("theme", "system")))
