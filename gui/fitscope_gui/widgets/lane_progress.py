"""A progress bar that follows a lane."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from fitscope_gui.core.jobs import Lane

_NOTCHES = 1000


class LaneProgress(QProgressBar):
    """It shows only while the lane is busy."""

    def __init__(self, lane: Lane) -> None:
        super().__init__(maximum=_NOTCHES, textVisible=False)
        self.setAccessibleName("Progress")
        self._lane, self._poll = lane, QTimer(self, interval=80)
        self._poll.timeout.connect(self._refresh)
        lane.busy_changed.connect(self._follow)
        self.hide()

    def _follow(self, is_busy: bool) -> None:
        self.setValue(0)
        self.setVisible(is_busy)
        if is_busy:
            self._poll.start()
        else:
            self._poll.stop()

    def _refresh(self) -> None:
        self.setValue(int(_NOTCHES * self._lane.fraction))
