"""Steps one or more runs on a worker thread, and streams them to the window."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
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
_BURST_SECONDS, _WATCHED_STEPS = 0.0005, 300


class _Entrant:
    def __init__(self, setup: Setup, progress: Progress) -> None:
        self.setup, self.run = setup, setup.run(progress)
        self.history = History(next(self.run))
        self.seconds = 0.0
        self.marks: tuple[tuple[int, str], ...] = ()
        self.result: Result | None = None

    def advance(self, count: int) -> bool:
        """Takes so many steps. False once the run is over."""
        began = perf_counter()
        for step in islice(self.run, count):
            self.history.add(step)
            count -= 1
        self.seconds += perf_counter() - began
        return not count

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


def _burst(entrants: list[_Entrant], rounds: int) -> int:
    """How many steps to take between two looks at the window, which cost a tenth of a very quick step."""
    if rounds < _WATCHED_STEPS:
        return 1
    return 1 + int(
        _BURST_SECONDS * rounds / max(sum(entrant.seconds for entrant in entrants), _BURST_SECONDS)
    )


class EngineThread(QObject):
    """`play` runs on the worker. The window steers it through the other methods and attributes."""

    judging = Signal()

    def __init__(self, setups: Sequence[Setup], speed: float | None, paused: bool) -> None:
        super().__init__()
        self._setups = setups
        self.speed = speed
        """Steps a second, or None for the automatic pace."""
        self.is_paused = paused
        self.frame: Frame | None = None
        """The newest. The window fetches it, since a signal would have it wait for the GIL in between."""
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
            is_hurried = rate == math.inf and not self.is_paused
            count = _burst(going, rounds) if is_hurried else 1
            for entrant in going:
                if not self._stops and not entrant.advance(count):
                    going = [other for other in going if other is not entrant]
                progress(0.0)
            rounds, owed, is_new = rounds + count, owed - 1, True

    def _send(self, entrants: list[_Entrant]) -> None:
        self.wants_frame = False
        self.frame = Frame(tuple(entrant.track() for entrant in entrants), is_live=True)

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
