"""The model library: search it, read what a model's parameters mean, and pick one."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QScrollArea, QSpinBox

from fitscope.errors import InputError
from fitscope.library import MAX_DEGREE, LibraryModel, models, polynomial, remove_model
from fitscope.library.catalogue import matching
from fitscope.library.own import read_own_models
from fitscope_gui.core.theme import icon
from fitscope_gui.library.cards import Card, CardGrid, Series
from fitscope_gui.library.saving import ask_to_save
from fitscope_gui.widgets.basic import button, clear, column, label, panel, row, size_window
from fitscope_gui.workspace import Workspace

_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class Picker(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self.setWindowTitle("Model Library")
        self._workspace, self._lane = workspace, workspace.jobs.lane()
        self._all: list[LibraryModel] = []
        self._shown: list[LibraryModel] = []
        self._curves: dict[str, Series] = {}
        self.search = QLineEdit(placeholderText="Search: peak, EC50, half-life…", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the models")
        self.search.addAction(icon("magnifying-glass", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.installEventFilter(self)
        self.family = QComboBox(maxVisibleItems=20, minimumContentsLength=16)
        self.family.setAccessibleName("Family")
        self.grid = CardGrid("Models", QSize(150, 122))
        self.degree = QSpinBox(minimum=1, maximum=MAX_DEGREE, value=3)
        self.degree.setAccessibleName("Degree")
        self.message = label(role="bad", wrap=True)
        self.use_button = button("Use this model", self._use, role="primary")
        self.use_button.setDefault(True)
        self.remove_button = button("Remove", self._remove, glyph="trash", tip="Take it out of My models")
        self.save_button = button("Save my formula…", self._save, role="quiet", tip="Add it to My models")
        self._title, self._formula = label(role="heading", wrap=True), label(wrap=True)
        self._degree_row = panel(row(label("Degree"), self.degree, None))
        self._meanings = column(spacing=7)
        self._lay_out()
        self.search.textChanged.connect(self._filter)
        self.family.activated.connect(self._filter)
        self.grid.currentRowChanged.connect(self._describe)
        self.grid.itemDoubleClicked.connect(self._use)
        self.degree.valueChanged.connect(self._describe)

    def _lay_out(self) -> None:
        self._formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        formula = panel(column(self._formula, margin=8), "card-accent")
        about = QScrollArea(widgetResizable=True)
        about.setWidget(
            panel(column(self._title, self._degree_row, formula, self._meanings, None, spacing=10))
        )
        side = panel(column(about, self.remove_button, margin=12), "card")
        side.setFixedWidth(270)
        body = row(panel(column(self.grid, margin=6), "card"), side, spacing=8)
        foot = row(self.save_button, None, button("Cancel", self.reject), self.use_button)
        self.setLayout(
            column(row(self.search, self.family, spacing=8), body, self.message, foot, spacing=8, margin=12)
        )
        size_window(self, 960, 620)

    def present(self) -> None:
        self.search.clear()
        self._reload()
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrow keys move among the cards while the user is still typing."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _STEPS:
            step = _STEPS[event.key()]
            self.grid.setCurrentRow(max(0, min(self.grid.currentRow() + step, self.grid.count() - 1)))
            return True
        return False

    @property
    def chosen(self) -> LibraryModel | None:
        index = self.grid.currentRow()
        model = self._shown[index] if 0 <= index < len(self._shown) else None
        return polynomial(self.degree.value()) if model and model.any_degree else model

    def _reload(self) -> None:
        self._all = models()
        self.family.clear()
        self.family.addItems(["All families", *dict.fromkeys(model.family for model in self._all)])
        self.save_button.setEnabled(bool(self._workspace.session.setup.formula.strip()))
        self._say("\n".join(read_own_models()[1][:3]))
        self._filter()

    def _filter(self) -> None:
        family = self.family.currentText() if self.family.currentIndex() else ""
        found = matching(self._all, self.search.text())
        shown = self._shown = [model for model in found if model.family == family] or found
        self.grid.show_cards(self._cards())
        self._describe()
        self._lane.start(lambda _: {m.name: m.example_curve() for m in shown}, self._take_curves)

    def _cards(self) -> list[Card]:
        return [
            Card(
                m.name,
                "Any degree" if m.any_degree else "Mine  ·  " * m.is_own + m.formula,
                self._curves.get(m.name),
            )
            for m in self._shown
        ]

    def _take_curves(self, curves: dict[str, Series]) -> None:
        self._curves |= curves
        self.grid.cards = self._cards()
        self.grid.viewport().update()

    def _describe(self) -> None:
        model = self.chosen
        self.use_button.setEnabled(model is not None)
        self.remove_button.setVisible(model is not None and model.is_own)
        self._degree_row.setVisible(model is not None and self._shown[self.grid.currentRow()].any_degree)
        self._title.setText(model.name if model else "No model matches")
        self._formula.setText(f"y = {model.formula}" if model else "Any formula can be typed in the window.")
        clear(self._meanings)
        for name, meaning in model.meanings.items() if model else ():
            symbol = label(name, "heading")
            symbol.setMinimumWidth(48)
            line = row(column(symbol, None), label(meaning, "muted", wrap=True))
            line.setStretch(1, 1)
            self._meanings.addWidget(panel(line))

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    def _use(self) -> None:
        session, model = self._workspace.session, self.chosen
        if model is None:
            return
        try:
            session.edit(f"Use {model.name}", setup=model.applied_to(session.setup))
        except InputError as error:
            self._say(str(error))
        else:
            self.accept()

    def _save(self) -> None:
        if dialog := ask_to_save(self._workspace, self):
            dialog.accepted.connect(self.present)

    def _remove(self) -> None:
        if model := self.chosen:
            try:
                remove_model(model.name)
            except InputError as error:
                self._say(str(error))
            else:
                self._reload()
