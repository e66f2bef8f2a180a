"""Labels, buttons and layouts in the window's style."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from fitscope_gui.core.theme import icon

Item = QWidget | QLayout | None
"""In a row or column, None is a stretch."""
_WINDOW_FRAME = QSize(4, 36)
"""What the system adds around a window, which is not known before it is shown."""


def restyle(widget: QWidget, role: str) -> None:
    """Gives a widget one of the style sheet's roles."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Text for setToolTip, which would otherwise read a user's `<b>` as markup."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads markup. Roles: title, heading, muted, good, warn, bad."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


def button(
    text: str, clicked: Callable[[], object] | None = None, *, role: str = "", glyph: str = "", tip: str = ""
) -> QPushButton:
    """Roles: primary, quiet."""
    result = QPushButton(text.replace("&", "&&"), autoDefault=False)
    result.setToolTip(tooltip(tip))
    result.setProperty("role", role)
    if glyph:
        result.setIcon(icon(glyph, "on_accent" if role == "primary" else "text"))
    if clicked:
        result.clicked.connect(lambda: clicked())
    return result


def icon_button(
    glyph: str, tip: str, clicked: Callable[[], object] | None = None, *, checkable: bool = False
) -> QToolButton:
    result = QToolButton()
    result.setIcon(icon(glyph))
    result.setIconSize(QSize(16, 16))
    result.setCheckable(checkable)
    result.setToolTip(tooltip(tip))
    result.setAccessibleName(tip)
    if clicked:
        result.clicked.connect(lambda: clicked())
    return result


def action_button(source: QAction | QMenu, *, text: bool = False, role: str = "") -> QToolButton:
    """A tool button that mirrors an action, or drops a menu."""
    result = QToolButton()
    result.setIconSize(QSize(18, 18))
    result.setProperty("role", role)
    if isinstance(source, QMenu):
        result.setText(source.title().replace("&", ""))
        result.setIcon(source.icon())
        result.setMenu(source)
        result.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        # The menu takes the event that says the pointer has left, and the button would stay lit.
        source.aboutToHide.connect(lambda: result.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    else:
        result.setDefaultAction(source)
    result.setAccessibleName(result.text().replace("&", ""))
    if text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return result


def _filled(box: QBoxLayout, items: tuple[Item, ...], spacing: int, margin: int) -> None:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item)
        else:
            box.addLayout(item)


def row(*items: Item, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    box = QHBoxLayout()
    _filled(box, items, spacing, margin)
    return box


def column(*items: Item, spacing: int = 6, margin: int = 0) -> QVBoxLayout:
    box = QVBoxLayout()
    _filled(box, items, spacing, margin)
    return box


def panel(layout: QLayout, role: str = "") -> QFrame:
    """A widget around a layout. With the role "card" it is a raised, rounded surface."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def size_window(window: QWidget, width: int, height: int) -> None:
    """Gives it this size, or as much of it as the screen has."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _WINDOW_FRAME))


def clear(layout: QLayout) -> None:
    """Removes and destroys the widgets of a layout."""
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
