"""Says in plain words where the fit stands, with a button for each cure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from fitscope.project.cures import at_better, cured
from fitscope.project.names import entrant_names
from fitscope.result import Result
from fitscope.verdicts.explanation import can_explain
from fitscope.verdicts.verdict import Cure, Remedy, Verdict
from fitscope_gui.run.runner import State
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import button, clear, column, label, restyle, row
from fitscope_gui.workspace import Workspace

Offer = tuple[str, Callable[[], object]]

_MOST_LINES = 4


@dataclass(frozen=True)
class Notice:
    headline: str
    detail: str
    tone: str = ""
    """good, warn, bad or accent."""
    offers: tuple[Offer, ...] = field(default=(), compare=False)
    about: Result | None = None
    """What the offers act on."""


class Banner(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._session, self._runner = workspace, workspace.session, workspace.runner
        self._refusal = ""
        self._shown: Notice | None = None
        self.headline, self.detail = label(role="heading", wrap=True), label(wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.detail)
        self.detail.setAutoFillBackground(False)
        self._scroll.viewport().setAutoFillBackground(False)
        self.offers = row()
        self.headline.setMinimumHeight(self.fontMetrics().height() + 12)  # a button's, so nothing jumps
        top = row(self.headline, self.offers)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._scroll, spacing=2))
        self.setContentsMargins(14, 5, 6, 6)
        self._runner.state_changed.connect(self._refresh)
        self._runner.refused.connect(self._refuse)
        self._session.changed.connect(self._forget_refusal)
        workspace.preview.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()

    def _fit_text(self) -> None:
        needed = self.detail.heightForWidth(self.contentsRect().width() - 10)
        self._scroll.setFixedHeight(min(needed, _MOST_LINES * self.fontMetrics().lineSpacing() + 4))

    def _refuse(self, message: str) -> None:
        self._refusal = message
        self._refresh()

    def _forget_refusal(self) -> None:
        self._refuse("")

    def _refresh(self) -> None:
        notice = self._notice()
        if notice == self._shown:
            return
        self._shown = notice
        self.headline.setText(notice.headline)
        self.detail.setText(notice.detail)
        restyle(self, f"card-{notice.tone}" if notice.tone else "card")
        restyle(self.detail, "" if notice.tone else "muted")
        if self.isAncestorOf(self.window().focusWidget()):  # or Qt hands the focus to any button
            self._workspace.stage.plot.setFocus()
        clear(self.offers)
        for index, (text, act) in enumerate(notice.offers):
            self.offers.addWidget(offer := button(text, act, role="" if index else "primary"))
            offer.show()
        self._fit_text()

    def _notice(self) -> Notice:
        runner, document = self._runner, self._session.document
        if runner.position is not None:
            offer = ("Continue from here", runner.continue_from_here)
            return Notice("Looking back.", "Every view shows the run as it stood at this step.", "", (offer,))
        if runner.state is not State.IDLE:
            return self._running_notice()
        if document.result and not self._refusal:
            return self._verdict_notice(document.result)
        if document.setup.dataset.y is None:
            return Notice(
                "No data to fit yet.", "Type or paste numbers into the table, and choose a y column."
            )
        if not document.setup.formula.strip():
            offers = tuple((text, partial(self._command, text.lower())) for text in ("Suggest", "Library"))
            detail = "Type a formula, pick one, or have one suggested."
            if len(document.setup.dataset.table.fields) > 2:
                detail += " To fit other columns, change x and y on the left."
            return Notice("Choose a model.", detail, "", offers)
        if problem := self._refusal or self._workspace.preview.error:
            return Notice("This cannot be fitted yet.", str(problem).splitlines()[0], "bad")
        if document.is_stale:
            detail = "The data, the model or a setting has changed since the last fit."
            return Notice("The result is out of date.", detail, "warn", (("Fit again", runner.start),))
        return Notice(
            "Ready to fit.", "Press Fit. No starting values are needed; the sliders are there to try."
        )

    def _running_notice(self) -> Notice:
        if self._runner.state is State.PAUSED:
            return Notice("Paused.", "Step forward, drag the timeline back, or change a setting.", "accent")
        if self._runner.state is State.JUDGING:
            return Notice(
                "Checking the answer…", "Looking for a better fit. Stop skips the search.", "accent"
            )
        entrants = self._session.document.entrants()
        if len(entrants) > 1:
            return Notice("Racing…", "Each entrant takes one step in turn.", "accent")
        is_search = entrants[0].options.method == "auto"
        detail = "Faint curves are the candidates still in the running." if is_search else ""
        return Notice("Fitting…", detail or f"{entrant_names(entrants)[0]} is taking its steps.", "accent")

    def _verdict_notice(self, result: Result) -> Notice:
        judgement = result.judgement
        offers: list[Offer] = [(cure.label, partial(self._apply, cure)) for cure in judgement.cures]
        if can_explain(result):
            offers.append(("Why?", partial(self._command, "why")))
        is_bad = result.verdict is Verdict.DIVERGED
        tone = "good" if result.verdict.is_good and not judgement.notes else "bad" if is_bad else "warn"
        entrants = self._session.document.entrants()
        who = f"{entrant_names(entrants)[0]}: " if len(entrants) > 1 else ""
        detail = " ".join([who + judgement.evidence, *judgement.notes])
        return Notice(judgement.headline, detail, tone, tuple(offers), result)

    def _command(self, name: str) -> None:
        self._workspace.shell.commands[name].trigger()

    def _apply(self, cure: Cure) -> None:
        session, fits = self._session, self._session.document.fits
        if cure.remedy is Remedy.GO_TO_BETTER:
            session.edit(cure.label, fits=(at_better(fits[0]), *fits[1:]))
        elif cure.remedy is Remedy.CONTINUE:
            self._runner.continue_from_here()
        else:
            session.edit(cure.label, setup=cured(session.setup, cure))
            self._runner.start()


def install(workspace: Workspace) -> None:
    insert(workspace.shell.above_plot, 10, Banner(workspace))
