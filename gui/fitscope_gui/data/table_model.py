"""A data set as a Qt model. Cells are formatted only when they are painted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from fitscope.arrays import Indices
from fitscope.data import Column, Dataset, Kind
from fitscope_gui.widgets.basic import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


def heading(column: Column) -> str:
    return column.title if column.kind is Kind.NUMBER else column.name


def shown(column: Column, row: int) -> str:
    """Long numbers are rounded for display only."""
    text = column.text(row)
    if column.kind is Kind.NUMBER and len(text) > 10 and not text.lstrip("-").isdigit():
        value = column.values[row]
        return f"{value:.2f}" if 1e5 <= abs(value) < 1e13 else f"{value:.{7 if abs(value) >= 0.1 else 5}g}"
    return text


class TableModel(QAbstractTableModel):
    """An editable one has a blank row below the data, to type into."""

    edited = Signal(int, int, str)

    def __init__(self, parent: QObject, *, editable: bool) -> None:
        super().__init__(parent)
        self.dataset, self._editable = Dataset.empty(), editable
        self._marked: Indices = np.empty(0, dtype=np.intp)
        self._rows = self._columns = 0

    def show(self, dataset: Dataset) -> None:
        """Grows or shrinks in place, so that the view keeps its cursor and scroll position."""
        table = dataset.table
        rows, columns = table.n_rows + (self._editable and bool(table.fields)), len(table.fields)
        if columns != self._columns or abs(rows - self._rows) > 10_000:
            self.beginResetModel()
            self.dataset, self._rows, self._columns = dataset, rows, columns
            self.endResetModel()
        elif rows > self._rows:
            self.beginInsertRows(_ROOT, self._rows, rows - 1)
            self.dataset, self._rows = dataset, rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(_ROOT, rows, self._rows - 1)
            self.dataset, self._rows = dataset, rows
            self.endRemoveRows()
        self.dataset = dataset

    def mark(self, rows: Indices) -> None:
        """Paints these sorted rows as selected. Qt's own selection cannot hold a million ranges."""
        self._marked = rows

    def is_excluded(self, row: int) -> bool:
        return row < len(self.dataset.excluded) and bool(self.dataset.excluded[row])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self._editable else _READ_ONLY

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = _ANSWERS.get(role)
        if answer is None or index.row() >= self.dataset.table.n_rows:
            return None
        return answer(self.dataset.table.fields[index.column()], index.row())

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if value != (self.data(index, _Role.EditRole) or ""):
            self.edited.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1) if role == _Role.DisplayRole else None
        column = self.dataset.table.fields[section]
        if role == _Role.ToolTipRole:
            notes = (column.title, column.scale_note, column.formula and f"= {column.formula}")
            return tooltip("\n".join(filter(None, notes)))
        return column.name if role == _Role.DisplayRole else None

    def is_marked(self, row: int) -> bool:
        place = self._marked.searchsorted(row)
        return bool(place < len(self._marked) and self._marked[place] == row)


_ANSWERS: dict[int, Callable[[Column, int], str]] = {
    _Role.DisplayRole: shown,
    _Role.EditRole: Column.text,
    _Role.ToolTipRole: lambda column, row: tooltip(column.text(row)),
}
