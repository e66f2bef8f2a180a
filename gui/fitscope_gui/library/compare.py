"""The Compare section: fits that the user has kept, ranked beside the present one."""

import math
from dataclasses import replace
from functools import partial
from operator import is_

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QProgressBar, QVBoxLayout, QWidget

from fitscope.library import Compared, compare
from fitscope.library.comparison import criterion_text
from fitscope.project.document import Document, Fit
from fitscope.result import Result
from fitscope_gui.core.session import Session
from fitscope_gui.library.keeping import unkept
from fitscope_gui.widgets.basic import clear, column, icon_button, label, panel, row, tooltip
from fitscope_gui.workspace import Workspace


class ComparePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._session, self._lane = workspace, workspace.session, workspace.jobs.lane()
        self._results: list[Result] = []
        self.rows: list[Compared] = []
        """Each is named by the index of its fit."""
        self._box = column(spacing=6)
        self.setLayout(self._box)
        self._session.changed.connect(self._on_document)
        self._refresh()

    def _fits(self) -> list[Fit]:
        document = self._session.document
        present = unkept(document)
        return [
            *document.kept,
            *([replace(present, name="Present fit")] if present and document.kept else []),
        ]

    def _on_document(self, old: Document, new: Document) -> None:
        if new.kept is not old.kept or new.result is not old.result:
            self._refresh()

    def _refresh(self) -> None:
        results = [fit.result for fit in self._fits()]
        if len(results) != len(self._results) or not all(map(is_, results, self._results)):
            self._results, self.rows = results, []
            named = {str(index): result for index, result in enumerate(results)}
            self._lane.start(partial(compare, named), self._take, label="Comparing the fits")
        self._fill()

    def _take(self, rows: list[Compared]) -> None:
        self.rows = rows
        self._fill()

    def _fill(self) -> None:
        clear(self._box)
        fits, group = self._fits(), 0
        if not fits:
            self._box.addWidget(
                label("Keep a fit, then fit another model to compare them.", "muted", wrap=True)
            )
        for index, compared in {r.index: r for r in self.rows}.items() or dict.fromkeys(
            range(len(fits))
        ).items():
            if compared and compared.group != group:
                group = compared.group
                self._box.addWidget(label("On other points or weights, so ranked apart:", "warn", wrap=True))
            self._box.addWidget(self._card(index, fits, compared))

    def _card(self, index: int, fits: list[Fit], compared: Compared | None) -> QWidget:
        fit, document = fits[index], self._session.document
        is_present = fit.result is document.result
        lines = column(self._head(index, fit, is_present), spacing=4, margin=8)
        if compared and sum(other.group == compared.group for other in self.rows) > 1:
            _add_standing(lines, compared, fits)
        if not fit.result.verdict.is_good:
            lines.addWidget(label(fit.result.judgement.headline, "warn", wrap=True))
        card = panel(lines, "card-accent" if is_present else "card")
        figures = (
            f"\nAICc {s.aicc:.2f}, BIC {s.bic:.2f}, RSS {s.rss:.6g}"
            if compared and (s := fit.result.statistics)
            else ""
        )
        card.setToolTip(tooltip(fit.setup.formula[:1000] + figures))
        return card

    def _head(self, index: int, fit: Fit, is_present: bool) -> QHBoxLayout:
        if index == len(self._session.document.kept):
            return row(label(fit.name, "heading"))
        name = QLineEdit(fit.name, maxLength=80, cursorPosition=0)
        name.setAccessibleName("Name of the kept fit")
        name.editingFinished.connect(lambda: _rename(self._session, fit, name.text().strip()))
        back = icon_button("arrow-u-up-left", "Bring this fit back", partial(self._bring_back, fit))
        back.setEnabled(not is_present)
        return row(
            name, back, icon_button("x", "Remove this fit", partial(_remove, self._session, fit)), spacing=2
        )

    def _bring_back(self, fit: Fit) -> None:
        if fit.setup.dataset != self._session.setup.dataset:
            self._workspace.shell.notify("The fit came back with its own data. Undo returns to yours.")
        self._session.edit("Bring Back Fit", setup=fit.setup, fits=(replace(fit, name=""),), rivals=())


def _add_standing(lines: QVBoxLayout, compared: Compared, fits: list[Fit]) -> None:
    deltas = f"ΔAICc {criterion_text(compared.delta_aicc)}  ·  ΔBIC {criterion_text(compared.delta_bic)}"
    lines.addLayout(row(label(deltas), None, weight := label(role="heading")))
    if not math.isnan(compared.weight):
        weight.setText(f"{compared.weight:.0%}")
        bar = QProgressBar(textVisible=False, value=round(100 * compared.weight))
        bar.setAccessibleName("Akaike weight")
        bar.setToolTip(tooltip("The Akaike weight: this fit's share of the support"))
        lines.addWidget(bar)
    if compared.simpler is not None:
        against = fits[int(compared.simpler)].name
        lines.addWidget(label(f"Against {against}:\n{compared.f_test}", "muted", wrap=True))


def _rename(session: Session, fit: Fit, name: str) -> None:
    kept = session.document.kept
    if name and name != fit.name and any(other is fit for other in kept):
        session.edit("Rename Fit", kept=tuple(replace(f, name=name) if f is fit else f for f in kept))


def _remove(session: Session, fit: Fit) -> None:
    session.edit("Remove Fit", kept=tuple(f for f in session.document.kept if f.result is not fit.result))
