"""A small table that shows rounded numbers and copies exact ones."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from fitscope.export.sheets import inert
from fitscope.inference.estimates import Estimate
from fitscope_gui.core.theme import theme
from fitscope_gui.widgets.basic import tooltip
from fitscope_gui.widgets.row_table import RowTable

Index = QModelIndex | QPersistentModelIndex
Exact = Sequence[str | float]
ESTIMATE_FIELDS = ("Name", "Value", "Standard error", "Low", "High", "Note")
_ROOT = QModelIndex()


class Row(NamedTuple):
    cells: Sequence[str]
    exact: Exact
    tip: str = ""
    is_flagged: bool = False


def exact_estimate(estimate: Estimate) -> Exact:
    return estimate.name, estimate.value, estimate.error, estimate.low, estimate.high, estimate.note


def copy_rows(rows: Sequence[Exact]) -> None:
    lines = ("\t".join(inert(c) if isinstance(c, str) else repr(c) for c in row) for row in rows)
    QApplication.clipboard().setText("".join(f"{line}\n" for line in lines))


class _Rows(QAbstractTableModel):
    heading: Sequence[str] = ()
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.heading)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.heading[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> object:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.cells[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join(filter(None, [row.cells[index.column()], row.tip])))
        return theme.ink("warn") if role == Qt.ItemDataRole.ForegroundRole and row.is_flagged else None


class ValueTable(RowTable):
    """It is as tall as its rows, up to `most` of them, and hidden while it has none."""

    def __init__(self, name: str, most: int = 10, padding: int = 10) -> None:
        super().__init__(name)
        self.content, self._most, self._padding = _Rows(self), most, padding
        self._exact_heading: Exact = ()
        self.setModel(self.content)
        copy = QAction("Copy in Full Precision", self)
        copy.triggered.connect(self.copy)
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        self.hide()

    def show_rows(self, heading: Sequence[str], rows: Sequence[Row], exact_heading: Exact) -> None:
        self.content.beginResetModel()
        self.content.heading, self.content.rows, self._exact_heading = heading, rows, exact_heading
        self.content.endResetModel()
        for index in range(len(heading)):
            width = max(self.sizeHintForColumn(index), self.horizontalHeader().sectionSizeHint(index))
            self.setColumnWidth(index, width + self._padding * (index < len(heading) - 1))
        self._fit_height()
        self.setVisible(bool(rows))

    def copy(self) -> None:
        """The selected rows, or with none selected the whole table."""
        chosen = sorted(index.row() for index in self.selectionModel().selectedRows())
        rows = [self.content.rows[i] for i in chosen] or self.content.rows
        copy_rows([self._exact_heading, *(row.exact for row in rows)])

    def event(self, event: QEvent) -> bool:
        # Claimed here, or the window's Copy would take the data's cells instead.
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            if event.type() == QEvent.Type.KeyPress:
                self.copy()
            event.accept()
            return True
        return super().event(event)

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar()
        frame = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        rows = min(len(self.content.rows), self._most) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(frame + rows + (bar.sizeHint().height() if bar.maximum() else 0))
