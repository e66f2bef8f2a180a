"""The derived partial derivatives, each beside its finite-difference check."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem

from fitscope.arrays import thinned
from fitscope.drawing import extent
from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope.project.document import Document
from fitscope.verdicts.slopes import SlopeCheck, check_slopes
from fitscope_gui.core.theme import theme
from fitscope_gui.plots.layers import Line, Lines, Points
from fitscope_gui.plots.plot import Plot
from fitscope_gui.widgets.basic import button, column, label, panel, row, size_window, tooltip
from fitscope_gui.widgets.legend import Legend
from fitscope_gui.workspace import Workspace

_COLUMNS = ("Parameter", "Derivative of the model", "Derived", "Finite difference", "Check")
_LONGEST_FORMULA = 2000
_DOTS = 60


class SlopePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.line, self.dots = Lines(self, 10), Points(self, 11)
        self.check: SlopeCheck | None = None

    def show_check(self, check: SlopeCheck | None) -> None:
        self.check = check
        if check:
            self.x_axis.set_title(check.x_name)
            self.y_axis.set_title(f"∂f/∂{check.name}")
            self.set_view(extent([check.x]), extent([check.derived, check.differenced], margin=0.1))
        self.redraw()

    def redraw(self) -> None:
        if (check := self.check) is None:
            self.line.show_lines([])
            self.dots.show_points()
            return
        few = thinned(len(check.x), _DOTS)
        self.line.show_lines([Line(check.x, check.derived, self.colours.of_series(0))])
        self.dots.show_points(check.x[few], check.differenced[few], self.colours.of_series(1), 7, hollow=True)


class DerivativesDialog(QDialog):
    """It follows the document: the fitted values if there is a result, or else the start."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._session, self._lane = workspace.session, workspace.jobs.lane()
        self.checks: list[SlopeCheck] = []
        self.caption, self.plot, legend = label(role="muted", wrap=True), SlopePlot(), Legend()
        legend.show_names(["Derived", "Finite difference"])
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Partial derivatives")
        self.table.setHeaderLabels(_COLUMNS)
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(116)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        layout = column(label("Partial derivatives", "heading"), self.caption, margin=14)
        layout.addWidget(panel(column(self.table, margin=6), "card"), 2)
        layout.addWidget(panel(column(legend, self.plot, margin=6), "card"), 3)
        layout.addLayout(row(None, button("Close", self.reject)))
        self.setLayout(layout)
        self.setWindowTitle("Check Derivatives")
        size_window(self, 820, 580)
        self.table.currentItemChanged.connect(self._plot_current)
        self._session.changed.connect(self._follow)
        theme.changed.connect(self._fill)
        self.finished.connect(self._lane.cancel)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            document = self._session.document
            self._lane.start(
                lambda progress: _check(document, progress),
                self._show,
                self._refuse,
                label="Checking the derivatives",
            )

    def _show(self, checks: list[SlopeCheck]) -> None:
        self.checks = checks
        place = "fitted" if self._session.document.result else "starting"
        self.caption.setText(
            f"Derived from the formula, and checked by nudging each parameter from its {place} value. "
            "The numbers are taken where each derivative is largest."
            if checks
            else "Every parameter is locked or tied, so there is nothing to derive."
        )
        self._fill()

    def _refuse(self, error: InputError) -> None:
        self._show([])
        self.caption.setText(str(error))

    def _fill(self) -> None:
        chosen = max(self.table.currentIndex().row(), 0)
        self.table.clear()
        for check in self.checks:
            formula = check.formula[:_LONGEST_FORMULA] + "…" * (len(check.formula) > _LONGEST_FORMULA)
            numbers = (f"{values[check.telling]:.10g}" for values in (check.derived, check.differenced))
            item = QTreeWidgetItem(self.table, [check.name, formula, *numbers, check.finding])
            item.setSizeHint(1, QSize(0, self.fontMetrics().height() + 10))
            item.setToolTip(1, tooltip(formula))
            item.setForeground(4, QColor(theme.colours.good if check.agrees else theme.colours.warn))
        if current := self.table.topLevelItem(min(chosen, len(self.checks) - 1)):
            self.table.setCurrentItem(current)
        self._plot_current()

    def _plot_current(self) -> None:
        index = self.table.currentIndex().row()
        self.plot.show_check(self.checks[index] if 0 <= index < len(self.checks) else None)


def _check(document: Document, progress: Progress) -> list[SlopeCheck]:
    setup, result = document.setup, document.result
    return check_slopes(
        setup.problem(), result.params if result else setup.run(progress).first.params, progress
    )
