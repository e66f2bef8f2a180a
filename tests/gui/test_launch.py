import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fitscope_gui import system
from fitscope_gui.launch import main
from fitscope_gui.shell.help import PAGES, Manual

ROOT = Path(__file__).resolve().parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack Qt's libraries")

# Runs main.py; once the file is in, reports what the window holds and quits as Ctrl+Q does.
DRIVER = """
import runpy, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
run = QApplication.exec
def look():
    window = next(w for w in QApplication.topLevelWidgets() if hasattr(w, "workspace"))
    setup = window.workspace.session.setup
    if setup.dataset.y is None:
        return QTimer.singleShot(20, look)
    is_named = "Fitscope" in window.windowTitle()
    print(is_named, setup.dataset.y, setup.formula, setup.options.method, setup.start())
    window.commands["quit"].trigger()
QApplication.exec = lambda *_: QTimer.singleShot(0, look) or run()
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def test_the_command_line_fills_the_window_which_then_quits_cleanly(tmp_path, user_folders):
    (tmp_path / "data.csv").write_text("t,v\n1,2\n2,4\n3,7\n")
    options = ["data.csv", "--model", "a*x+b", "--method", "gd", "--start", "a=1,b=2"]
    command = [sys.executable, "-c", DRIVER, ROOT / "main.py", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, env=os.environ)
    assert (done.returncode, done.stdout) == (0, "True v a*x+b gd {'a': 1.0, 'b': 2.0}\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("options", [["--method", "magic"], ["--start", "a"]])
def test_a_bad_option_is_one_message(options, capsys, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)
    assert main(options) == 2
    assert capsys.readouterr().err.count("\n") == 1


@on_linux
def test_a_missing_library_gets_the_line_that_installs_it(monkeypatch):
    def missing(path):
        raise OSError("libEGL.so.1: cannot open shared object file")

    assert system.why_qt_cannot_start() == ""
    monkeypatch.setattr(ctypes, "CDLL", missing)
    monkeypatch.setattr("shutil.which", lambda tool: tool == "apt-get")
    assert "libEGL.so.1" in system.why_qt_cannot_start()
    assert system.why_qt_cannot_start().endswith(f"sudo apt-get install -y {system.DEBIAN_PACKAGES}")


@on_linux
def test_without_a_screen_it_points_to_the_command(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "fitscope-fit" in system.why_qt_cannot_start()


def test_help_shows_every_page(window):
    window.commands["help"].trigger()
    manual = window.findChild(Manual)
    for index in range(len(PAGES)):
        manual.contents.setCurrentRow(index)
        assert manual.page.toPlainText().startswith(manual.contents.item(index).text())
