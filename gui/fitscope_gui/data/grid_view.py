"""A table view that stays quick with millions of rows."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from fitscope.data import Dataset, Kind
from fitscope.data.dataset import ROLES
from fitscope_gui.core.theme import icon, theme
from fitscope_gui.data.table_model import Index, TableModel, heading, shown

ROLE_SIGNS = dict(zip(ROLES, ("x", "y", "σ", "σx"), strict=True))
CARET_WIDTH = 16
_MOST_MEASURED = 200
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_LEFT, _RIGHT = _ONE_LINE | Qt.AlignmentFlag.AlignLeft, _ONE_LINE | Qt.AlignmentFlag.AlignRight


class _ColumnHeader(QHeaderView):
    """Paints itself: Qt would ask every cell of a selected column whether it is selected."""

    def __init__(self, cells: TableModel, *, has_menus: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells, self._caret = cells, icon("caret-down", "muted") if has_menus else None
        self.setSectionsClickable(True)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(80, self.fontMetrics().height() + 12)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        dataset = self._cells.dataset
        column = dataset.table.fields[section]
        painter.fillRect(rect, theme.ink("card"))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme.ink("border"))
        room = rect.adjusted(4, 0, -CARET_WIDTH if self._caret else -4, 0)
        if self._caret:
            self._caret.paint(painter, QRect(room.right() + 3, rect.center().y() - 4, 10, 10))
        sign = next((sign for role, sign in ROLE_SIGNS.items() if getattr(dataset, role) == column.name), "")
        metrics = self.fontMetrics()
        badge = QRect(0, rect.center().y() - 8, metrics.horizontalAdvance(sign) + 10 if sign else 0, 17)
        name = metrics.elidedText(
            heading(column), Qt.TextElideMode.ElideRight, room.width() - badge.width() - 3
        )
        painter.setPen(theme.ink("text" if sign else "muted"))
        painter.drawText(room, _RIGHT, name)
        if sign:
            badge.moveRight(room.right() - metrics.horizontalAdvance(name) - 4)
            _paint_badge(painter, badge, sign)


def _paint_badge(painter: QPainter, badge: QRect, sign: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.ink("accent_soft"))
    painter.drawRoundedRect(badge, 5, 5)
    painter.setPen(theme.ink("accent"))
    painter.drawText(badge.translated(0, -1), Qt.AlignmentFlag.AlignCenter, sign)


class _RowHeader(QHeaderView):
    def __init__(self, cells: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._cells = cells
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 7)

    def sizeHint(self) -> QSize:
        digits = max(2, len(str(self._cells.rowCount())))
        return QSize(self.fontMetrics().horizontalAdvance("0" * digits) + 8, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, theme.ink("card"))
        painter.setPen(theme.ink("faint" if self._cells.is_excluded(section) else "muted"))
        text = str(section + 1) if section < self._cells.dataset.table.n_rows else "+"
        painter.drawText(rect.adjusted(0, 0, -5, 0), _RIGHT, text)


class _Cells(QStyledItemDelegate):
    """Paints a cell in one call. Qt would ask the model seven questions, and then the style sheet."""

    def __init__(self, cells: TableModel) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cells, row, area = self._cells, index.row(), option.rect
        if QStyle.StateFlag.State_Selected in option.state or cells.is_marked(row):
            painter.fillRect(area, theme.ink("accent_soft"))
        if row >= cells.dataset.table.n_rows:
            return
        column, is_out = cells.dataset.table.fields[index.column()], cells.is_excluded(row)
        area, font = area.adjusted(3, 0, -3, 0), option.font
        text = option.fontMetrics.elidedText(shown(column, row), Qt.TextElideMode.ElideRight, area.width())
        font.setStrikeOut(is_out)
        painter.setFont(font)
        painter.setPen(theme.colours.faint if is_out else theme.colours.text)
        painter.drawText(area, _LEFT if column.kind is Kind.TEXT else _RIGHT, text)


class GridView(QTableView):
    def __init__(self, name: str, *, editable: bool) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.cells = TableModel(self, editable=editable)
        self.setHorizontalHeader(_ColumnHeader(self.cells, has_menus=editable))
        self.setVerticalHeader(_RowHeader(self.cells))
        self.setModel(self.cells)
        self.setItemDelegate(_Cells(self.cells))
        self.setCornerWidget(QFrame())
        self._fitted_width = 0
        self._widest_heading = 100 if editable else 200  # the panel is narrow
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def show_dataset(self, dataset: Dataset) -> None:
        old = self.cells.dataset.table
        self.cells.show(dataset)
        layouts = ([(c.name, c.kind) for c in table.fields] for table in (old, dataset.table))
        if next(layouts) != next(layouts) or old.source != dataset.table.source:
            self.fit_columns()
        self.updateGeometries()
        self.repaint_all()

    def repaint_all(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_width:
            self.fit_columns()

    def fit_columns(self) -> None:
        """Cells get the room that they need. Headings give way if all the columns then fit."""
        table, width = self.cells.dataset.table, self.fontMetrics().horizontalAdvance
        columns, self._fitted_width = table.fields[:_MOST_MEASURED], self.width()
        rows = {*range(min(table.n_rows, 12 if len(columns) < 30 else 1)), *range(table.n_rows)[-1:]}
        needs = [max([72, *(width(shown(c, row)[:30]) + 14 for row in rows)]) for c in columns]
        wishes = [max(0, min(width(heading(c)) + 44, 200) - n) for c, n in zip(columns, needs, strict=True)]
        borders = self.verticalHeader().sizeHint().width() + self.verticalScrollBar().sizeHint().width()
        spare = self.width() - borders - sum(needs)
        for index, (need, wish) in enumerate(zip(needs, wishes, strict=True)):
            granted = wish * spare // max(sum(wishes), 1) if spare >= 0 else self._widest_heading - need
            self.setColumnWidth(index, need + max(0, min(wish, granted)))
