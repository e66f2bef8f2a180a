"""The first screen, the examples, and the notes that come with a lesson."""

from functools import partial

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from fitscope.arrays import thinned
from fitscope.drawing import Viewport, extent, to_axis
from fitscope.examples import EXAMPLES, Example
from fitscope.project.document import Document
from fitscope_gui.core.theme import faded, icon, theme
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import action_button, button, column, label, panel, row, tooltip
from fitscope_gui.widgets.folding import scroll_to
from fitscope_gui.workspace import Workspace

_COLUMNS = 5


class _Tile(QPushButton):
    """An example, shown by its data."""

    def __init__(self, example: Example) -> None:
        super().__init__()
        self.setAccessibleName(example.title)
        self.setToolTip(tooltip(example.summary))
        self._example = example
        self.setProperty("role", "tile")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(176, 132)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        document = self._example.document()
        dataset, log_x = document.setup.dataset, document.view.log_x
        assert dataset.y_values is not None
        rows = thinned(dataset.table.n_rows, 160)
        x, y = dataset.x_values[rows], dataset.y_values[rows]
        view = Viewport(extent([x], log_x), extent([y]), self.width() - 24, 66)
        colour = theme.colours.of_series(1 if self._example.is_lesson else 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(12, 12)
            size = 5 if len(rows) < 60 else 3
            painter.setPen(QPen(faded(colour, 0.85), size, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(QPolygonF(list(map(QPointF, *view.pixels(to_axis(x, log_x), y)))))
            painter.setPen(QColor(theme.colours.text))
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(QRectF(0, 74, view.width, 38), int(flags), self._example.title)


class _Welcome(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._session, self._shell, self._plot = workspace.session, workspace.shell, workspace.stage.plot
        self._page = self._build_page()
        self._shell.pages.addWidget(self._page)
        self._turn_to(self._page)
        self._notes = label(wrap=True)
        card = panel(column(self._notes, margin=10), "card-accent")
        self._notes_section = self._shell.add_section("What to watch", 0, lambda: card, expanded=True)
        self._notes_section.hide()
        self._session.changed.connect(self._on_document)
        self._session.loaded.connect(self._scroll_to_top)
        menu = QMenu("E&xamples", self._shell, toolTipsVisible=True, icon=icon("graduation-cap"))
        for is_lesson in (False, True):
            for example in (e for e in EXAMPLES if e.is_lesson == is_lesson):
                menu.addAction(example.title, partial(self._open, example)).setToolTip(example.summary)
            menu.addSeparator()
        self._shell.add_to_menu("File", 50, menu)
        insert(self._shell.toolbar, 20, action_button(menu, text=True))

    def _build_page(self) -> QWidget:
        starts = (
            button("Open a file", partial(self._command, "open"), role="primary", glyph="folder-open"),
            button("Paste cells", partial(self._command, "paste"), glyph="clipboard-text"),
            button("Type data", partial(self._command, "new-table"), glyph="keyboard"),
        )
        tiles = QGridLayout()
        tiles.setSpacing(12)
        for place, example in enumerate(sorted(EXAMPLES, key=lambda e: e.is_lesson)):
            tile = _Tile(example)
            tile.clicked.connect(partial(self._open, example))
            tiles.addWidget(tile, *divmod(place, _COLUMNS))
        page = column(
            None,
            label("Fit a curve, and watch it happen.", "title"),
            label("Open or drop a CSV file or a workbook. No starting values are needed.", "muted"),
            row(*starts, None, spacing=8),
            label("Or try an example or a lesson", "muted"),
            tiles,
            None,
            spacing=12,
        )
        page.insertSpacing(3, 6)
        page.insertSpacing(5, 22)
        whole = panel(row(None, page, None))
        whole.setFocusProxy(starts[0])
        return whole

    def _command(self, name: str) -> None:
        self._shell.commands[name].trigger()

    def _open(self, example: Example, _checked: bool = False) -> None:
        self._session.load(example.document())

    def _scroll_to_top(self) -> None:
        first = self._notes_section if self._session.document.notes else self._shell.sections["Model"]
        scroll_to(first, first.header)

    def _turn_to(self, page: QWidget) -> None:
        """Commands that act on the workbench are disabled while it is out of sight."""
        menus, is_work = self._shell.menus, page is not self._page
        self._shell.pages.setCurrentWidget(page)
        (self._plot if is_work else page).setFocus()
        for action in (
            *(menus[name].menuAction() for name in ("Data", "Model", "Run")),
            *(action for action in menus["View"].actions() if action.text() != "&Theme"),
        ):
            action.setEnabled(is_work)

    def _on_document(self, old: Document, new: Document) -> None:
        has_work = bool(new.setup.dataset.table.fields or new.setup.formula)
        page = self._shell.workbench if has_work else self._page
        if page is not self._shell.pages.currentWidget():
            self._turn_to(page)
        self._notes.setText(new.notes)
        self._notes_section.setVisible(bool(new.notes))


def install(workspace: Workspace) -> None:
    _Welcome(workspace)
