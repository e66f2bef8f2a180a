"""The commands that change the table. Each is one undo step."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from fitscope.arrays import Indices
from fitscope.data import Dataset, edits
from fitscope.errors import InputError
from fitscope.formula import renamed
from fitscope_gui.data.clipboard import copied_text, local_habits, pasted_rows
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.data.column_dialog import ColumnDialog

Change = Callable[[Dataset], Dataset]

_INSTANT_CELLS = 200_000
"""Edits of a larger table leave the GUI thread."""
_INSTANT_CHARACTERS = 50_000


class Editor(QObject):
    refused = Signal(str)
    typing_started = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._workspace, self._session = workspace, workspace.session
        self._lane, self._copying = workspace.jobs.lane(), workspace.jobs.lane()
        self._queue: deque[tuple[str, Change]] = deque()
        self.ranges: list[tuple[slice, slice]] = []
        """The rows and columns selected in the table. Empty for a selection made on the plot."""
        self.cursor: Callable[[], tuple[int, int] | None] = lambda: None
        """The cell at which to paste, while the table has the focus."""

    @property
    def dataset(self) -> Dataset:
        return self._session.setup.dataset

    def apply(self, label: str, change: Change, *, slow: bool = False) -> None:
        table = self.dataset.table
        if self._lane.is_busy:
            self._queue.append((label, change))
        elif slow or table.n_rows * len(table.fields) > _INSTANT_CELLS:
            self._queue = deque([(label, change)])
            self._start_next()
        else:
            try:
                self._commit(label, change(self.dataset))
            except InputError as error:
                self.refused.emit(str(error))

    def _start_next(self) -> None:
        if not self._queue:
            return
        (label, change), before = self._queue.popleft(), self.dataset

        def done(after: Dataset) -> None:
            if self.dataset is before:  # or else the data was replaced meanwhile, by Undo or Open
                self._commit(label, after)
                self._start_next()

        def failed(error: InputError) -> None:
            self.refused.emit(str(error))
            self._start_next()

        self._lane.start(lambda _progress: change(before), done, failed, label=label)

    def _commit(self, label: str, after: Dataset) -> None:
        if after is not self.dataset:
            changed = edits.changed_symbols(self.dataset.table, after.table)
            changed.pop("x", None)  # in a model, x is the role, whatever the column is called
            formula = renamed(self._session.setup.formula, changed)
            self._session.edit_setup(label, dataset=after, formula=formula)

    def enable_commands(self) -> None:
        dataset, commands = self.dataset, self._workspace.shell.commands
        for names, enabled in (
            (("reload", "import-settings"), dataset.table.source),
            (("cut", "copy", "exclude", "insert-row", "delete-rows"), len(self._session.selection)),
            (("include-all",), dataset.excluded.any()),
            (("add-column",), dataset.table.fields),
        ):
            for name in names:
                commands[name].setEnabled(bool(enabled))

    def start_typing(self) -> None:
        setup = replace(self._session.setup, dataset=edits.blank())
        self._session.edit("New table", setup=setup, fits=(), notes="")
        self.typing_started.emit()

    def set_cell(self, row: int, column: int, text: str) -> None:
        self.apply("Edit a cell", lambda d: edits.set_cells(d, row, column, [[text]], habits=local_habits()))

    def set_role(self, role: str, name: str | None) -> None:
        if getattr(self.dataset, role) != name:
            self.apply(f"Choose {role.replace('_', ' ')}", lambda d: edits.with_role(d, role, name))

    def sort(self, name: str, descending: bool) -> None:
        self._session.select(self._session.selection[:0])
        self.apply("Sort", partial(edits.sort_rows, name=name, descending=descending))

    def toggle(self, rows: Indices) -> None:
        """Excludes the rows, or includes them if they all are excluded."""
        if len(rows):
            exclude = not self.dataset.excluded[rows].all()
            self.apply("Exclude" if exclude else "Include", lambda d: edits.exclude(d, rows, exclude))

    def toggle_selected(self) -> None:
        self.toggle(self._session.selection)

    def include_all(self) -> None:
        self.toggle(np.flatnonzero(self.dataset.excluded))

    def insert_row(self) -> None:
        self.apply("Insert a row", partial(edits.insert_rows, before=int(self._session.selection[0])))

    def delete_rows(self) -> None:
        self.apply("Delete rows", partial(edits.delete_rows, rows=self._session.selection))

    def clear_cells(self) -> None:
        if len(self._session.selection):
            self.apply("Clear cells", self._clearing())

    def _clearing(self) -> Change:
        whole_rows = [(self._session.selection, slice(None))]
        return partial(edits.clear_cells, ranges=self.ranges if self.ranges else whole_rows)

    def ask_for_column(self) -> None:
        ColumnDialog(self._workspace.shell, self).open()

    def copy(self, then: Callable[[], object] | None = None) -> None:
        table = self.dataset.table

        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            if then and self.dataset.table is table:
                then()

        indices = range(len(table.fields))
        columns = sorted({i for _, columns in self.ranges for i in indices[columns]}) or list(indices)
        self._copying.start(
            partial(copied_text, table, self._session.selection, columns), done, label="Copying"
        )

    def cut(self) -> None:
        self.copy(partial(self.apply, "Cut", self._clearing()))

    def paste_cells(self) -> bool:
        """Pastes at the cursor. False if the clipboard should become a new table instead."""
        place, clipboard = self.cursor(), QGuiApplication.clipboard()
        text, habits = clipboard.text(), local_habits()
        if place is None or not text or not self.dataset.table.n_rows or clipboard.mimeData().hasUrls():
            return False
        self.apply(
            "Paste",
            lambda d: edits.set_cells(d, *place, pasted_rows(text, d.table.names), habits),
            slow=len(text) > _INSTANT_CHARACTERS,
        )
        return True
