"""The plot that all others are built on: themed, with ranges set by hand."""

from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QSizePolicy

# isort: split
import pyqtgraph as pg

from fitscope.drawing import Span, Viewport, from_axis
from fitscope_gui.core.theme import theme
from fitscope_gui.plots.axis import Axis


class _Box(pg.ViewBox):
    clicked = Signal(object)
    dragged = Signal(object, object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.drags_a_box = False
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(event)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not self.drags_a_box or axis is not None or event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self.dragged.emit(event.buttonDownPos(), event.pos())


class Plot(pg.GraphicsView):
    """Auto-range makes painting six times dearer, so the owner calls `set_view` instead.

    It is a view box between two axes. A PlotWidget would also build a form and menus that are never shown.
    """

    view_changed = Signal(object)
    clicked = Signal(float, float)
    """A place, in data values."""
    dragged = Signal(float, float, float, float)
    """Left, right, bottom and top of a box in data values, where `box.drags_a_box` is set."""
    double_clicked = Signal()

    def __init__(self, x_title: str = "", y_title: str = "") -> None:
        super().__init__()
        self.box, self.x_axis, self.y_axis = _Box(), Axis("bottom"), Axis("left")
        self.view = Viewport((0.0, 1.0), (0.0, 1.0), 1.0, 1.0)
        self.setAccessibleName(f"Plot of {y_title or 'the data'}")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._lay_out()
        box = self.box
        box.disableAutoRange()
        for axis, title in ((self.x_axis, x_title), (self.y_axis, y_title)):
            axis.setGrid(255)
            axis.linkToView(box)
            axis.set_title(title)
            axis.setZValue(-1000)
        self.y_axis.setWidth(62)
        box.sigRangeChanged.connect(self._publish)
        box.sigResized.connect(self._publish)
        box.clicked.connect(self._on_click)
        box.dragged.connect(self._on_drag)
        self._take_colours()
        theme.changed.connect(self._follow_theme)

    def _lay_out(self) -> None:
        grid = self.centralLayout
        grid.setContentsMargins(0, 6, 10, 2)
        grid.setSpacing(0)
        for item, place in ((self.y_axis, (0, 0)), (self.box, (0, 1)), (self.x_axis, (1, 1))):
            grid.addItem(item, *place)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # a plain colour is quicker to fill than to copy
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def sizeHint(self) -> QSize:
        return QSize(600, 480)

    def set_view(self, x: Span, y: Span) -> None:
        """Shows these spans of axis positions: see `fitscope.drawing.extent`."""
        if (x, y) != (self.view.x, self.view.y):
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def set_log(self, log_x: bool, log_y: bool) -> None:
        if (log_x, log_y) != (self.view.log_x, self.view.log_y):
            self.x_axis.setLogMode(log_x)
            self.y_axis.setLogMode(log_y)
            self._publish()

    def y_axis_width(self) -> float:
        """The width that the y axis needs for its present numbers."""
        axis, metrics = self.y_axis, QFontMetricsF(self.y_axis.style["tickFont"])
        ((gap, ticks),) = axis.tickValues(*self.view.y, self.view.height)
        widest = max(map(metrics.horizontalAdvance, axis.tickStrings(ticks, 1.0, gap)), default=0.0)
        return float(max(62.0, widest + 32))

    def redraw(self) -> None:
        """Called when the colours change."""

    def _follow_theme(self) -> None:
        self._take_colours()
        self.redraw()

    def _take_colours(self) -> None:
        self.colours = colours = theme.colours
        self.setBackground(colours.card)
        for axis in (self.x_axis, self.y_axis):
            axis.set_colours(colours.muted, colours.grid)

    def _publish(self) -> None:
        (left, right), (bottom, top) = self.box.viewRange()
        size = max(self.box.width(), 1.0), max(self.box.height(), 1.0)
        view = Viewport((left, right), (bottom, top), *size, self.x_axis.logMode, self.y_axis.logMode)
        if view != self.view and left < right and bottom < top:
            self.view = view
            self.view_changed.emit(view)

    def _data_at(self, pixel: QPointF) -> tuple[float, float]:
        view = self.view
        x = view.x[0] + pixel.x() / view.width * (view.x[1] - view.x[0])
        y = view.y[1] - pixel.y() / view.height * (view.y[1] - view.y[0])
        return float(from_axis(x, view.log_x)), float(from_axis(y, view.log_y))

    def _on_click(self, event: Any) -> None:
        if event.double():
            self.double_clicked.emit()
        else:
            self.clicked.emit(*self._data_at(event.pos()))

    def _on_drag(self, start: QPointF, end: QPointF) -> None:
        xs, ys = zip(self._data_at(start), self._data_at(end), strict=True)
        self.dragged.emit(*sorted(xs), *sorted(ys))
