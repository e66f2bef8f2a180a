"""Holds the current Document. Panels read it and propose edits; they never call each other."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from fitscope.arrays import Indices
from fitscope.project.document import Document
from fitscope.project.setup import Setup

UNDO_LIMIT = 200


class Session(QObject):
    changed = Signal(object, object)
    """The old document and the new one. Parts that were not edited are the same objects in both."""
    loaded = Signal()
    """Other work replaced the document, and the undo history is gone."""
    selection_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.selection: Indices = np.empty(0, dtype=np.intp)
        """Selected rows, shared by the table and the plot."""
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_LIMIT)
        self.discard_guards: list[Callable[[], bool]] = []
        """Asked before the work is closed or replaced. Any of them may refuse."""

    @property
    def setup(self) -> Setup:
        return self.document.setup

    def edit(self, label: str, *, merge: str = "", **changes: Any) -> None:
        """Changes fields of the document as one undo step. Successive edits with one `merge` key share it."""
        self.undo_stack.push(_Edit(self, label, replace(self.document, **changes), merge))

    def edit_setup(self, label: str, *, merge: str = "", **changes: Any) -> None:
        self.edit(label, merge=merge, setup=replace(self.setup, **changes))

    def may_discard(self) -> bool:
        return all(guard() for guard in self.discard_guards)

    def load(self, document: Document) -> bool:
        """Replaces the work, unless the user would rather keep it."""
        if not self.may_discard():
            return False
        self.undo_stack.clear()
        self._adopt(document)
        self.loaded.emit()
        return True

    def select(self, rows: Indices) -> None:
        is_real = rows < self.setup.dataset.table.n_rows  # a table also has an empty last line
        self.selection = rows if is_real.all() else rows[is_real]
        self.selection_changed.emit()

    def _adopt(self, document: Document) -> None:
        old, self.document = self.document, document
        if old.setup.dataset.table.n_rows != document.setup.dataset.table.n_rows:
            self.selection = self.selection[:0]
        self.changed.emit(old, document)


class _Edit(QUndoCommand):
    def __init__(self, session: Session, label: str, after: Document, merge: str) -> None:
        super().__init__(label.replace("&", "&&"))
        self._session, self._merge = session, merge
        self._before, self._after = session.document, after

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._session._adopt(self._after)

    def undo(self) -> None:
        self._session._adopt(self._before)
