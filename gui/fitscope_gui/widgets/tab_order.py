"""Makes the Tab key follow the layout. Qt follows the order of building, which lazy parts scramble."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QTabWidget, QWidget


def follow_layout(root: QWidget | None) -> None:
    for before, after in pairwise(_stops(root)):
        QWidget.setTabOrder(before, after)


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if part is None or (isinstance(part, QWidget) and part.isHidden()):
        return
    if inner := _parts_of(part):
        for each in inner:
            yield from _stops(each)
    elif isinstance(part, QWidget) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part


def _parts_of(part: QWidget | QLayout) -> list[QWidget | QLayout | None]:
    if isinstance(part, QLayout):
        return [item.widget() or item.layout() for i in range(part.count()) if (item := part.itemAt(i))]
    if isinstance(part, QSplitter):
        return [part.widget(i) for i in range(part.count())]
    if isinstance(part, QTabWidget):
        return [part.tabBar(), part.currentWidget()]
    if isinstance(part, QScrollArea):
        return [part.widget()]
    return [part.layout()] if part.layout() else []
