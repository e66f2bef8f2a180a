"""Uses the window at random: whatever button, menu item, field or plot is within reach."""

import contextlib
import itertools
import random

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from fitscope_gui.model.formula import FormulaField

FORMULAS = (
    *("a*exp(-k*x) + c", "a*x + b", "a*sin(w*x + p)", "c", "a*x^b", "a*log(x - b)", "a/(x - b)", "a*b*x"),
    *("h*exp(-(x - m)^2/(2*s^2)) + c", "if(x < m, a, a + b*(x - m))", "a*x + b*z", "a*(", "", "a+bx"),
)
TEXTS = ("1", "0", "-1", "2,5", "1e-9", "1e300", "100", "", "abc", "2*a", "<b>x", "log(y)", "h = ln(2)/k")
KEYS = [Qt.Key[f"Key_{name}"] for name in ("Left", "Right", "Up", "Down", "PageUp", "Home", "End", "Delete")]
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTabBar)
SURFACES = (QGraphicsView, QAbstractItemView)


def write_files(folder):
    """Ordinary tables, and the awkward ones."""
    x, noise = np.linspace(0, 9, 30), np.random.default_rng(0).normal(0, 0.05, 30)
    decay = 3 * np.exp(-0.5 * x) + noise
    tables = {
        "t,y,z,sd": (x, decay, np.cos(x), 0.05 + 0 * x),
        "时间 (s),T<Tc & <b>": (1.7e9 + x, 1e-9 * np.sin(2 * x) + 1e-9 * noise),
        "x,constant": (x, 0 * x + 2),
        "same,y": (0 * x + 1, decay),
        "x,huge": (1e300 * x, 1e300 * decay),
        "x,gaps": (x, np.where(noise > 0, np.nan, decay)),
        "x,few": (x[:2], decay[:2]),
        "alone": (decay,),
    }
    for index, (header, columns) in enumerate(tables.items()):
        np.savetxt(
            folder / f"{index}.csv", np.transpose(columns), "%.17g", ",", "\n", header, "", "", "utf-8"
        )
    rows = "".join(f"2026-01-{i + 1:02};{'AB'[i % 2]};{value:.3f}\n" for i, value in enumerate(decay))
    (folder / "dates.csv").write_text("day;group;level\n" + rows.replace(".", ","))
    (folder / "binary.csv").write_bytes(bytes(range(256)))
    return sorted(folder.glob("*.csv"))


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Walker:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.files = window, folder, write_files(folder)
        self.random = random.Random(seed)
        self.log, self._saves = [], itertools.count()
        self.in_mid_run = 0
        # Questions and menus that block are answered from inside their own event loop.
        self._answerer = QTimer(interval=15)
        self._answerer.timeout.connect(self._answer)

    def walk(self, count):
        acts = (self._command, self._control, self._surface, self._run, self._formula, self._open, self._tidy)
        self._answerer.start()
        for _ in range(count):
            self.in_mid_run += self.window.workspace.runner.engine is not None
            self.random.choices(acts, (20, 40, 12, 15, 7, 3, 3))[0]()
            wait(self.random.choice((0, 0, 2, 20)))
        self._answer()
        self._answerer.stop()

    def _answer(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QMessageBox) and dialog.isVisible():
                self.random.choice(dialog.buttons()).click()
            elif isinstance(dialog, QFileDialog) and dialog.isVisible():
                is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
                path = (
                    self.folder / f"out{next(self._saves)}" if is_saving else self.random.choice(self.files)
                )
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
                dialog.accept()
                dialog.close()

    def _pick(self, kinds):
        tops = [w for w in QApplication.topLevelWidgets() if w.isVisible()]
        top = QApplication.activeModalWidget() or self.random.choice(tops)
        if isinstance(top, QFileDialog):
            return None
        found = [
            w for w in top.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible() and w.isEnabled()
        ]
        widget = self.random.choice(found) if found else None
        self.log.append(widget and f"{type(top).__name__}: {type(widget).__name__} {widget.accessibleName()}")
        return widget

    def _command(self):
        if QApplication.activeModalWidget():
            return
        menu = self.random.choice(self.window.findChildren(QMenu))
        menu.aboutToShow.emit()
        actions = [
            a for a in menu.actions() if a.isEnabled() and not a.isSeparator() and "Quit" not in a.text()
        ]
        if actions:
            action = self.random.choice(actions)
            self.log.append(action.text())
            action.trigger()

    def _control(self):
        widget = self._pick(CONTROLS)
        if isinstance(widget, QAbstractButton):
            self.log.append(widget.text())
            widget.click()
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            self._type(widget, self.random.choice(TEXTS))
        elif widget:
            QTest.keyClick(widget, self.random.choice(KEYS))

    def _type(self, field, text):
        self.log.append(text)
        field.selectAll()
        for key in (Qt.Key.Key_Delete, *text, Qt.Key.Key_Return):
            if isValid(field):
                QTest.keyClick(field, key)

    def _surface(self):
        if widget := self._pick(SURFACES):
            area, left = widget.viewport(), Qt.MouseButton.LeftButton
            start, end = (
                QPoint(*(self.random.randint(0, s) for s in area.size().toTuple())) for _ in range(2)
            )
            end = self.random.choice((start, end))
            with contextlib.suppress(RuntimeError):  # a click may destroy what it lands on
                QTest.mousePress(area, left, pos=start)
                QTest.mouseMove(area, end)
                QTest.mouseRelease(area, left, pos=end)
                if isinstance(widget, QAbstractItemView):
                    QTest.keyClick(widget, self.random.choice([*KEYS, Qt.Key.Key_5, Qt.Key.Key_Return]))

    def _run(self):
        name = self.random.choice(("fit", "fit", "fit", "fit", "pause", "step", "stop", "undo", "redo"))
        self.log.append(name)
        self.window.commands[name].trigger()
        wait(self.random.choice((0, 150)))

    def _formula(self):
        if field := self.window.findChild(FormulaField):
            self._type(field, self.random.choice(FORMULAS))

    def _open(self):
        self.log.append(path := self.random.choice(self.files))
        self.window.workspace.open(path)

    def _tidy(self):
        for top in QApplication.topLevelWidgets():
            if top is not self.window and top.isVisible():
                top.close()
