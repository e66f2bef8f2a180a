"""The dialog that sets linear, profile and bootstrap intervals side by side."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFrame, QLabel, QWidget

from fitscope.errors import InputError
from fitscope.inference.bootstrap import SAMPLES, Bootstrap
from fitscope.inference.distribution import histogram
from fitscope.inference.estimates import Estimate
from fitscope.inference.profile import Profile
from fitscope.inference.rounding import span
from fitscope.inference.uncertainty import Interval
from fitscope.result import Result
from fitscope_gui.core.turns import Repaints
from fitscope_gui.results.charts import HistogramChart, ProfileChart
from fitscope_gui.results.correlation import CorrelationMap
from fitscope_gui.results.summarizer import Summarizer
from fitscope_gui.results.table import ESTIMATE_FIELDS, Row, ValueTable, exact_estimate
from fitscope_gui.shell.toast import JobProgress
from fitscope_gui.widgets.basic import button, column, icon_button, label, panel, row, size_window
from fitscope_gui.workspace import Workspace

_HEADING = ("Parameter", "Value", "Linear", "Profile", "Bootstrap", "")
_EXACT_HEADING = (*ESTIMATE_FIELDS, "Profile low", "Profile high", "Bootstrap low", "Bootstrap high")


class IntervalsDialog(QDialog):
    def __init__(self, workspace: Workspace, summarizer: Summarizer) -> None:
        super().__init__(workspace.shell)
        self.setWindowTitle("Intervals and Correlation")
        self._summarizer = summarizer
        self._profile_lane, self._bootstrap_lane = workspace.jobs.lane(), workspace.jobs.lane()
        self._subject: tuple[Result | None, float] = None, 0.0
        self._estimates: tuple[Estimate, ...] = ()
        self.profiles: dict[str, Profile] = {}
        self.bootstrap: Bootstrap | None = None
        self.level = QDoubleSpinBox(minimum=1, maximum=99.99, decimals=2, suffix=" %")
        self.level.setKeyboardTracking(False)
        self.level.setAccessibleName("Confidence level")
        self.table, self.remark = ValueTable("Intervals", most=7, padding=28), label("", "warn", wrap=True)
        self.profile_chart, self.bootstrap_chart = (
            ProfileChart("", "Standard errors"),
            HistogramChart("", "Refits"),
        )
        self.correlation = CorrelationMap()
        self._hints = (
            _hint("Holds each parameter in turn and refits the rest. The dashes show what ± assumes."),
            _hint(f"Refits {SAMPLES:,} data sets, with noise redrawn from the residuals."),
        )
        self._buttons = (
            button("Profile", self._find_profiles, role="primary"),
            button("Bootstrap", self._resample, role="primary"),
        )
        self._lay_out()
        Repaints(self, workspace.jobs.turns)
        JobProgress(self, workspace.jobs)
        self.level.valueChanged.connect(self._on_level)
        self.table.selectionModel().currentRowChanged.connect(self._draw)
        summarizer.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        copy = icon_button("copy", "Copy in full precision", self.table.copy)
        top = row(label("Intervals", "heading"), None, label("Confidence", "muted"), self.level, copy)
        cards = row(
            _card("Profile likelihood", self._buttons[0], self._hints[0], self.profile_chart),
            _card("Bootstrap", self._buttons[1], self._hints[1], self.bootstrap_chart),
            _card("Correlation", None, self.correlation),
            spacing=8,
        )
        for index in range(3):
            cards.setStretch(index, 1)
        box = column(
            panel(column(top, self.table, self.remark, margin=10), "card"), cards, spacing=8, margin=10
        )
        box.setStretch(1, 1)
        self.setLayout(box)
        size_window(self, 960, 540)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cancel()

    def _cancel(self) -> None:
        self._profile_lane.cancel()
        self._bootstrap_lane.cancel()

    def _on_level(self, percent: float) -> None:
        if not math.isclose(percent, 100 * self._summarizer.analysis.level, abs_tol=0.005):
            self._summarizer.ask("Change the Confidence Level", level=round(percent / 100, 4))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        summarizer = self._summarizer
        summary = None if summarizer.is_stale else summarizer.summary
        result = summarizer.result if summary else None
        if (subject := (result, summarizer.analysis.level)) != self._subject:
            self._cancel()
            self._subject, self.profiles, self.bootstrap = subject, {}, None
        self.level.setValue(100 * summarizer.analysis.level)
        self._estimates = summary.parameters if summary else ()
        self._say(
            " ".join(summary.notes) if summary else "There is no current fit. Fit to see its intervals."
        )
        for each in self._buttons:
            each.setEnabled(result is not None)
        self.correlation.setVisible(result is not None)
        if result:
            self.correlation.show_matrix(list(result.params), result.correlation)
        self._fill()

    def _say(self, message: str | InputError) -> None:
        self.remark.setText(str(message))
        self.remark.setVisible(bool(self.remark.text()))

    def _find_profiles(self) -> None:
        result, level = self._subject
        if result:
            self._profile_lane.start(
                lambda progress: result.profile(level=level, progress=progress),
                self._take_profiles,
                self._say,
                label="Profiling",
            )

    def _resample(self) -> None:
        result, level = self._subject
        if result:
            self._bootstrap_lane.start(
                lambda progress: result.bootstrap(level=level, progress=progress),
                self._take_bootstrap,
                self._say,
                label="Resampling",
            )

    def _take_profiles(self, profiles: dict[str, Profile]) -> None:
        self.profiles = profiles
        self._fill()

    def _take_bootstrap(self, bootstrap: Bootstrap) -> None:
        self.bootstrap = bootstrap
        self._fill()

    def _fill(self) -> None:
        current = max(self.table.currentIndex().row(), 0)
        self.table.show_rows(_HEADING, [self._row(estimate) for estimate in self._estimates], _EXACT_HEADING)
        self.table.selectRow(min(current, len(self._estimates) - 1))
        self._draw()

    def _row(self, estimate: Estimate) -> Row:
        profile = self.profiles.get(estimate.name)
        drawn = self.bootstrap.intervals.get(estimate.name) if self.bootstrap else None
        further = Interval(profile.low, profile.high) if profile else None, drawn
        texts = [span(estimate.value, *ends) if ends else "" for ends in further]
        exact = [*exact_estimate(estimate), *(further[0] or ("", "")), *(further[1] or ("", ""))]
        return Row((estimate.name, estimate.text, estimate.interval_text, *texts, estimate.note), exact)

    def _draw(self) -> None:
        place = self.table.currentIndex().row()
        estimate = self._estimates[place] if 0 <= place < len(self._estimates) else None
        name, bootstrap = estimate.name if estimate else "", self.bootstrap
        self.profile_chart.show_profile(self.profiles.get(name), estimate)
        if bootstrap and name in bootstrap.samples:
            self.bootstrap_chart.show_histogram(
                histogram(bootstrap.samples[name], trim=0.005), bootstrap.intervals[name]
            )
        else:
            self.bootstrap_chart.show_histogram(None)
        charts = self.profile_chart, self.bootstrap_chart
        for chart, start, is_done in zip(
            charts, self._buttons, (bool(self.profiles), bool(bootstrap)), strict=True
        ):
            chart.x_axis.set_title(name)
            chart.setVisible(is_done)
            start.setVisible(not is_done)


def _hint(text: str) -> QLabel:
    hint = label(text, "muted", wrap=True)
    hint.setAlignment(Qt.AlignmentFlag.AlignTop)
    return hint


def _card(title: str, start: QWidget | None, *parts: QWidget) -> QFrame:
    box = column(label(title, "heading"), *parts, margin=10)
    box.setStretch(len(parts), 100)
    if start:
        box.addLayout(row(start, None))
    box.addStretch(1)
    return panel(box, "card")
