"""A grid of cards, each a thumbnail with a name and a caption."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from fitscope.arrays import Array
from fitscope.drawing import Viewport, extent, to_axis
from fitscope_gui.core.theme import faded, theme
from fitscope_gui.widgets.basic import tooltip

Series = tuple[Array, Array]
_GAP, _PADDING = 4, 10


class Card(NamedTuple):
    title: str
    caption: str
    curve: Series | None = None
    points: Series | None = None
    logs: tuple[bool, bool] = (False, False)
    is_flagged: bool = False


class CardGrid(QListWidget):
    """Its cards widen to fill each row."""

    def __init__(self, name: str, smallest: QSize) -> None:
        super().__init__()
        self.cards: Sequence[Card] = ()
        self._smallest = smallest
        self.setAccessibleName(name)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().rangeChanged.connect(
            lambda _, end: self.verticalScrollBar().setEnabled(end > 0)
        )
        self.verticalScrollBar().setEnabled(False)
        self.setMouseTracking(True)
        self.setGridSize(smallest)
        self.setMinimumSize(smallest * 1.2)
        self.setItemDelegate(_CardPainter(self))

    def show_cards(self, cards: Sequence[Card]) -> None:
        self.clear()
        self.cards = cards
        for card in cards:
            QListWidgetItem(card.title, self).setToolTip(tooltip(f"{card.title}\n{card.caption}"))
        self.setCurrentRow(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        self.setGridSize(QSize(room // max(1, room // self._smallest.width()), self._smallest.height()))
        super().resizeEvent(event)


class _CardPainter(QStyledItemDelegate):
    def __init__(self, grid: CardGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self._grid.gridSize()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        card, colours = self._grid.cards[index.row()], theme.colours
        is_chosen = index.row() == self._grid.currentRow()
        is_lit = is_chosen or bool(option.state & QStyle.StateFlag.State_MouseOver)
        box = QRectF(option.rect).adjusted(_GAP, _GAP, -_GAP, -_GAP)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent), 1.4) if is_lit else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor(colours.accent_soft if is_chosen else colours.field))
        painter.drawRoundedRect(box, 9, 9)
        inside = box.adjusted(_PADDING, _PADDING, -_PADDING, 3 - _PADDING)
        title, caption = QFont(option.font), QFont(option.font)
        title.setWeight(QFont.Weight.DemiBold)
        caption.setPointSizeF(0.9 * caption.pointSizeF())
        for text, font, colour in (
            (card.caption, caption, colours.warn if card.is_flagged else colours.muted),
            (card.title, title, colours.text),
        ):
            metrics = QFontMetrics(font)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(inside.width()))
            painter.drawText(inside, Qt.AlignmentFlag.AlignBottom, shown)
            inside.adjust(0, 0, 0, -metrics.height())
        _paint_thumbnail(painter, inside.adjusted(0, 0, 0, -6), card)
        painter.restore()


def _paint_thumbnail(painter: QPainter, box: QRectF, card: Card) -> None:
    if card.curve is None:
        return
    (x, y), (log_x, log_y) = card.points or card.curve, card.logs
    view = Viewport(extent([x], log_x, 0.02), extent([y], log_y, 0.07), box.width(), box.height())
    painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
    painter.translate(box.topLeft())
    if card.points:
        size = 4.5 if len(x) <= 40 else 2.6
        painter.setPen(QPen(faded(theme.colours.data, 0.6), size, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(list(map(QPointF, *view.pixels(to_axis(x, log_x), to_axis(y, log_y)))))
    pieces = view.segments(to_axis(card.curve[0], log_x), to_axis(card.curve[1], log_y))
    painter.setPen(QPen(QColor(theme.colours.accent), 1.9, c=Qt.PenCapStyle.RoundCap))
    painter.drawLines([QLineF(*piece) for piece in pieces.tolist()])
