"""The window for many data sets."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QSizePolicy, QSplitter

from fitscope.errors import InputError
from fitscope.many.batch import Batch
from fitscope.many.showing import fit_of
from fitscope.project.document import Fit
from fitscope.project.setup import Setup
from fitscope_gui.core.turns import Repaints
from fitscope_gui.files.dialogs import ask_where
from fitscope_gui.many.chooser import Chooser
from fitscope_gui.many.plots import SetPlot, Trend
from fitscope_gui.many.table import NO_RESULTS, ResultsTable
from fitscope_gui.widgets.basic import button, column, label, panel, restyle, row, size_window
from fitscope_gui.widgets.lane_progress import LaneProgress
from fitscope_gui.workspace import Workspace

_INVITATION = "Choose the data sets and press Fit all. Each gets the main window's model and settings."
_STALE = "The data, the model or a setting has changed since these fits. Press Fit all again."


class ManyDialog(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self.setWindowTitle("Many Data Sets")
        self._session, jobs = workspace.session, workspace.jobs
        self._fitting, self._showing, self._saving = jobs.lane(), jobs.lane(), jobs.lane()
        self._listed: Batch | None = None
        self.chooser, self.table, self.set_plot, self.trend = (
            Chooser(jobs),
            ResultsTable(),
            SetPlot(),
            Trend(),
        )
        self.fit_button = button("Fit all", self._fit_or_cancel, role="primary")
        self.export_button = button("Export table…", self._export, glyph="export")
        self.back_button = button("Back to all the data", self._turn_back, role="quiet")
        self.status, self.caption = label(wrap=True), label(role="muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = LaneProgress(self._fitting)
        self._lay_out()
        Repaints(self, jobs.turns)
        self._fitting.busy_changed.connect(self._show_busy)
        self.table.picked.connect(self.show_set)
        self.trend.picked.connect(self.show_set)
        self._session.changed.connect(self._follow)
        self._session.loaded.connect(self._start_afresh)
        QShortcut("Ctrl+Return", self).activated.connect(self.fit_all)
        self.addActions([workspace.shell.commands[name] for name in ("undo", "redo")])

    def _lay_out(self) -> None:
        side = panel(column(self.chooser, self._bar, self.fit_button, margin=10), "card")
        side.setFixedWidth(224)
        self._banner = panel(row(self.status, self.export_button, margin=8))
        self._banner.layout().setStretch(0, 1)  # type: ignore[union-attr]
        heading = row(self.caption, self.back_button)
        heading.setStretch(0, 1)
        self._plots = panel(
            row(
                *(
                    panel(box, "card")
                    for box in (
                        column(heading, self.set_plot, spacing=2, margin=6),
                        column(self.trend, margin=6),
                    )
                ),
                spacing=8,
            )
        )
        for index in (0, 1):
            self._plots.layout().setStretch(index, 1)  # type: ignore[union-attr]
        both = QSplitter(Qt.Orientation.Vertical, handleWidth=8, childrenCollapsible=False)
        both.addWidget(panel(column(self.table, margin=6), "card"))
        both.addWidget(self._plots)
        both.setSizes([260, 250])
        main = column(self._banner, both, spacing=8)
        main.setStretch(1, 1)
        self.setLayout(row(side, main, spacing=8, margin=8))
        size_window(self, 1080, 600)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def reject(self) -> None:
        """Esc stops the fits if they are running, and otherwise closes."""
        if self._fitting.is_busy:
            self._fitting.cancel()
        else:
            super().reject()

    def fit_all(self) -> None:
        try:
            setup, selection = self._setup_for_all(), self.chooser.selection()
        except InputError as error:
            self._refuse(error)
            return

        work = partial(Batch.fitted, setup, selection)
        self._fitting.start(work, self._take_batch, self._refuse, label="Fitting many data sets")

    def show_set(self, which: int) -> None:
        """Turns the main window to this data set and its fit."""
        document = self._session.document
        batch = document.batch
        self._showing.cancel()
        if batch is None:
            return
        self._mark(which, None)
        if batch.results.verdicts[which] is None or not batch.answers(document.setup):
            return
        now = replace(batch.brought_up_to_date(document.setup), shown=which)

        def take(found: tuple[Setup, Fit]) -> None:
            if self._session.document is document:
                changes = {"setup": found[0], "fits": found[1:], "batch": now}
                self._session.edit(f"Show {batch.results.labels[which]}", merge="show a data set", **changes)

        self._showing.start(
            lambda progress: fit_of(now, which, progress), take, self._refuse, label="Showing the data set"
        )

    def _setup_for_all(self) -> Setup:
        document = self._session.document
        return document.batch.turned_back(document.setup) if document.batch else document.setup

    def _fit_or_cancel(self) -> None:
        if self._fitting.is_busy:
            self._fitting.cancel()
        else:
            self.fit_all()

    def _take_batch(self, batch: Batch) -> None:
        self._session.edit("Fit many data sets", setup=self._setup_for_all(), batch=batch)

    def _turn_back(self) -> None:
        if batch := self._session.document.batch:
            self._session.edit(
                "Show all the data", setup=self._setup_for_all(), batch=replace(batch, shown=None)
            )

    def _export(self) -> None:
        batch = self._session.document.batch
        if batch and (path := ask_where(self, "Table", Path("many fits.csv"))):
            done = f"The table is saved as {path.name}."
            self._saving.start(
                lambda _: batch.results.to_csv(path),
                lambda _: self._say(done, "good"),
                self._refuse,
                label="Exporting",
            )

    def _start_afresh(self) -> None:
        self._fitting.cancel()
        self.chooser.forget()
        self._listed = None
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document = self._session.document
        batch, listed = document.batch, self._listed
        self.chooser.offer(self._setup_for_all())
        self._plots.setVisible(batch is not None)
        self.export_button.setEnabled(batch is not None)
        self._listed = batch
        if batch is None:
            self.table.show_results(NO_RESULTS)
            self._say(_INVITATION, "accent")
            return
        results = batch.results
        if listed is None or results is not listed.results:
            self.chooser.adopt(batch.selection)
            self.table.show_results(results)
            self.trend.show_results(results)
        is_fresh, overall = batch.answers(document.setup), results.overall
        self._mark(batch.shown, document.fit if is_fresh and batch.shown is not None else None)
        self.back_button.setVisible(batch.shown is not None and bool(batch.selection.group or results.shared))
        if not is_fresh:
            self._say(_STALE, "warn")
        else:
            self._say(
                f"{results.summary}. {overall.message if overall else ''}",
                "good" if results.good.all() else "warn",
            )

    def _mark(self, which: int | None, fit: Fit | None) -> None:
        self.table.mark(which)
        self.trend.mark(which)
        self.set_plot.show_fit(fit, self._session.document.view)
        results = self.table.content.results
        is_failure = which is not None and results.verdicts[which] is None
        self.caption.setWordWrap(is_failure)
        restyle(self.caption, "muted" if which is None else "bad" if is_failure else "heading")
        if which is None:
            self.caption.setText("Click a row to see its fit, here and in the main window.")
        else:
            self.caption.setText(results.messages[which] if is_failure else results.labels[which])

    def _refuse(self, error: InputError) -> None:
        self._say(str(error), "bad")

    def _say(self, text: str, tone: str) -> None:
        self.status.setText(text)
        restyle(self._banner, f"card-{tone}")

    def _show_busy(self, is_busy: bool) -> None:
        self.fit_button.setText("Cancel" if is_busy else "Fit all")
        restyle(self.fit_button, "" if is_busy else "primary")
