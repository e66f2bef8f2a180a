"""The Statistics section."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from fitscope.inference.summary import Figure, Summary
from fitscope_gui.results.summarizer import Summarizer
from fitscope_gui.results.table import ESTIMATE_FIELDS, Row, ValueTable, copy_rows, exact_estimate
from fitscope_gui.widgets.basic import button, column, icon_button, label, panel, restyle, row, tooltip
from fitscope_gui.workspace import Workspace

_ALWAYS_SHOWN = 4


class StatisticsPanel(QWidget):
    def __init__(self, workspace: Workspace, summarizer: Summarizer) -> None:
        super().__init__()
        self._summarizer = summarizer
        self.values: dict[str, QLabel] = {}
        self._grids = QGridLayout(), QGridLayout()
        for grid in self._grids:
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setHorizontalSpacing(8)
            grid.setVerticalSpacing(4)
        self.stale = label("Out of date. Fit again to renew these.", "warn", wrap=True)
        self.weighting, self.notes = label("", "muted", wrap=True), label("", "warn", wrap=True)
        self.table = ValueTable("Intervals of the parameters")
        details = panel(column(self._grids[1], self.table))
        details.hide()
        more = button("More", role="quiet", tip="Further statistics, and each parameter's interval")
        more.setCheckable(True)
        more.toggled.connect(details.setVisible)
        more.toggled.connect(lambda on: more.setText("Less" if on else "More"))
        command = workspace.shell.commands["intervals"]
        self._intervals = button("Intervals…", command.trigger, role="quiet")
        self._intervals.setToolTip(command.toolTip())
        self.copy_button = icon_button(
            "copy", "Copy the parameters and statistics in full precision", self._copy
        )
        self.copy_button.setMinimumHeight(24)  # the column is squeezed for a frame while it grows
        buttons = row(more, self._intervals, None, self.copy_button)
        self.setLayout(column(self.stale, self._grids[0], details, self.weighting, self.notes, buttons))
        summarizer.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        summary, is_stale = self._summarizer.summary, self._summarizer.is_stale
        self.stale.setVisible(is_stale)
        for part in (self.table, self.weighting, self._intervals, self.copy_button):
            part.setEnabled(summary is not None and not is_stale)
        self.notes.setText(" ".join(summary.notes) if summary and not is_stale else "")
        self.notes.setVisible(bool(self.notes.text()))
        for value in self.values.values():
            value.setText("…")
        if summary is None:
            return
        for place, figure in enumerate(summary.statistics):
            value = self.values.get(figure.key) or self._add(place, figure)
            value.setText(figure.text)
            value.setToolTip(tooltip(f"{figure.value!r}\n{figure.explanation}"))
            restyle(value, "stale" if is_stale else "heading" if place < 2 else "")
        self.weighting.setText(summary.weighting)
        self._show_intervals(summary)

    def _add(self, place: int, figure: Figure) -> QLabel:
        name, value = label(figure.label, "muted"), label()
        name.setToolTip(tooltip(figure.explanation))
        value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        value.setAccessibleName(figure.label)
        grid = self._grids[place >= _ALWAYS_SHOWN]
        grid.addWidget(name, place, 0)
        grid.addWidget(value, place, 1)
        self.values[figure.key] = value
        return value

    def _show_intervals(self, summary: Summary) -> None:
        rows = [
            Row((e.name, e.interval_text or e.note), exact_estimate(e), e.note) for e in summary.parameters
        ]
        self.table.show_rows(("Parameter", summary.interval_label), rows, ESTIMATE_FIELDS)

    def _copy(self) -> None:
        if summary := self._summarizer.summary:
            estimates = map(exact_estimate, summary.parameters + summary.derived)
            figures = [(figure.label, figure.value) for figure in summary.statistics]
            copy_rows(
                [
                    ESTIMATE_FIELDS,
                    *estimates,
                    *figures,
                    ("Level", summary.level),
                    ("Weighting", summary.weighting),
                ]
            )
