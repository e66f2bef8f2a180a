"""The application object, and what all of its windows share."""

import gc
import signal
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication
lazy from pyqtgraph.util.garbage_collector import GarbageCollector

from fitscope.project.document import Document
from fitscope.project.setup import Setup
from fitscope_gui.core.theme import theme
from fitscope_gui.window import MainWindow

_IDLE_MS = 250


def prepare(app: QApplication) -> None:
    """Sets up what all windows of the process share."""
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
        # Each call from Qt into Python waits this long for a busy worker. Windows counts whole milliseconds.
        sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    theme.choose(str(QSettings().value("theme", "system")))


def show_window(path: Path | None, setup: Setup) -> int:
    """Opens the window on a file, with this model and method, and runs until it is closed."""
    app = QApplication(sys.argv[:1])
    prepare(app)
    window = MainWindow()
    if setup != Setup():
        window.workspace.session.load(Document(setup))
    window.show()
    if path:
        window.workspace.open(path)
    QTimer.singleShot(_IDLE_MS, window, window.warm_up)
    gc.freeze()  # what was loaded lives on, and sweeping it again would stall the window
    signal.signal(signal.SIGINT, lambda *_: window.close())
    try:
        return app.exec()
    finally:
        window.workspace.jobs.close()
