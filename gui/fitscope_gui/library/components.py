"""The Components section. While it is open, each term is also drawn by itself on the plot."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from fitscope.project.document import Document
from fitscope.project.series import follows_x
from fitscope.result import Result
from fitscope_gui.core.theme import faded, theme
from fitscope_gui.plots.layers import Band, Line, Lines
from fitscope_gui.workspace import Workspace
lazy from fitscope.library import Component, components
lazy from fitscope.library.components import drawn_apart
lazy from fitscope_gui.library.components_panel import ComponentsPanel

MOST_SHOWN = 50


def colour_of(index: int) -> str:
    """Never the accent, which is the whole curve's."""
    others = theme.colours.series[1:]
    return others[index % len(others)]


class ComponentsView(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._plot, self._lane = workspace.stage.plot, workspace.jobs.lane()
        self._turns = workspace.jobs.turns
        self._result: Result | None = None
        self._peak_count = -1
        self.components: list[Component] = []
        self.lines = Lines(self._plot, 6.5)
        self._fills: list[Band] = []
        self._section = workspace.shell.add_section("Components", 60, self._build)
        self._section.hide()
        self._section.header.toggled.connect(self._draw)
        self._plot.rested.connect(self._draw)
        workspace.session.changed.connect(self._on_document)

    def _build(self) -> QWidget:
        return ComponentsPanel(self, self._turns)

    def _on_document(self, old: Document, new: Document) -> None:
        if (result := new.result) is not self._result:
            self._result = result
            self._lane.cancel()
            self._take([])
            if result:
                self._lane.start(
                    lambda progress: components(result, progress),
                    self._take,
                    label="Measuring the components",
                )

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
        x, shown = self._plot.view.grid(700), self.components[:MOST_SHOWN]
        self._fills += [Band(self._plot, 0.6) for _ in range(len(shown) - len(self._fills))]
        (ground, curves), lines = drawn_apart(self.components, x), []
        for index, (component, y, fill) in enumerate(zip(shown, curves, self._fills, strict=False)):
            if component.peak:
                fill.show_band(x, ground, y, faded(colour_of(index), 0.2))
                fill.show()
            lines.append(Line(x, y, colour_of(index), 1.4, dashed=not component.peak))
        self.lines.show_lines(lines)
