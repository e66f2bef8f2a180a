"""The list of a fit's components, with the measures of each peak."""

from collections.abc import Generator

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from fitscope.inference.rounding import with_error
from fitscope.library.components import PEAK_TITLES, Component
from fitscope_gui.core.theme import dot, theme
from fitscope_gui.core.turns import Turns
from fitscope_gui.library.components import MOST_SHOWN, ComponentsView, colour_of
from fitscope_gui.results.table import copy_rows
from fitscope_gui.widgets.basic import button, clear, column, label, panel, row, tooltip


class ComponentsPanel(QWidget):
    def __init__(self, view: ComponentsView, turns: Turns) -> None:
        super().__init__()
        self._view, self._blocks = view, column(spacing=8)
        self._turns, self._filling = turns, self._add_blocks()
        self.copy_button = button("Copy", self._copy, role="quiet", tip="The table, in full precision")
        self.setLayout(column(self._blocks, row(None, self.copy_button), spacing=0))
        view.changed.connect(self._fill)
        theme.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        clear(self._blocks)
        self._filling.close()
        self._filling = self._add_blocks()
        self._turns.spread(self._filling)

    def _add_blocks(self) -> Generator[None]:
        found = self._view.components
        for index, component in enumerate(found[:MOST_SHOWN]):
            self._blocks.addWidget(_block(component, colour_of(index)))
            yield
        if len(found) > MOST_SHOWN:
            self._blocks.addWidget(label(f"Copy gives the other {len(found) - MOST_SHOWN} too.", "muted"))

    def _copy(self) -> None:
        heading = [name for title in PEAK_TITLES for name in (title, f"{title} error")]
        rows: list[list[str | float]] = [["Component", "Formula", *heading]]
        for component in self._view.components:
            numbers = [number for measure in component.peak or () for number in measure]
            rows.append([component.name, component.formula, *numbers])
        copy_rows(rows)


def _block(component: Component, colour: str) -> QWidget:
    key, grid = label(), QGridLayout()
    key.setPixmap(dot(colour).pixmap(QSize(16, 16)))
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(3)
    grid.setColumnMinimumWidth(1, 62)
    grid.setColumnStretch(2, 1)
    grid.addWidget(key, 0, 0)
    grid.addWidget(label(component.name, "heading"), 0, 1, 1, 2)
    if component.peak is None:
        grid.addWidget(label(component.formula[:200], "muted", wrap=True), 1, 1, 1, 2)
    for line, (title, measure) in enumerate(zip(PEAK_TITLES, component.peak or (), strict=False), 1):
        value = label(with_error(*measure), "warn" if measure.error == float("inf") else "")
        value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        grid.addWidget(label(title, "muted"), line, 1)
        grid.addWidget(value, line, 2)
    block = panel(grid)
    block.setToolTip(tooltip(component.formula[:1000]))
    return block
