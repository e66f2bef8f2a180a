"""Parts that cost nothing until they are wanted."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QToolButton, QWidget

from fitscope_gui.core.theme import icon
from fitscope_gui.widgets.basic import column, row


def scroll_to(whole: QWidget, start: QWidget) -> None:
    """Once it has been laid out, shows as much of `whole` as leaves `start` in sight."""

    def scroll() -> None:
        for area in whole.window().findChildren(QScrollArea):
            if area.isAncestorOf(whole):
                for part in (whole, start):
                    area.ensureWidgetVisible(part, 0, 8)

    QTimer.singleShot(50, whole, scroll)


class Lazy(QWidget):
    """Builds its content when it is first shown, which keeps the launch quick."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._content: QWidget | None = None
        self._box = column()
        self.setLayout(self._box)

    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._build()
            self._box.addWidget(self._content)
            self._content.show()
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        self.content()


class Section(QWidget):
    """A titled part that folds away. `tools` is the row beside the title."""

    def __init__(self, title: str, build: Callable[[], QWidget], *, expanded: bool = False) -> None:
        super().__init__()
        self.body = Lazy(build)
        self.header = QToolButton()
        self.header.setText(title)
        self.header.setCheckable(True)
        self.header.setAccessibleName(title)
        self.header.setProperty("role", "section")
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.tools = row(self.header, spacing=2)
        self.setLayout(column(self.tools, self.body, spacing=4))
        self.header.toggled.connect(self.expand)
        self.header.clicked.connect(lambda is_open: self.reveal() if is_open else None)
        self.expand(expanded)

    def reveal(self) -> None:
        self.expand()
        scroll_to(self, self.header)

    def expand(self, expanded: bool = True) -> None:
        self.header.setChecked(expanded)
        self.header.setIcon(icon("caret-down" if expanded else "caret-right", "muted"))
        self.body.setVisible(expanded)
