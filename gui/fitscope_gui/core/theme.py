"""Colours and icons, in light and dark. The theme follows the system unless the user chooses one."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from fitscope_gui.core.glyphs import Glyph


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    field: str
    hover: str
    border: str
    grid: str
    text: str
    muted: str
    faint: str
    data: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    good_soft: str
    warn: str
    warn_soft: str
    bad: str
    bad_soft: str
    series: tuple[str, ...]
    """The accent, then hues that stay apart under the common kinds of colour blindness."""

    def of_series(self, index: int) -> str:
        return self.series[index % len(self.series)]


LIGHT = Colours(
    window="#f1f2f6",
    card="#ffffff",
    field="#f5f6f9",
    hover="#e6e8ef",
    border="#dddfe8",
    grid="#eef0f4",
    text="#1b1e2b",
    muted="#5f6579",
    faint="#a9aebd",
    data="#454b61",
    accent="#4353e8",
    accent_soft="#e8eafe",
    on_accent="#ffffff",
    good="#0b7a55",
    good_soft="#e2f5ed",
    warn="#9a5b00",
    warn_soft="#fdf1dc",
    bad="#c22f3d",
    bad_soft="#fde8ea",
    series=("#4353e8", "#e08a00", "#009e73", "#cc5fa0", "#2fa8dd", "#d55e00", "#7a7f8f", "#8c6d1f"),
)
DARK = Colours(
    window="#101218",
    card="#1a1d26",
    field="#232733",
    hover="#2d3241",
    border="#303545",
    grid="#232733",
    text="#e8eaf2",
    muted="#9ba1b5",
    faint="#5b6176",
    data="#b9bfd2",
    accent="#8793ff",
    accent_soft="#282d55",
    on_accent="#101218",
    good="#4fd1a1",
    good_soft="#14302a",
    warn="#f2b552",
    warn_soft="#352a16",
    bad="#ff8591",
    bad_soft="#3a1d24",
    series=("#8793ff", "#f2a93b", "#2fc79b", "#e88ac1", "#63c7f2", "#f47f3c", "#aab0c2", "#e6d95a"),
)


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.choice = ""

    def ink(self, role: str) -> QColor:
        return QColor(getattr(self.colours, role))

    def choose(self, choice: str) -> None:
        """Applies "light", "dark" or "system"."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if not self.choice:
            app.setStyle("Fusion")
            app.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.choice = choice
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
        if colours is self.colours and app.styleSheet():
            return
        self.colours = colours
        app.setStyleSheet("")  # replacing a sheet restyles each widget once for every ancestor
        app.setPalette(_palette(colours))
        resources = files("fitscope_resources")
        sheet = Template((resources / "style.qss").read_text(encoding="utf-8"))
        app.setStyleSheet(
            sheet.substitute(asdict(colours), icons=str(resources / "icons").replace("\\", "/"))
        )
        self.changed.emit()

    def _follow_system(self) -> None:
        self.choose(self.choice)


theme = Theme()


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.field), QColor(colours.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText), colours.text),
        ((role.Base, role.ToolTipBase), colours.card),
        ((role.AlternateBase,), colours.field),
        ((role.Highlight,), colours.accent_soft),
        ((role.Link, role.Accent), colours.accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


@cache
def icon(name: str, role: str = "text") -> QIcon:
    """A Phosphor icon, such as "play" or "lock-fill", in a colour of the theme. It follows the theme."""
    return QIcon(Glyph(name, lambda enabled: getattr(theme.colours, role if enabled else "faint")))


@cache
def dot(colour: str) -> QIcon:
    """The key of a series."""
    return QIcon(Glyph("circle-fill", lambda _: colour, 0.57))


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result
