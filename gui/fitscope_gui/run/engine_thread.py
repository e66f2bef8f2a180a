"""Steps one or more runs on a worker thread, and streams them to the window."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from time import perf_counter, sleep

from PySide6.QtCore import QObject, Signal

from fitscope.errors import Cancelled
from fitscope.history import History
from fitscope.progress import Progress
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope_gui.run.frame import Frame, Track
from fitscope_gui.run.pacing import automatic_rate

_NAP = 0.005


class _Entrant:
    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.run = setup, setup.run(progress)
        self.history = History(next(self.run))
        self.seconds = 0.0
        self.marks: tuple[tuple[int, str], ...] = ()
        self.result: Result | None = None

    def advance(self) -> bool:
        """False once the run is over."""
        began = perf_counter()
        step = next(self.run, None)
        self.seconds += perf_counter() - began
        if step is not None:
            self.history.add(step)
        return step is not None

    def retune(self, settings: Mapping[str, float | None]) -> None:
        before = self.run.options.all_settings()
        self.run.retune(settings)
        self.setup = replace(self.setup, options=self.run.options)
        for name, value in self.run.options.all_settings().items():
            if value != before[name]:
                text = f"{name.replace('_', ' ')} {'auto' if value is None else format(value, 'g')}"
                self.marks = (*self.marks[-20:], (self.run.last.iteration, text))

    def track(self) -> Track:
        return Track(self.setup, self.history.trace(), self.seconds, self.marks, self.result)


class EngineThread(QObject):
    """`play` runs on the worker. The window steers it through the other methods and attributes."""

    frame_ready = Signal(object)
    judging = Signal()

    def __init__(self, setups: Sequence[Setup], speed: float | None, paused: bool) -> None:
        super().__init__()
        self._setups = setups
        self.speed = speed
        """Steps a second, or None for the automatic pace."""
        self.is_paused = paused
        self.wants_frame = True
        """Set by the window once it has painted the last frame. One in flight is all that it can use."""
        self._single_steps = threading.Semaphore(0)
        self._stops = 0
        self._settings: list[tuple[int, Mapping[str, float | None]]] = []

    def step_once(self) -> None:
        self._single_steps.release()

    def stop(self) -> None:
        """Ends the stepping. A second call also cuts short the search for a better fit."""
        self._stops += 1

    def retune(self, entrant: int, settings: Mapping[str, float | None]) -> None:
        self._settings.append((entrant, settings))

    def play(self, progress: Progress) -> Frame:
        entrants = [_Entrant(setup, self._stoppable(progress, 0)) for setup in self._setups]
        self._step_all(entrants, progress)
        self._send(entrants)
        self.judging.emit()
        stops = self._stops
        for entrant in entrants:
            entrant.result = self._judge(entrant, stops, progress)
        return Frame(tuple(entrant.track() for entrant in entrants))

    def _step_all(self, entrants: list[_Entrant], progress: Progress) -> None:
        going, rounds, owed, is_new = entrants, 0, 0.0, True
        then = perf_counter()
        while going and not self._stops:
            if is_new and self.wants_frame:
                self._send(entrants)
                is_new = False
            while self._settings:
                index, settings = self._settings.pop(0)
                entrants[index].retune(settings)
                is_new = True
            now, rate = perf_counter(), self.speed or automatic_rate(rounds)
            # Steps fall due with time, but a slow engine builds up no debt to rush through later.
            owed = 1.0 if rate == math.inf else min(owed + (now - then) * rate, 1 + 0.05 * rate)
            then = now
            if self.is_paused:
                owed = float(self._single_steps.acquire(blocking=False))
            if owed < 1:
                sleep(_NAP)
                progress(0.0)
                continue
            for entrant in going:
                if not self._stops and not entrant.advance():
                    going = [other for other in going if other is not entrant]
                progress(0.0)
            rounds, owed, is_new = rounds + 1, owed - 1, True

    def _send(self, entrants: list[_Entrant]) -> None:
        self.wants_frame = False
        self.frame_ready.emit(Frame(tuple(entrant.track() for entrant in entrants), is_live=True))

    def _stoppable(self, progress: Progress, stops: int) -> Progress:
        """`progress`, which also cancels once Stop has been pressed more than `stops` times."""

        def watched(fraction: float) -> None:
            progress(fraction)
            if self._stops > stops:
                raise Cancelled

        return watched

    def _judge(self, entrant: _Entrant, stops: int, progress: Progress) -> Result:
        try:
            result = entrant.run.result(self._stoppable(progress, stops))
        except Cancelled:
            progress(0.0)
            entrant.run.options = replace(entrant.run.options, check=False)
            result = entrant.run.result(progress)
        _ = result.errors, result.better and result.better.errors  # computed here, not on the GUI thread
        return result
