"""Below the table: how many rows a fit uses, why others are left out, and what the reader assumed."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from fitscope.arrays import Indices
from fitscope.data import Dataset
from fitscope.errors import InputError
from fitscope.words import counted
from fitscope_gui.data.editor import Editor
from fitscope_gui.data.table_view import TableView
from fitscope_gui.widgets.basic import button, clear, column, label, row
from fitscope_gui.workspace import Workspace

_NOTES_HEIGHT = 96


class Status(QWidget):
    def __init__(self, workspace: Workspace, editor: Editor, table: TableView) -> None:
        super().__init__()
        self._session, self._table = workspace.session, table
        self._shown: tuple[Dataset | None, tuple[str, ...]] = (None, ())
        self._visit = 0
        self.refusal = label(role="bad", wrap=True)
        self.counts = label(role="muted", wrap=True)
        self.exclude = button(
            "Exclude", editor.toggle_selected, role="quiet", tip="The selected rows  (Ctrl+E)"
        )
        self.left_out = column(spacing=0)
        self.notes = label(role="muted", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._notes_area = QScrollArea(widgetResizable=True)
        self._notes_area.setAccessibleName("Notes on reading the file")
        self._notes_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._notes_area.setWidget(self.notes)
        self.counts.setMinimumHeight(self.exclude.sizeHint().height())
        totals = row(self.exclude)
        totals.insertWidget(0, self.counts, 1)
        self.setLayout(column(self.refusal, totals, self.left_out, self._notes_area, spacing=2))
        self.refusal.hide()
        editor.refused.connect(self._show_refusal)
        self._session.changed.connect(self._refresh)
        self._session.selection_changed.connect(self._show_selection)
        self._refresh()

    def _show_refusal(self, message: str) -> None:
        self.refusal.setText(message)
        self.refusal.show()

    def _refresh(self) -> None:
        setup = self._session.setup
        try:
            variables = setup.model().variables
        except InputError:
            variables = ("x",)
        dataset = setup.dataset
        if dataset is self._shown[0] and variables == self._shown[1]:
            return
        self._shown = dataset, variables
        self.refusal.hide()
        excluded = np.count_nonzero(dataset.excluded)
        self.counts.setText(
            counted(dataset.table.n_rows, "row") + (f", {excluded:,} excluded" if excluded else "")
        )
        clear(self.left_out)
        for sentence, rows in dataset.left_out(variables):
            link = button(
                sentence, partial(self._show_rows, rows), role="note", tip=f"{sentence}. Click to see."
            )
            link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.left_out.addWidget(link)
        x = dataset.column_of("x")
        self._show_notes([x.scale_note if x else "", *dataset.table.notes])
        self._show_selection()

    def _show_notes(self, notes: list[str]) -> None:
        self.notes.setText("\n".join(filter(None, notes)))
        self._notes_area.setVisible(any(notes))
        self._notes_area.setFixedHeight(min(_NOTES_HEIGHT, max(0, self.notes.heightForWidth(200))))

    def _show_rows(self, rows: Indices) -> None:
        """Selects them. Each further click scrolls to the next."""
        self._visit = self._visit + 1 if self._session.selection is rows else 0
        self._session.select(rows)
        self._table.reveal(int(rows[self._visit % len(rows)]))

    def _show_selection(self) -> None:
        rows, excluded = self._session.selection, self._session.setup.dataset.excluded
        self.exclude.setVisible(bool(len(rows)))
        self.exclude.setText("Include" if excluded.any() and excluded[rows].all() else "Exclude")
