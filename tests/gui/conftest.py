import gc
import math
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from fitscope_gui.app import prepare
from fitscope_gui.window import MainWindow


@pytest.fixture
def user_folders(tmp_path, monkeypatch):
    """Keeps settings, autosaves and saved models away from the real ones."""
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "home"))


@pytest.fixture
def window(qapp, qtbot, user_folders):
    """The real window at 1280x720, set to run flat out. Closing it must leave no thread behind."""
    prepare(qapp)
    window = MainWindow()
    window.workspace.runner.set_speed(math.inf)
    window.resize(1280, 720)
    window.show()
    qtbot.waitExposed(window)
    yield window
    window.workspace.session.discard_guards.clear()
    window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("fitscope")]
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)


@pytest.fixture
def workspace(window):
    return window.workspace


@pytest.fixture
def settle(qtbot, workspace):
    """Waits until no run or background job is left."""

    def wait(timeout=30_000):
        qtbot.waitUntil(lambda: not workspace.jobs.running, timeout=timeout)

    return wait


@pytest.fixture
def fit(workspace, settle):
    """Presses Fit and returns the result."""

    def press():
        workspace.shell.commands["fit"].trigger()
        settle()
        return workspace.session.document.result

    return press
