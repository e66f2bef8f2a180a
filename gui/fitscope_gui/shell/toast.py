"""Passing messages and the progress of background jobs, floating over the foot of the window."""

from time import perf_counter

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from fitscope_gui.core.jobs import Job, Jobs
from fitscope_gui.widgets.basic import button, label, restyle, row

_PATIENCE = 0.4
"""Seconds before a job is worth mentioning."""


class _Floating(QFrame):
    def __init__(self, window: QWidget, lift: int) -> None:
        super().__init__(window)
        self._window, self._lift = window, lift
        self.setProperty("role", "toast")
        self.hide()
        window.installEventFilter(self)

    def present(self) -> None:
        self.adjustSize()
        room = self._window.size()
        self.move((room.width() - self.width()) // 2, room.height() - self.height() - self._lift)
        self.show()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self.present()
        return False


class Toast(_Floating):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, 76)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(self.message, button("Dismiss", self.hide, role="quiet"), spacing=12, margin=10))
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.hide)

    def say(self, text: str, *, error: bool) -> None:
        self.message.setText(text)
        self.message.setFixedWidth(min(560, self.message.fontMetrics().horizontalAdvance(text) + 8))
        restyle(self, "toast-bad" if error else "toast")
        self.present()
        self._expiry.start((12_000 if error else 3_000) + 60 * len(text))


class JobProgress(_Floating):
    """Shows the newest labelled job, with a button that cancels it."""

    def __init__(self, window: QWidget, jobs: Jobs) -> None:
        super().__init__(window, 20)
        self._jobs = jobs
        self._text, self._bar = label(), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(160)
        self.cancel_button = button("Cancel", self._cancel, role="quiet")
        self.setLayout(row(self._text, self._bar, self.cancel_button, spacing=12, margin=8))
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(self._refresh)
        jobs.started.connect(self._watch)

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _job(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if job.label and not job.is_cancelled), None)

    def _refresh(self) -> None:
        job = self._job()
        if job is None:
            self._poll.stop()
            self.hide()
        elif perf_counter() - job.began > _PATIENCE:
            self._text.setText(job.label)
            self._bar.setRange(0, 1000 if job.fraction else 0)
            self._bar.setValue(int(1000 * job.fraction))
            self.present()

    def _cancel(self) -> None:
        if job := self._job():
            job.lane.cancel()
        self._refresh()
