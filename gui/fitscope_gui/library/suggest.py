"""Suggest: the library's best models, each drawn over the user's data."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QStackedWidget

from fitscope.arrays import thinned
from fitscope.drawing import Viewport, extent
from fitscope.errors import InputError
from fitscope.library import LibraryModel, Suggestion, models, suggest_for
from fitscope.library.comparison import criterion_text
from fitscope.progress import Progress
from fitscope.project.document import Document
from fitscope.project.series import curve_at, fitted_points
from fitscope.words import counted
from fitscope_gui.library.cards import Card, CardGrid
from fitscope_gui.widgets.basic import button, column, label, panel, row, size_window
from fitscope_gui.widgets.lane_progress import LaneProgress
from fitscope_gui.workspace import Workspace

_MOST_DOTS = 400
_ABOUT = "Ranked by AICc, which weighs closeness of fit against the number of parameters. Within 2 is a tie."


class SuggestDialog(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self.setWindowTitle("Suggested Models")
        self._workspace, self._lane = workspace, workspace.jobs.lane()
        self.suggestions: list[Suggestion] = []
        self._asked: Document | None = None
        self._library: list[LibraryModel] = []
        self.grid = CardGrid("Suggested models", QSize(250, 150))
        self.status, self._bar = label(wrap=True), LaneProgress(self._lane)
        self._formula, self._remark = label(wrap=True), label(role="muted", wrap=True)
        self.use_button = button("Fit this model", self._use, role="primary")
        self.use_button.setDefault(True)
        self._pages = QStackedWidget()
        self._pages.addWidget(panel(column(None, self.status, self._bar, None, spacing=12, margin=120)))
        self._pages.addWidget(self.grid)
        about = column(self._formula, self._remark, spacing=2)
        foot = row(about, button("Cancel", self.reject), self.use_button, spacing=8)
        foot.setStretch(0, 1)
        box = column(
            label(_ABOUT, "muted", wrap=True),
            panel(column(self._pages, margin=6), "card"),
            foot,
            spacing=8,
            margin=12,
        )
        box.setStretch(1, 1)
        self.setLayout(box)
        size_window(self, 860, 570)
        self.grid.currentRowChanged.connect(self._describe)
        self.grid.itemDoubleClicked.connect(self._use)
        self.finished.connect(self._lane.cancel)
        workspace.session.changed.connect(self._on_document)

    def present(self) -> None:
        """Shows the last ranking if it still holds, and otherwise makes one."""
        is_current = self._still_holds(self._workspace.session.document) and self._library == models()
        if not (self.suggestions and is_current):
            self._start()
        self.show()
        self.raise_()
        self.activateWindow()

    def _still_holds(self, document: Document) -> bool:
        asked, setup = self._asked, document.setup
        return (
            asked is not None
            and asked.setup.dataset is setup.dataset
            and (asked.setup.weighting, asked.view) == (setup.weighting, document.view)
        )

    def _on_document(self, old: Document, new: Document) -> None:
        if self.isVisible() and not self._still_holds(new):
            self._start()

    def _start(self) -> None:
        document = self._asked = self._workspace.session.document
        self._library = models()

        def work(progress: Progress) -> tuple[list[Suggestion], list[Card]]:
            found = suggest_for(document.setup, progress)
            return found, _cards(found, document)

        self._show(([], []))
        self.status.setText("Fitting every model of the library to your data…")
        self._lane.start(work, self._show, self._refuse)

    def _refuse(self, error: InputError) -> None:
        self.status.setText(str(error))

    def _show(self, found: tuple[list[Suggestion], list[Card]]) -> None:
        self.suggestions, cards = found
        self.grid.show_cards(cards)
        self._pages.setCurrentIndex(1 if cards else 0)
        self.grid.setFocus()
        self._describe()

    @property
    def chosen(self) -> Suggestion | None:
        index = self.grid.currentRow()
        return self.suggestions[index] if 0 <= index < len(self.suggestions) else None

    def _describe(self) -> None:
        chosen = self.chosen
        self.use_button.setEnabled(chosen is not None)
        self._formula.setText(f"y = {chosen.model.formula}" if chosen else "")
        self._remark.setText(chosen.remark if chosen else "")

    def _use(self) -> None:
        if chosen := self.chosen:
            session = self._workspace.session
            self.accept()
            session.edit(f"Use {chosen.model.name}", setup=chosen.model.applied_to(session.setup))
            self._workspace.runner.start()


def _cards(suggestions: list[Suggestion], document: Document) -> list[Card]:
    dataset, logs = document.setup.dataset, (document.view.log_x, document.view.log_y)
    assert dataset.y_values is not None
    used = dataset.usable()
    x, y = dataset.x_values[used], dataset.y_values[used]
    rows = np.append(thinned(len(x), _MOST_DOTS), [x.argmin(), x.argmax(), y.argmin(), y.argmax()])
    grid = Viewport(extent([x], logs[0], 0), (0, 1), 1, 1, *logs).grid(400)
    cards = []
    for place, suggestion in enumerate(suggestions, 1):
        model, result = suggestion.model, suggestion.result
        is_doubtful = not result.verdict.is_good
        standing = f"ΔAICc {criterion_text(suggestion.delta_aicc)}  ·  {suggestion.weight:.0%}"
        detail = result.verdict if is_doubtful else counted(len(result.values), "parameter")
        curve = (
            fitted_points(dataset, result.step, 400) if model.columns else (grid, curve_at(result.step, grid))
        )
        cards.append(
            Card(
                f"{place}.  {model.name}",
                f"{standing}  ·  {detail}",
                curve,
                (x[rows], y[rows]),
                logs,
                is_doubtful,
            )
        )
    return cards
