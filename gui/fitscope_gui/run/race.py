"""The table of a race's entrants."""

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from fitscope.inference.rounding import significant
from fitscope.project.cures import promoted
from fitscope.project.document import Document
from fitscope.project.names import entrant_names
from fitscope_gui.core.theme import dot, theme
from fitscope_gui.run.frame import Track
from fitscope_gui.widgets.basic import tooltip
from fitscope_gui.workspace import Workspace

_COLUMNS = {
    "Entrant": "Double-click an entrant to make it the fit that is reported",
    "Steps": "Steps taken",
    "Evals": "Evaluations of the loss or its derivatives",
    "Time": "Time spent computing, without the waits between steps",
    "Loss": "Half the mean squared residual",
    "Verdict": "Point at a verdict for its evidence",
}


class RaceTable(QTableWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(0, len(_COLUMNS))
        self.setShowGrid(False)
        self.setIconSize(QSize(14, 14))
        self.setWordWrap(False)
        self.setAccessibleName("Race")
        self._session, self._runner = workspace.session, workspace.runner
        for place, (title, tip) in enumerate(_COLUMNS.items()):
            self.setHorizontalHeaderItem(place, item := QTableWidgetItem(title))
            item.setToolTip(tooltip(tip))
            item.setTextAlignment(_alignment(place))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setMinimumSectionSize(44)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self.refresh)
        self._runner.shown.connect(self._on_frame)
        self.cellActivated.connect(self._promote)
        theme.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _on_frame(self) -> None:
        if self.isVisible() and not self._runner.whole.is_live:
            self.refresh()
        elif self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def refresh(self) -> None:
        names, tracks = entrant_names(self._session.document.entrants()), self._runner.frame.tracks
        self.setRowCount(len(names))
        for index, name in enumerate(names):
            track = tracks[index] if index < len(tracks) else None
            items = [QTableWidgetItem(text) for text in (name, *_cells(track))]
            items[0].setToolTip(tooltip(name))
            items[0].setIcon(dot(theme.colours.of_series(index)))
            if track and track.result:
                is_good = track.result.verdict.is_good
                items[-1].setToolTip(tooltip(track.result.message))
                items[-1].setForeground(QColor(theme.colours.good if is_good else theme.colours.warn))
            for place, item in enumerate(items):
                item.setTextAlignment(_alignment(place))
                self.setItem(index, place, item)

    def _promote(self, index: int) -> None:
        if index:
            new = promoted(self._session.document, index)
            self._session.edit("Choose Entrant", setup=new.setup, rivals=new.rivals, fits=new.fits)


def _alignment(place: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if 0 < place < len(_COLUMNS) - 1 else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def _cells(track: Track | None) -> list[str]:
    if track is None:
        return [""] * (len(_COLUMNS) - 1)
    step, seconds = track.step, track.seconds
    return [
        f"{step.iteration:,}",
        f"{step.evaluations:,}" if step.evaluations else "",
        f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1e3:.0f} ms" if seconds else "",
        significant(step.loss, 4),
        track.result.verdict.replace("-", " ") if track.result else "",
    ]


class _RaceTab(QObject):
    """Shows the tab, and the main plot's legend, only while there are rivals."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._tabs, self._legend = workspace.shell.tabs, workspace.stage.legend
        self._page = workspace.shell.add_tab("Race", 30, lambda: RaceTable(workspace))
        self._tabs.setTabVisible(self._tabs.indexOf(self._page), False)
        workspace.session.changed.connect(self._on_document)

    def _on_document(self, old: Document, new: Document) -> None:
        self._legend.show_names(entrant_names(new.entrants()) if new.rivals else [])
        self._legend.setVisible(bool(new.rivals))
        if bool(new.rivals) != bool(old.rivals):
            is_current = self._tabs.currentWidget() is self._page
            self._tabs.setTabVisible(self._tabs.indexOf(self._page), bool(new.rivals))
            if new.rivals or is_current:
                self._tabs.setCurrentIndex(self._tabs.indexOf(self._page) if new.rivals else 0)


def install(workspace: Workspace) -> None:
    _RaceTab(workspace)
