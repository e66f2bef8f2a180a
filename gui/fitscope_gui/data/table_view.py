"""The editable table: its keys, its menus, and a selection that it shares with the plot."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QMenu, QWidget

from fitscope.data import Kind, edits
from fitscope_gui.data.column_dialog import ColumnDialog
from fitscope_gui.data.editor import Editor
from fitscope_gui.data.grid_view import CARET_WIDTH, GridView
from fitscope_gui.workspace import Workspace

_ROLE_TEXTS = {
    "x": "Use as &x",
    "y": "Use as &y",
    "sigma": "Use as &Sigma of y",
    "x_sigma": "Use as Si&gma of x",
}
_ROW_MENU = (
    "cut",
    "copy",
    "paste",
    "",
    "exclude",
    "include-all",
    "",
    "insert-row",
    "delete-rows",
    "add-column",
)
_Hint = QAbstractItemDelegate.EndEditHint


class TableView(GridView):
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__("Data table", editable=True)
        self._session, self._commands, self._editor = workspace.session, workspace.shell.commands, editor
        self._is_syncing = False
        editor.cursor = self._paste_place
        self.cells.edited.connect(editor.set_cell)
        self.selectionModel().selectionChanged.connect(self._publish_selection)
        self.cells.modelReset.connect(self._publish_selection_lost)
        self._session.selection_changed.connect(self.follow_selection)
        self.horizontalHeader().viewport().installEventFilter(self)
        self.horizontalHeader().sectionDoubleClicked.connect(self._rename)
        self.verticalHeader().sectionDoubleClicked.connect(self._toggle_row)

    def start_typing(self) -> None:
        self.setFocus()
        self.setCurrentIndex(self.cells.index(0, 0))

    def follow_selection(self) -> None:
        """Shows rows that were selected elsewhere."""
        if self._is_syncing:
            return
        rows, self._is_syncing = self._session.selection, True
        self._editor.ranges = []
        self.clearSelection()
        self._is_syncing = False
        self.cells.mark(rows)
        if len(rows):
            self.reveal(int(rows[0]))
        self.repaint_all()

    def reveal(self, row: int) -> None:
        self.scrollTo(self.cells.index(row, max(0, self.columnAt(0))), self.ScrollHint.PositionAtCenter)

    def _publish_selection(self) -> None:
        if self._is_syncing:
            return
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        self._editor.ranges = [
            (slice(r.top(), r.bottom() + 1), slice(r.left(), r.right() + 1)) for r in ranges
        ]
        chosen = np.zeros(self.cells.dataset.table.n_rows, dtype=bool)
        for rows, _ in self._editor.ranges:
            chosen[rows] = True
        self.cells.mark(self._session.selection[:0])
        self._is_syncing = True
        self._session.select(np.flatnonzero(chosen))
        self._is_syncing = False
        self.viewport().update()

    def _publish_selection_lost(self) -> None:
        if self._editor.ranges:
            self._publish_selection()

    def _paste_place(self) -> tuple[int, int] | None:
        if self.window().focusWidget() is not self:
            return None
        ranges, current = self._editor.ranges, self.currentIndex()
        if ranges:
            return min(rows.start for rows, _ in ranges), min(columns.start for _, columns in ranges)
        return (current.row(), current.column()) if current.isValid() else None

    def event(self, event: QEvent) -> bool:
        # Qt's views claim Ctrl+C for themselves, to copy a single cell.
        return event.type() != QEvent.Type.ShortcutOverride and super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        may_edit = self.state() != self.State.EditingState and self.currentIndex().isValid()
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._editor.clear_cells()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and may_edit:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Return moves down, and Tab across, as in a spreadsheet."""
        super().closeEditor(editor, _Hint.NoHint if hint != _Hint.RevertModelCache else hint)
        moves = {
            _Hint.SubmitModelCache: self.CursorAction.MoveDown,
            _Hint.EditNextItem: self.CursorAction.MoveNext,
            _Hint.EditPreviousItem: self.CursorAction.MovePrevious,
        }
        if hint in moves:
            self.setCurrentIndex(self.moveCursor(moves[hint], Qt.KeyboardModifier.NoModifier))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self._menu()
        for name in _ROW_MENU:
            menu.addAction(self._commands[name]) if name else menu.addSeparator()
        if event.reason() == QContextMenuEvent.Reason.Keyboard and self.currentIndex().isValid():
            menu.addMenu(self.column_menu(self.currentIndex().column()))
        menu.popup(event.globalPos())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A column's menu drops from the caret in its header, or on a right click there."""
        header = self.horizontalHeader()
        if watched is not header.viewport() or not isinstance(event, QMouseEvent | QContextMenuEvent):
            return super().eventFilter(watched, event)
        is_right_click = isinstance(event, QContextMenuEvent)
        x = event.x() if isinstance(event, QContextMenuEvent) else round(event.position().x())
        section = header.logicalIndexAt(x)
        left = header.sectionViewportPosition(section)
        on_caret = 4 < left + header.sectionSize(section) - x <= CARET_WIDTH + 2
        if section < 0 or not (is_right_click or (on_caret and event.type() == QEvent.Type.MouseButtonPress)):
            return is_right_click
        self.column_menu(section).popup(header.mapToGlobal(QPoint(max(left, 0), header.height())))
        return True

    def column_menu(self, section: int) -> QMenu:
        editor, dataset, menu = self._editor, self.cells.dataset, self._menu()
        name = dataset.table.fields[section].name
        menu.setTitle("Co&lumn")
        for role, text in _ROLE_TEXTS.items():
            has_role = getattr(dataset, role) == name
            action = menu.addAction(text, partial(editor.set_role, role, None if has_role else name))
            action.setCheckable(True)
            action.setChecked(has_role)
            action.setEnabled(dataset.table.fields[section].kind is not Kind.TEXT)
        delete = partial(edits.delete_column, name=name)
        groups: tuple[dict[str, Callable[[], None]], ...] = (
            {
                "Sort &Ascending": partial(editor.sort, name, False),
                "Sort &Descending": partial(editor.sort, name, True),
            },
            {
                "&Rename…": partial(self._rename, section),
                "Add a &Column…": editor.ask_for_column,
                "De&lete the Column": partial(editor.apply, "Delete a column", delete),
            },
        )
        for group in groups:
            menu.addSeparator()
            for text, act in group.items():
                menu.addAction(text, act)
        return menu

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _rename(self, section: int) -> None:
        ColumnDialog(self, self._editor, renaming=self.cells.dataset.table.fields[section].name).open()

    def _toggle_row(self, row: int) -> None:
        if row < self.cells.dataset.table.n_rows:
            self._editor.toggle(np.array([row]))
