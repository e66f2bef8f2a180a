"""The sortable table of results, with a row for each data set."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QTableView

from fitscope.inference.rounding import significant, with_error
from fitscope.many.results import FAILED, ManyResult
from fitscope.verdicts.verdict import Verdict
from fitscope_gui.core.theme import theme
from fitscope_gui.widgets.basic import tooltip
from fitscope_gui.widgets.row_table import RowTable

Index = QModelIndex | QPersistentModelIndex
NO_RESULTS = ManyResult.of_rows((), (), ())
_ROOT = QModelIndex()
_FIRST_PARAMETER = 2
_ROLES = {Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.ForegroundRole}


def _tone_of(verdict: Verdict | None) -> str:
    return "bad" if verdict is None or verdict is Verdict.DIVERGED else "good" if verdict.is_good else "warn"


class _Rows(QAbstractTableModel):
    results = NO_RESULTS
    order: Sequence[int] = ()
    """The data set in each row."""

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.results.names) + 4

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        if orientation != Qt.Orientation.Horizontal or role != Qt.ItemDataRole.DisplayRole:
            return None
        names = [f"{name} (shared)" if name in self.results.shared else name for name in self.results.names]
        return ["Data set", "Verdict", *names, "RSS", "Points"][section]

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _ROLES:  # most of what Qt asks while it paints
            return None
        results, which = self.results, self.order[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._text(which, index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{results.labels[which]}\n{results.messages[which]}")
        is_verdict = role == Qt.ItemDataRole.ForegroundRole and index.column() == 1
        return theme.ink(_tone_of(results.verdicts[which])) if is_verdict else None

    def _text(self, which: int, column: int) -> str:
        results, place = self.results, column - _FIRST_PARAMETER
        if place < 0:
            return (results.labels[which], str(results.verdicts[which] or FAILED))[column]
        if results.verdicts[which] is None:
            return ""
        if place < len(results.names):
            return with_error(
                float(results.values[which, place]), float(results.standard_errors[which, place])
            )
        return (significant(float(results.rss[which]), 4), f"{results.n_points[which]:,}")[
            place - len(results.names)
        ]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Sets that could not be fitted come last among numbers, either way."""
        results, is_reversed = self.results, order == Qt.SortOrder.DescendingOrder
        numbers = [results.label_numbers, None, *results.values.T, results.rss, results.n_points]
        self.beginResetModel()
        if not 0 <= column < len(numbers):
            self.order = range(len(results))
        elif (keys := numbers[column]) is not None:
            self.order = np.argsort(-keys if is_reversed else keys, kind="stable").tolist()
        else:
            texts = [_natural(self._text(which, column)) for which in range(len(results))]
            self.order = sorted(range(len(results)), key=texts.__getitem__, reverse=is_reversed)
        self.endResetModel()


def _natural(text: str) -> list[Any]:
    """So that "run 2" comes before "run 10"."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,18})", text.casefold()))]


class ResultsTable(RowTable):
    picked = Signal(int)
    """The user has moved to this data set."""

    def __init__(self) -> None:
        super().__init__("Results of each data set")
        self.content, self._marked = _Rows(self), -1
        self.setModel(self.content)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.content.modelReset.connect(self._select_marked)
        self.selectionModel().selectionChanged.connect(self._on_selection)

    def show_results(self, results: ManyResult) -> None:
        header = self.horizontalHeader()
        self.content.beginResetModel()
        self.content.results, self.content.order, self._marked = results, (), -1
        self.content.endResetModel()
        self.content.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        for column in range(self.content.columnCount()):
            self.setColumnWidth(
                column, min(240, max(self.sizeHintForColumn(column) + 12, header.sectionSizeHint(column)))
            )

    def mark(self, which: int | None) -> None:
        """Selects a data set's row without announcing it."""
        self._marked = -1 if which is None else which
        self._select_marked()

    def _select_marked(self) -> None:
        if self._marked < 0:
            self.clearSelection()
        else:
            self.selectRow(self.content.order.index(self._marked))

    def _on_selection(self) -> None:
        for index in self.selectionModel().selectedRows():
            if (which := self.content.order[index.row()]) != self._marked:
                self._marked = which
                self.picked.emit(which)
