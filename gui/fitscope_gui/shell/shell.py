"""The window's frame: menus, a toolbar and empty places, which features fill."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QMainWindow,
    QMenu,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from fitscope_gui.core.theme import icon
from fitscope_gui.shell.toast import Toast
from fitscope_gui.widgets.basic import column, panel, row, size_window, tooltip
from fitscope_gui.widgets.folding import Lazy, Section
from fitscope_gui.widgets.tab_order import follow_layout

Shortcut = str | QKeySequence.StandardKey

_MENUS = ("&File", "&Edit", "&Data", "&Model", "&Run", "&View", "&Help")
_GAP = 8


class Shell(QMainWindow):
    """Whatever is added takes an `order`: lower comes first, and in a menu each hundred is a group."""

    closed = Signal()
    """The window has closed for good, and its workers have ended."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Fitscope")
        self.menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in _MENUS}
        self.commands: dict[str, QAction] = {}
        self.sections: dict[str, Section] = {}
        self.toolbar = row(spacing=2)
        self.left = column(margin=10)
        self.above_plot = column(spacing=_GAP)
        self.plot_area = column(spacing=0, margin=6)
        self.loss_area = column(margin=6)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        # With a proxy the bar is a tab stop twice, and the second closes a loop.
        self.tabs.setFocusProxy(None)  # type: ignore[arg-type]
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._right = column(spacing=8, margin=10)
        self._splitters: dict[str, QSplitter] = {}
        self.pages = QStackedWidget()
        self.workbench = self._lay_out()
        self.pages.addWidget(self.workbench)
        frame = column(self.toolbar, self.pages, spacing=_GAP, margin=_GAP)
        frame.setContentsMargins(_GAP, 2, _GAP, _GAP)
        self.setCentralWidget(panel(frame))
        self.toast = Toast(self)

    def _lay_out(self) -> QWidget:
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        right = QScrollArea(widgetResizable=True)
        right.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        right.setMinimumWidth(300)
        right.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        right.setWidget(panel(column(self._right, None)))
        tabs = panel(column(self.tabs, margin=4), "card")
        below = self._split("below", across, {panel(self.loss_area, "card"): 225, tabs: 445})
        stack = column(self.above_plot, panel(self.plot_area, "card"), spacing=_GAP)
        stack.setStretch(1, 1)
        hero = panel(stack)
        centre = self._split("centre", down, {hero: 440, below: 200})
        sides = panel(self.left, "card"), panel(column(right, margin=1), "card")
        whole = self._split("whole", across, {sides[0]: 256, centre: 678, sides[1]: 320})
        for index, stretch in enumerate((0, 1, 0)):
            whole.setStretchFactor(index, stretch)
        return whole

    def _split(self, name: str, orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(orientation, handleWidth=_GAP, childrenCollapsible=False)
        for widget in sizes:
            splitter.addWidget(widget)
        splitter.setSizes(list(sizes.values()))
        return splitter

    def focusNextPrevChild(self, forwards: bool) -> bool:
        follow_layout(self.centralWidget())
        return super().focusNextPrevChild(forwards)

    def add_command(
        self,
        name: str,
        menu: str,
        order: int,
        text: str,
        triggered: Callable[[], object],
        *,
        shortcut: Shortcut = "",
        glyph: str = "",
        tip: str = "",
    ) -> QAction:
        """A menu item. Other features reach it as `commands[name]`."""
        action = self.commands[name] = QAction(text, self, shortcut=QKeySequence(shortcut))
        if glyph:
            action.setIcon(icon(glyph))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip((tip or action.iconText()) + (f"  ({keys})" if keys else "")))
        action.triggered.connect(lambda: triggered())
        self.add_to_menu(menu, order, action)
        return action

    def add_to_menu(self, menu: str, order: int, item: QAction | QMenu) -> None:
        action, target = item.menuAction() if isinstance(item, QMenu) else item, self.menus[menu]
        action.setProperty("order", order)
        items = sorted([*(a for a in target.actions() if not a.isSeparator()), action], key=_order)
        for old in target.actions():
            target.removeAction(old)
        for previous, each in zip([items[0], *items], items, strict=False):
            if _order(previous) // 100 != _order(each) // 100:
                target.addSeparator()
            target.addAction(each)

    def add_section(
        self, title: str, order: int, build: Callable[[], QWidget], *, expanded: bool = False
    ) -> Section:
        """A folding part of the right-hand column, built when first shown."""
        self.sections[title] = insert(self._right, order, Section(title, build, expanded=expanded))
        return self.sections[title]

    def add_tab(self, title: str, order: int, build: Callable[[], QWidget]) -> Lazy:
        """A page below the plot, built when first shown."""
        page = Lazy(build)
        page.setProperty("order", order)
        earlier = sum(_order(tab) <= order for i in range(self.tabs.count()) if (tab := self.tabs.widget(i)))
        self.tabs.insertTab(earlier, page, title)
        self.tabs.setCurrentIndex(0)
        return page

    def notify(self, text: str, *, error: bool = False) -> None:
        """A passing message, for what has no better place beside its cause."""
        self.toast.say(text, error=error)

    def remember_layout(self) -> None:
        settings = QSettings()
        settings.setValue("layout/geometry", self.saveGeometry())
        if self.pages.currentWidget() is self.workbench:
            for name, splitter in self._splitters.items():
                settings.setValue(f"layout/{name}", splitter.saveState())
        for title, section in self.sections.items():
            settings.setValue(f"layout/section/{title}", section.header.isChecked())

    def recall_layout(self) -> None:
        settings = QSettings()
        size_window(self, 1400, 880)
        restorers = {name: splitter.restoreState for name, splitter in self._splitters.items()}
        for name, restore in {"geometry": self.restoreGeometry, **restorers}.items():
            if isinstance(state := settings.value(f"layout/{name}"), QByteArray):
                restore(state)
        for title, section in self.sections.items():
            section.expand(bool(settings.value(f"layout/section/{title}", section.header.isChecked(), bool)))


def _order(item: QAction | QWidget) -> int:
    return int(item.property("order") or 0)


def insert[W: QWidget](layout: QBoxLayout, order: int, widget: W, stretch: int = 0) -> W:
    """Puts a widget among the others of a layout, by its order."""
    widget.setProperty("order", order)
    others = (item.widget() for i in range(layout.count()) if (item := layout.itemAt(i)))
    layout.insertWidget(sum(w is None or _order(w) <= order for w in others), widget, stretch)
    return widget
