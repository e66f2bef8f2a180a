"""The Calculate section: derived quantities, and readings off the curve."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QWidget

from fitscope.errors import InputError
from fitscope.inference.calibration import Reading
from fitscope.inference.rounding import significant
from fitscope.problem.inputs import numbers_in
from fitscope_gui.results.summarizer import Summarizer
from fitscope_gui.results.table import ESTIMATE_FIELDS, Row, ValueTable, exact_estimate
from fitscope_gui.widgets.basic import column, icon_button, label, panel, restyle, row, tooltip
from fitscope_gui.widgets.folding import scroll_to
from fitscope_gui.widgets.wheel import IgnoresWheel

_MOST_LINES = 4


def _lines_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))


class _Count(IgnoresWheel, QSpinBox):
    pass


class Question(QWidget):
    """A box for one field of the analysis, with the answers beneath it."""

    def __init__(
        self,
        summarizer: Summarizer,
        field: str,
        title: str,
        example: str,
        read: Callable[[str], tuple[Any, ...]],
    ) -> None:
        super().__init__()
        self._summarizer, self._field, self._title, self._read = summarizer, field, title, read
        self._asked: tuple[Any, ...] = ()
        self.box = QPlainTextEdit(placeholderText=example, tabChangesFocus=True)
        self.box.setAccessibleName(title)
        self.table, self.remark = ValueTable(title), label("", "warn", wrap=True)
        self._copy = icon_button("copy", "Copy in full precision", self.table.copy)
        self.setLayout(
            column(row(label(title, "muted"), None, self._copy), self.box, self.table, self.remark, spacing=3)
        )
        self._follow_document()
        self._fit_height()
        self.box.textChanged.connect(self._on_text)
        summarizer.session.changed.connect(self._follow_document)

    def answer(
        self, heading: Sequence[str], rows: Sequence[Row], exact_heading: Sequence[str], remark: str
    ) -> None:
        self.table.show_rows(heading, rows, exact_heading)
        self._copy.setVisible(bool(rows))
        self._remark(remark)
        if self.box.hasFocus():
            scroll_to(self, self.box)

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))

    def _on_text(self) -> None:
        self._fit_height()
        try:
            self._asked = self._read(self.box.toPlainText())
        except InputError as error:
            restyle(self.box, "invalid")
            self.answer((), (), (), str(error))
            return
        if self.box.property("role"):
            restyle(self.box, "")
            self._remark("")
        self._summarizer.ask(f"Edit {self._title}", **{self._field: self._asked})

    def _follow_document(self) -> None:
        if (asked := getattr(self._summarizer.analysis, self._field)) != self._asked:
            self._asked = asked
            self.box.setPlainText("\n".join(map(str, asked)))

    def _fit_height(self) -> None:
        lines = min(self.box.blockCount(), _MOST_LINES)
        self.box.setFixedHeight(lines * self.box.fontMetrics().lineSpacing() + 20)


class CalculatePanel(QWidget):
    def __init__(self, summarizer: Summarizer) -> None:
        super().__init__()
        self._summarizer = summarizer
        self.derived = Question(
            summarizer, "derived", "Derived quantities", "e.g. half_life = ln(2)/k", _lines_in
        )
        self.y_at_x = Question(summarizer, "at_x", "y at x", "Type or paste values of x", numbers_in)
        self.x_at_y = Question(summarizer, "at_y", "x at y", "Type or paste the unknowns' y", numbers_in)
        self.replicates = _Count(maximum=10_000)
        self.replicates.setSpecialValueText("exact")
        self.replicates.setKeyboardTracking(False)
        self.replicates.setAccessibleName("Measurements behind each y")
        self.replicates.setToolTip(tooltip("How many measurements each y is the mean of. Zero means exact."))
        self._replicates_row = panel(row(label("Measurements behind each y", "muted"), None, self.replicates))
        self._stale = label("Fit again to see the answers.", "warn", wrap=True)
        self.setLayout(
            column(self._stale, self.derived, self.y_at_x, self.x_at_y, self._replicates_row, spacing=8)
        )
        summarizer.changed.connect(self._show)
        self._show()
        self.replicates.valueChanged.connect(
            lambda count: summarizer.ask("Change Replicates", replicates=count)
        )

    def _show(self) -> None:
        analysis, is_stale = self._summarizer.analysis, self._summarizer.is_stale
        summary = None if is_stale else self._summarizer.summary
        self._stale.setVisible(is_stale)
        self.replicates.setValue(analysis.replicates)
        self._replicates_row.setVisible(bool(analysis.at_y))
        if summary is None:
            for question in (self.derived, self.y_at_x, self.x_at_y):
                question.answer((), (), (), "")
            return
        interval = summary.interval_label
        rows = [
            Row((e.name, e.text), exact_estimate(e), e.note or f"{interval}: {e.interval_text}", bool(e.note))
            for e in summary.derived
        ]
        problems = [f"{e.name}: {e.note}" for e in summary.derived if not math.isfinite(e.value)]
        self.derived.answer(("Name", "Value"), rows, ESTIMATE_FIELDS, "\n".join(problems[:3]))
        _answer(self.y_at_x, ("x", "y", interval), summary.y_at_x)
        _answer(self.x_at_y, ("y", "x", interval), summary.x_at_y)


def _answer(question: Question, heading: tuple[str, str, str], readings: Sequence[Reading]) -> None:
    rows = [
        Row(
            (significant(r.given), r.text, r.interval_text),
            (r.given, r.value, r.low, r.high, r.note),
            r.note,
            bool(r.note),
        )
        for r in readings
    ]
    notes = list(
        dict.fromkeys(f"{heading[0]} = {significant(r.given)}: {r.note}" for r in readings if r.note)
    )
    remark = "\n".join(notes[:3] + [f"and {len(notes) - 3:,} more"] * (len(notes) > 3))
    question.answer(heading, rows, (*heading[:2], "Low", "High", "Note"), remark)
