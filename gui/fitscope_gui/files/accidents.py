"""What happens on an exception that nothing expected: the work is autosaved, and the user is told."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal

from fitscope_gui.files.autosave import Autosave
from fitscope_gui.files.dialogs import Answer, message_box
from fitscope_gui.shell.shell import Shell


class Accidents(QObject):
    _happened = Signal(str, str)

    def __init__(self, shell: Shell, autosave: Autosave) -> None:
        super().__init__(shell)
        self._shell, self._autosave = shell, autosave
        self._is_telling = self._is_closed = False
        self._last_details = ""
        # Queued, since the exception may come from another thread, or from the middle of a paint.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        self._earlier_hook, sys.excepthook = sys.excepthook, self._hook
        shell.closed.connect(self._on_closed)

    def _hook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._earlier_hook(kind, error, trace)
        if isinstance(error, Exception) and not self._is_closed:
            self._happened.emit(f"{kind.__name__}: {error}"[:300], "".join(traceback.format_exception(error)))

    def _tell(self, summary: str, details: str) -> None:
        if self._is_telling or self._is_closed:
            return
        if details == self._last_details:  # one that recurs at every paint must not hold the window hostage
            self._shell.notify(f"The same error happened again. {summary}", error=True)
            return
        self._is_telling, self._last_details = True, details
        self._autosave.write_now()
        advice = "Your work is still here. You can save it, undo the last step, or carry on."
        box = message_box(
            self._shell, "Something went wrong in Fitscope.", f"{advice}\n\n{summary}", Answer.Ok
        )
        box.setDetailedText(details)
        box.finished.connect(self._on_told)
        box.setModal(False)
        box.show()

    def _on_told(self) -> None:
        self._is_telling = False

    def _on_closed(self) -> None:
        self._is_closed = True
        if sys.excepthook == self._hook:
            sys.excepthook = self._earlier_hook
