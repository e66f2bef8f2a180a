"""The look of a read-only table of results, chosen by whole rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

_ROW_HEIGHT, _CELL_MARGINS = 24, 8
_TEXT = Qt.ItemDataRole.DisplayRole


class RowTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)

    def sizeHintForColumn(self, column: int) -> int:
        """From the text of the first rows. Qt would ask the model seven questions about each cell."""
        model, width = self.model(), self.fontMetrics().horizontalAdvance
        texts = (model.data(model.index(row, column), _TEXT) for row in range(min(model.rowCount(), 30)))
        return max(map(width, texts), default=0) + _CELL_MARGINS
