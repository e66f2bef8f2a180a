"""The Components section. While it is open, each term is also drawn by itself on the plot."""

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from fitscope.inference.rounding import with_error
from fitscope.library import Component, components
from fitscope.library.components import PEAK_TITLES, drawn_apart
from fitscope.project.document import Document
from fitscope.project.series import follows_x
from fitscope.result import Result
from fitscope_gui.core.theme import dot, faded, theme
from fitscope_gui.plots.layers import Band, Line, Lines
from fitscope_gui.results.table import copy_rows
from fitscope_gui.widgets.basic import button, clear, column, label, panel, row, tooltip
from fitscope_gui.workspace import Workspace

_MOST_SHOWN = 50


def _colour(index: int) -> str:
    """Never the accent, which is the whole curve's."""
    others = theme.colours.series[1:]
    return others[index % len(others)]


class ComponentsView(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._plot, self._lane = workspace.stage.plot, workspace.jobs.lane()
        self._result: Result | None = None
        self._peak_count = -1
        self.components: list[Component] = []
        self.lines = Lines(self._plot, 6.5)
        self._fills: list[Band] = []
        self._section = workspace.shell.add_section("Components", 60, lambda: ComponentsPanel(self))
        self._section.hide()
        self._section.header.toggled.connect(self._draw)
        self._plot.rested.connect(self._draw)
        workspace.session.changed.connect(self._on_document)

    def _on_document(self, old: Document, new: Document) -> None:
        if (result := new.result) is not self._result:
            self._result = result
            self._lane.cancel()
            self._take([])
            if result:
                self._lane.start(lambda progress: components(result, progress), self._take)

    def _take(self, found: list[Component]) -> None:
        self.components, peaks = found, sum(c.peak is not None for c in found)
        self._section.setVisible(len(found) > 1 or peaks > 0)
        if found and peaks != self._peak_count:
            self._peak_count = peaks
            self._section.expand(peaks > 1)
        self.changed.emit()
        self._draw()

    def _is_on_show(self) -> bool:
        """Whether the plot shows the very curve that these components add up to."""
        frame, result = self._plot.frame, self._result
        if not (result and frame.tracks and self._section.header.isChecked()) or frame.is_live:
            return False
        track = frame.tracks[0]
        return track.step.iteration == result.n_steps and follows_x(track.setup.dataset, result.step)

    def _draw(self) -> None:
        for fill in self._fills:
            fill.hide()
        if len(self.components) < 2 or not self._is_on_show():
            self.lines.show_lines([])
            return
        x, shown = self._plot.view.grid(700), self.components[:_MOST_SHOWN]
        self._fills += [Band(self._plot, 0.6) for _ in range(len(shown) - len(self._fills))]
        (ground, curves), lines = drawn_apart(self.components, x), []
        for index, (component, y, fill) in enumerate(zip(shown, curves, self._fills, strict=False)):
            if component.peak:
                fill.show_band(x, ground, y, faded(_colour(index), 0.2))
                fill.show()
            lines.append(Line(x, y, _colour(index), 1.4, dashed=not component.peak))
        self.lines.show_lines(lines)


class ComponentsPanel(QWidget):
    def __init__(self, view: ComponentsView) -> None:
        super().__init__()
        self._view, self._blocks = view, column(spacing=8)
        self.copy_button = button("Copy", self._copy, role="quiet", tip="The table, in full precision")
        self.setLayout(column(self._blocks, row(None, self.copy_button), spacing=0))
        view.changed.connect(self._fill)
        theme.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        clear(self._blocks)
        found = self._view.components
        for index, component in enumerate(found[:_MOST_SHOWN]):
            self._blocks.addWidget(_block(component, _colour(index)))
        if len(found) > _MOST_SHOWN:
            self._blocks.addWidget(label(f"Copy gives the other {len(found) - _MOST_SHOWN} too.", "muted"))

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
