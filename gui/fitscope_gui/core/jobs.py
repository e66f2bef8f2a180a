"""Work off the GUI thread, with progress and cancel."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, Signal

from fitscope.errors import Cancelled, InputError
from fitscope.problem.blocks import give_way
from fitscope.progress import Progress
from fitscope_gui.core.turns import Turns


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[InputError], object] | None
    label: str
    lane: Lane
    fraction: float = 0.0
    is_cancelled: bool = False
    began: float = field(default_factory=perf_counter)


class Jobs(QObject):
    """Every worker thread of one window."""

    refused = Signal(str)
    """The message of an InputError that no caller handles."""
    started = Signal()
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.turns = Turns(self)
        self.running: dict[Job, threading.Thread] = {}
        self._is_closed = False
        self._ended.connect(self._on_ended)

    def lane(self) -> Lane:
        return Lane(self)

    def close(self) -> None:
        """Cancels everything and waits for the threads, since Qt must not be torn down under them."""
        self._is_closed = True
        for job in self.running:
            job.lane.cancel()
        for thread in self.running.values():
            thread.join()

    def launch(self, job: Job) -> None:
        if not self._is_closed:
            self.turns.hold_workers()
            self.running[job] = threading.Thread(target=self._work, args=(job,), name="fitscope-worker")
            self.running[job].start()
            self.turns.pulse.start()
            self.started.emit()

    def _work(self, job: Job) -> None:
        def progress(fraction: float) -> None:
            job.fraction = max(job.fraction, fraction)
            if job.is_cancelled:
                raise Cancelled
            self.turns.wait()

        give_way.set(self.turns.wait)
        try:
            self.turns.wait()
            self._ended.emit(job, job.work(progress), None)
        except Exception as error:  # raised again on the GUI thread
            self._ended.emit(job, None, error)

    def _on_ended(self, job: Job, value: object, error: Exception | None) -> None:
        self.turns.add(partial(self._deliver, job, value, error))

    def _deliver(self, job: Job, value: object, error: Exception | None) -> None:
        self.running.pop(job).join()
        if not self.running:
            self.turns.pulse.stop()
        job.lane.advance()
        if job.is_cancelled or isinstance(error, Cancelled):
            return
        if error is None:
            job.done(value)
        elif not isinstance(error, InputError):
            raise error
        elif job.failed:
            job.failed(error)
        else:
            self.refused.emit(str(error))


class Lane(QObject):
    """One job at a time, of which only the newest counts."""

    busy_changed = Signal(bool)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._current: Job | None = None
        self._waiting: Job | None = None

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    @property
    def fraction(self) -> float:
        return self._current.fraction if self._current else 0.0

    def start[T](
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[InputError], object] | None = None,
        *,
        label: str = "",
        interrupt: bool = True,
    ) -> None:
        """Runs `work` on a thread, then `done` or `failed` on the GUI thread. `work` must touch no widget.

        A job with a label shows its progress and a Cancel button. Without `interrupt`, the job in hand is
        finished and delivered first, so that a stream of requests still gets answers.
        """
        if interrupt:
            self.cancel()
        self._waiting = Job(work, done, failed, label, self)
        if self._current is None:
            self.advance()

    def cancel(self) -> None:
        self._waiting = None
        if self._current:
            self._current.is_cancelled = True

    def advance(self) -> None:
        was_busy = self.is_busy
        self._current, self._waiting = self._waiting, None
        if self._current:
            self._jobs.launch(self._current)
        if self.is_busy != was_busy:
            self.busy_changed.emit(self.is_busy)
