"""Shares the GUI thread out in short turns, so that the window answers between any two pieces of work."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from time import perf_counter, sleep

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

_TURN = 0.003
"""Seconds after which no further chore is begun in the same turn."""
_LONGEST_WAIT = 0.08
_PULSE_MS, _LATE = 20, 0.023
_LAYOUT_STAGES = 3
_UPDATE = QEvent.Type.UpdateRequest


class Turns(QObject):
    """A queue of chores for the GUI thread. Workers wait for it to empty, or they would hold the GIL."""

    emptied = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._chores: deque[Callable[[], object]] = deque()
        self._idle = threading.Event()
        self._idle.set()
        self._busy_since = 0.0
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._take_turn)
        self._last_beat = 0.0
        self.pulse = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=_PULSE_MS)
        """Runs while there are workers, to show them that the GUI thread is getting its turns."""
        self.pulse.timeout.connect(self._beat)

    def add(self, *chores: Callable[[], object]) -> None:
        self._chores.extend(chores)
        self.hold_workers()

    def spread(self, work: Iterator[object]) -> None:
        """Does each step of a generator as a chore, behind whatever has come up since the last."""

        def step() -> None:
            if next(work, step) is not step:
                self.add(step)

        self.add(step)

    def hold_workers(self) -> None:
        """Until what this turn changes has been painted."""
        # The wait is not extended, so a window that is never idle cannot starve the workers.
        if self._idle.is_set():
            self._busy_since = perf_counter()
            self._idle.clear()
            self._next.start()

    def wait(self) -> None:
        """For a worker to call, often."""
        if not self._idle.is_set():
            self._idle.wait(max(0.0, self._busy_since + _LONGEST_WAIT - perf_counter()))
        # A run of short numpy calls drops the GIL so often that Python never sees need to hand it over.
        while _LATE < perf_counter() - self._last_beat < _LONGEST_WAIT:
            sleep(0.001)

    def _beat(self) -> None:
        self._last_beat = perf_counter()

    def _take_turn(self) -> None:
        self._beat()
        if not self._chores:
            self.emptied.emit()
            self._idle.set()
            return
        self._next.start()  # first, since a chore may raise, or open a dialog and wait for it
        end = perf_counter() + _TURN
        while self._chores and perf_counter() < end:
            self._chores.popleft()()
        self._next.start()  # again, to go behind the timers that fell due meanwhile


class Repaints(QObject):
    """Lays a window out in one chore and paints it in another.

    Left alone, Qt paints once for each plot that changed and for each stage of a new layout, all in one turn.
    """

    def __init__(self, window: QWidget, turns: Turns) -> None:
        super().__init__(window)
        self._window, self._turns = window, turns
        self._is_due = self._is_painting = False
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != _UPDATE or self._is_painting:
            return False
        if not self._is_due:
            self._is_due = True
            self._turns.add(_lay_out, self._paint)
        return True

    def _paint(self) -> None:
        _lay_out()
        self._is_due, self._is_painting = False, True
        QCoreApplication.sendEvent(self._window, QEvent(_UPDATE))
        self._is_painting = False


def _lay_out() -> None:
    for _ in range(_LAYOUT_STAGES):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
