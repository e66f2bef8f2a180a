"""Starts and steers runs, and decides which frame the window shows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import takewhile

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from fitscope.errors import InputError
from fitscope.history import Trace
from fitscope.project.document import Document, Fit
from fitscope.project.setup import Setup
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.run.engine_thread import EngineThread
from fitscope_gui.run.frame import Frame, Track
from fitscope_gui.run.pacing import FRAME_MS, FramePace


class State(Enum):
    IDLE = auto()
    RUNNING = auto()
    PAUSED = auto()
    JUDGING = auto()


class Runner(QObject):
    shown = Signal(object)
    """The Frame to draw: 60 a second in a run, and otherwise when it changes. It may have no tracks."""
    shown_aside = Signal(object)
    """The same for the lesser views, which at full speed get only six frames a second."""
    state_changed = Signal()
    refused = Signal(str)

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session)
        self._session, self._turns, self._lane = session, jobs.turns, jobs.lane()
        self.state = State.IDLE
        self.speed: float | None = None
        self.whole = Frame()
        """All of the run, wherever the timeline stands."""
        self.position: int | None = None
        """The iteration that the timeline has been dragged back to."""
        self.engine: EngineThread | None = None
        self.start_guards: list[Callable[[], bool]] = []
        """Asked before a run. A panel that holds unusable input says so, and refuses."""
        self._pace = FramePace()
        self._clock = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=FRAME_MS)
        self._clock.timeout.connect(self._tick)
        self.shown.connect(self._show_aside)
        self._turns.emptied.connect(self._ask_for_frame)
        self._lane.busy_changed.connect(self._on_busy_changed)
        session.changed.connect(self._on_document)

    @property
    def frame(self) -> Frame:
        return self.whole if self.position is None else self.whole.until(self.position)

    @property
    def _is_flat_out(self) -> bool:
        return self.speed == math.inf and self.state is State.RUNNING

    def start(self, setups: Sequence[Setup] | None = None, *, paused: bool = False) -> None:
        """Runs the document's entrants, or these variants of them."""
        if not all(guard() for guard in self.start_guards):
            return
        engine = self.engine = EngineThread(setups or self._session.document.entrants(), self.speed, paused)
        engine.judging.connect(self._on_judging)
        self.whole, self.position = self.frame, None
        self._lane.start(engine.play, self._on_finished, self._on_refused)
        self._enter(State.PAUSED if paused else State.RUNNING)

    def continue_from_here(self) -> None:
        """A new run from the steps on show. The document's own start is kept."""
        pairs = zip(self._session.document.entrants(), self.frame.tracks, strict=False)
        self.start([setup.starting_at(track.step.params) for setup, track in pairs])

    def set_paused(self, paused: bool) -> None:
        if self.engine and self.state in (State.RUNNING, State.PAUSED):
            self.engine.is_paused = paused
            self.position = self.position if paused else None
            self._enter(State.PAUSED if paused else State.RUNNING)

    def step(self) -> None:
        if self.position is not None:
            later = (
                s.iteration for t in self.whole.tracks for s in t.trace.steps if s.iteration > self.position
            )
            self.go_to(min(later, default=None))
            return
        if self.state is State.IDLE:
            self.start(paused=True)
        self.set_paused(True)
        if self.engine:
            self.engine.step_once()

    def stop(self) -> None:
        if self.engine:
            self.engine.stop()
            if self.state is not State.JUDGING:
                self._clock.stop()  # the curve halts now, and the step in hand ends the sooner

    def reset(self) -> None:
        """Back to the start, with no result."""
        self._abandon()
        if self._session.document.fits:
            self._session.edit("Reset", fits=())

    def set_speed(self, speed: float | None) -> None:
        self.speed = speed
        if self.engine:
            self.engine.speed = speed

    def go_to(self, iteration: int | None) -> None:
        """Shows the run as it stood at an iteration, or at its end."""
        last = self.whole.last_iteration
        self.set_paused(True)
        self.position = iteration if iteration is not None and iteration < last else None
        self.state_changed.emit()
        self.shown.emit(self.frame)

    def _enter(self, state: State) -> None:
        self.state = state
        if state is State.IDLE:
            self._clock.stop()
        elif not self._clock.isActive():
            self._clock.start()
        self.state_changed.emit()

    def _tick(self) -> None:
        self._turns.hold_workers()
        if (interval := self._pace.frame_ms(self._is_flat_out)) != self._clock.interval():
            self._clock.setInterval(interval)
        if self.engine and self.engine.frame:
            self.whole = self.engine.frame
        if self.whole.is_live:
            self.shown.emit(self.frame)

    def _show_aside(self, frame: Frame) -> None:
        if not (frame.is_live and self._is_flat_out) or self._pace.is_time_for_aside():
            self.shown_aside.emit(frame)

    def _ask_for_frame(self) -> None:
        if self.engine:
            self.engine.wants_frame = True

    def _on_judging(self) -> None:
        if self.sender() is self.engine is not None:
            self._enter(State.JUDGING)

    def _on_finished(self, frame: Frame) -> None:
        self.engine, self.whole, self.position = None, frame, None
        fits = tuple(Fit(t.setup, t.result, t.trace.steps) for t in frame.tracks if t.result)
        self.state = State.IDLE
        self._session.edit("Fit", fits=fits)
        self._enter(State.IDLE)

    def _on_refused(self, error: InputError) -> None:
        self._abandon()
        self.refused.emit(str(error))

    def _on_busy_changed(self, busy: bool) -> None:
        if not busy:  # if the job delivers nothing, as after an unexpected error, the run must still end
            QTimer.singleShot(0, self, self._end_if_orphaned)

    def _end_if_orphaned(self) -> None:
        if not self._lane.is_busy:
            self._abandon()

    def _abandon(self) -> None:
        if self.engine:
            self.engine = None
            self._lane.cancel()
            self._show_document()
            self._enter(State.IDLE)

    def _on_document(self, old: Document, new: Document) -> None:
        if self.engine is None:
            if new.fits is not old.fits or new.setup is not old.setup or new.rivals is not old.rivals:
                self._show_document()
                self.state_changed.emit()
            return
        before, after = old.entrants(), new.entrants()
        if new.fits is not old.fits or list(map(_untuned, before)) != list(map(_untuned, after)):
            self._abandon()
            return
        for index, setup in enumerate(after):
            if setup.options != before[index].options:
                self.engine.retune(index, setup.options.settings)

    def _show_document(self) -> None:
        document = self._session.document
        known = {id(track.result): track for track in self.whole.tracks}
        # Undo or an edit may have left a rival's fit without its entrant.
        pairs = zip(document.fits if document.result else (), document.entrants(), strict=False)
        fresh = [fit for fit, _ in takewhile(lambda pair: pair[0].setup.asks_the_same_as(pair[1]), pairs)]
        self.whole = Frame(
            tuple(
                known.get(id(fit.result))
                or Track(fit.setup, Trace.of(fit.history or [fit.result.step]), result=fit.result)
                for fit in fresh
            )
        )
        self.position = None
        self.shown.emit(self.whole)


def _untuned(setup: Setup) -> Setup:
    """Without the settings that may change in mid-run."""
    return replace(setup, options=replace(setup.options, settings={}))
