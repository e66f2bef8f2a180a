"""What plots are drawn from: lines and points.

Layers take data values and work out their own pixels. That keeps them exact at any magnitude, puts them on
logarithmic axes, and lets one paint call draw many lines.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsObject

# isort: split
from pyqtgraph.Qt.internals import PrimitiveArray

from fitscope.arrays import Array
from fitscope.drawing import Cloud, Viewport, to_axis
from fitscope_gui.core.jobs import Lane
from fitscope_gui.plots.painting import paint_band, paint_density, paint_dot, paint_path
lazy from fitscope_gui.plots.plot import Plot

NOTHING: Array = np.empty(0)
_BINNED_AT_ONCE = 20_000


class Layer(QGraphicsObject):
    """Covers a plot's view. The higher its `depth`, the nearer it lies to the eye."""

    def __init__(self, plot: Plot, depth: float = 0) -> None:
        super().__init__(plot.box)
        self.setZValue(depth)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.view = plot.view
        self._bounds = QRectF(0, 0, self.view.width, self.view.height)
        plot.view_changed.connect(self._set_view)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def _set_view(self, view: Viewport) -> None:
        self.prepareGeometryChange()
        self.view, self._bounds = view, QRectF(0, 0, view.width, view.height)
        self.view_moved()
        self.update()

    def view_moved(self) -> None:
        pass

    def show_if(self, has_content: object) -> None:
        """Repaints. An empty layer is hidden, so that it costs no call into Python on each frame."""
        self.setVisible(bool(has_content))
        self.update()

    def positions(self, x: Array, y: Array) -> tuple[Array, Array]:
        return to_axis(x, self.view.log_x), to_axis(y, self.view.log_y)


class Line(NamedTuple):
    """A line through data values. NaN breaks it."""

    x: Array
    y: Array
    colour: QColor | str
    width: float = 2.0
    dashed: bool = False


class Lines(Layer):
    """Any number of lines."""

    def __init__(self, plot: Plot, depth: float = 0) -> None:
        super().__init__(plot, depth)
        self.lines: list[Line] = []
        self._pieces: list[Array] | None = None
        self._buffer = PrimitiveArray(QLineF, 4)
        self.hide()

    def show_lines(self, lines: Iterable[Line]) -> None:
        self.lines, self._pieces = list(lines), None
        self.show_if(self.lines)

    def view_moved(self) -> None:
        self._pieces = None

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._pieces is None:
            self._pieces = [self.view.segments(*self.positions(line.x, line.y)) for line in self.lines]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line, pieces in zip(self.lines, self._pieces, strict=True):
            if not len(pieces):
                continue
            pen = QPen(QColor(line.colour), line.width)
            if line.dashed:
                pen.setDashPattern([3, 3])
            painter.setPen(pen)
            if line.dashed and len(pieces) < 700:
                paint_path(painter, self.view, pieces)
            else:
                # Separate pieces: Qt takes seconds to antialias one wide path that zigzags.
                self._buffer.resize(len(pieces))
                self._buffer.ndarray()[:] = pieces
                painter.drawLines(*self._buffer.drawargs())


class Band(Layer):
    """The shaded area between two curves."""

    def __init__(self, plot: Plot, depth: float = 0) -> None:
        super().__init__(plot, depth)
        self.show_band()

    def show_band(
        self, x: Array = NOTHING, low: Array = NOTHING, high: Array = NOTHING, colour: QColor | str = ""
    ) -> None:
        self.x_values, self.low, self.high, self._colour = x, low, high, colour
        self.show_if(len(x))

    def paint(self, painter: QPainter, *_: object) -> None:
        paint_band(painter, self.view, self.x_values, self.low, self.high, QColor(self._colour))


class Points(Layer):
    """Dots, or a density image where too many are in view. With a `lane`, millions never stall the window."""

    def __init__(self, plot: Plot, depth: float = 0, *, lane: Lane | None = None) -> None:
        super().__init__(plot, depth)
        self.x_values = self.y_values = NOTHING
        self._lane = lane
        self._style = (QColor(), 6.0, False)
        self._cloud, self._cloud_view = Cloud(NOTHING, NOTHING), self.view
        self._stamp: QPixmap | None = None
        self._buffer = PrimitiveArray(QPainter.PixmapFragment, 10)
        self.hide()

    def show_points(
        self,
        x: Array = NOTHING,
        y: Array = NOTHING,
        colour: QColor | str = "",
        size: float = 6.0,
        *,
        hollow: bool = False,
    ) -> None:
        if not len(x) and not len(self.x_values):
            return
        self.x_values, self.y_values = x, y
        if (style := (QColor(colour), size, hollow)) != self._style:
            self._style, self._stamp = style, None
        if self._lane:
            self._lane.cancel()
        self.view_moved()

    def view_moved(self) -> None:
        view, x, y = self.view, self.x_values, self.y_values
        if self._lane and len(x) > _BINNED_AT_ONCE:
            self._lane.start(
                lambda progress: view.cloud(x, y, 2.0, progress),
                lambda cloud: self._take(cloud, view),
                interrupt=False,
            )
        else:
            self._take(view.cloud(x, y, 2.0) if len(x) else Cloud(x, y), view)

    def _take(self, cloud: Cloud, view: Viewport) -> None:
        self._cloud, self._cloud_view = cloud, view
        self.show_if(len(cloud.x) or cloud.opacity is not None)

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._cloud.opacity is not None:
            self._paint_density(painter)
        elif len(self._cloud.x):
            stamp = self._stamp = self._stamp or self._make_stamp()
            self._buffer.resize(len(self._cloud.x))
            fragments, scale = self._buffer.ndarray(), 1 / stamp.devicePixelRatio()
            fragments[:, 0], fragments[:, 1] = self.view.pixels(self._cloud.x, self._cloud.y)
            fragments[:, 2:] = 0, 0, stamp.width(), stamp.height(), scale, scale, 0, 1
            painter.drawPixmapFragments(*self._buffer.drawargs(), stamp)  # type: ignore[call-arg]

    def _make_stamp(self) -> QPixmap:
        colour, size, hollow = self._style
        ratio, side = self.scene().views()[0].devicePixelRatioF(), int(size) + 4
        stamp = QPixmap(round(side * ratio), round(side * ratio))
        stamp.setDevicePixelRatio(ratio)
        stamp.fill(Qt.GlobalColor.transparent)
        with QPainter(stamp) as painter:
            paint_dot(painter, QPointF(side / 2, side / 2), colour, size, 1.4 * hollow)
        return stamp

    def _paint_density(self, painter: QPainter) -> None:
        opacity, made_for, colour = self._cloud.opacity, self._cloud_view, self._style[0]
        assert opacity is not None
        # While a new image is being binned, the last one is stretched to where its data now lie.
        across, down = self.view.pixels(np.array(made_for.x), np.array(made_for.y))
        area = QRectF(QPointF(across[0], down[1]), QPointF(across[1], down[0]))
        paint_density(painter, area, opacity, colour)


def dot_size(count: int) -> float:
    """Dots shrink as they multiply."""
    return 8.0 if count <= 40 else 6.0 if count <= 300 else 4.0 if count <= 1500 else 3.0
