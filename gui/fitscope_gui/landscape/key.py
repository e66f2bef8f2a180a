"""The key to the landscape's colours."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from fitscope.landscape import Chart
from fitscope_gui.core.theme import theme
from fitscope_gui.landscape.layers import paint_ramp
from fitscope_gui.widgets.basic import tooltip

_BAR = 5


class ColourKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ends: list[str] = []
        self.setFixedHeight(self.fontMetrics().height() + _BAR)
        self.setAccessibleName("Colours of the loss")
        self.setToolTip(tooltip("The loss, from lowest to highest.\n★ best fit   ◇ local minimum   ○ start"))

    def show_chart(self, chart: Chart | None) -> None:
        is_map = chart is not None and len(chart.frame.names) == 2 and len(chart.legend)
        self._ends = [f"{loss:.3g}" for loss in chart.legend[[0, -1]]] if chart and is_map else []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._ends:
            return
        with QPainter(self) as painter:
            paint_ramp(painter, QRectF(0, 0, self.width(), _BAR), theme.colours)
            font = painter.font()
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(theme.colours.muted))
            for text, side in zip(
                self._ends, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True
            ):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)
