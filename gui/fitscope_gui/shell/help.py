"""The Help menu. It shows the manual, which is installed with the program, so it works offline."""

from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeySequence,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import fitscope_resources
from fitscope.version import VERSION
from fitscope_gui.core.theme import theme
from fitscope_gui.widgets.basic import column, panel, row, size_window
from fitscope_gui.workspace import Workspace

PAGES = (
    *("guide", "data", "formulas", "models", "search", "optimizers", "verdicts", "statistics"),
    *("many", "projects", "exports", "command", "api"),
)
_PICTURE_WIDTH = 680


def manual_folder() -> Path:
    """In a wheel the manual lies among the resources, and in a checkout at the top."""
    resources = Path(fitscope_resources.__file__).parent
    return resources / "docs" if (resources / "docs").is_dir() else resources.parents[1] / "docs"


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(manual_folder() / "images" / QUrl(name).fileName()))
        ratio = self.devicePixelRatioF()
        picture = picture.scaledToWidth(
            int(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        return picture

    def polish(self) -> None:
        """Qt's Markdown comes with no spacing and heavy tables."""
        document, block = self.document(), self.document().begin()
        document.setDocumentMargin(18)
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = QTextBlockFormat()
                spacing.setTopMargin(16 if block.position() else 0)
                spacing.setBottomMargin(6)
                QTextCursor(block).mergeBlockFormat(spacing)
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setBorderBrush(QColor(theme.colours.border))
                style.setBorderCollapse(True)
                style.setCellPadding(5)
                table.setFormat(style)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fitscope Help")
        self.contents, self.page = QListWidget(), _Page(openExternalLinks=True)
        self.contents.setSpacing(2)
        self.contents.setAccessibleName("Contents")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.setAccessibleName("Help page")
        for name in PAGES:
            with (manual_folder() / f"{name}.md").open(encoding="utf-8") as page:
                self.contents.addItem(page.readline().strip("# \n"))
        cards = [panel(column(part, margin=6), "card") for part in (self.contents, self.page)]
        cards[0].setFixedWidth(200)
        self.setLayout(row(*cards, spacing=8, margin=8))
        size_window(self, 980, 640)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.sourceChanged.connect(self._on_source)

    def _turn_to(self, index: int) -> None:
        if self.page.source().fileName() != f"{PAGES[index]}.md":
            self.page.setSource(QUrl.fromLocalFile(manual_folder() / f"{PAGES[index]}.md"))

    def _on_source(self, source: QUrl) -> None:
        self.page.polish()
        if (name := source.fileName().removesuffix(".md")) in PAGES:
            self.contents.setCurrentRow(PAGES.index(name))


def install(workspace: Workspace) -> None:
    shell = workspace.shell
    manual = cache(lambda: Manual(shell))

    def show(page: str) -> None:
        manual().contents.setCurrentRow(PAGES.index(page))
        manual().show()
        manual().raise_()

    def about() -> None:
        shell.notify(f"Fitscope {VERSION}. Built on Qt, pyqtgraph, NumPy and SciPy.")

    keys = QKeySequence.StandardKey.HelpContents
    shell.add_command("help", "Help", 0, "&Guide", partial(show, "guide"), shortcut=keys, glyph="question")
    shell.add_command("help-formulas", "Help", 1, "Writing &Formulas", partial(show, "formulas"))
    shell.add_command("help-verdicts", "Help", 2, "What the &Verdicts Mean", partial(show, "verdicts"))
    shell.add_command("about", "Help", 900, "&About Fitscope", about)
