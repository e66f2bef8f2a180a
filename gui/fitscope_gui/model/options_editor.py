"""Edits one entrant's method and settings."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from fitscope.errors import InputError
from fitscope.optimizers import OPTIMIZERS
from fitscope.optimizers.method import Setting
from fitscope.options import AUTO, Options
from fitscope_gui.widgets.basic import clear, column, icon_button, label, panel, row, tooltip
from fitscope_gui.widgets.drop_down import DropDown
from fitscope_gui.widgets.number_field import NumberField

METHODS = {AUTO: ("Automatic", "Searches widely for the best fit, with no need of starting values.")} | {
    name: (method.label, method.help) for name, method in OPTIMIZERS.items()
}
_STEP_LIMIT = Setting("max_steps", "Step limit", "The run stops after this many steps.", None)
_SEED = Setting("seed", "Random seed", "Runs with the same seed are the same.", 0)
_SWITCHES = {
    "project": ("Solve linear parameters exactly", "Variable projection: the optimizer moves only the rest."),
    "check": (
        "Then look for a better fit",
        "Without this search, a local minimum cannot be told from the best.",
    ),
}


class OptionsEditor(QWidget):
    """Built from the settings that the method declares. The rarely needed ones unfold."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.options = Options()
        self._built_for: tuple[str, bool] | None = None
        self.method = DropDown()
        self.method.setMinimumContentsLength(12)
        self.method.setAccessibleName("Optimizer")
        for name, (text, tip) in METHODS.items():
            self.method.addItem(text, name)
            self.method.setItemData(self.method.count() - 1, tooltip(tip), Qt.ItemDataRole.ToolTipRole)
        self.more = icon_button("sliders-horizontal", "More settings", self._refresh, checkable=True)
        self.top = row(self.method, self.more, spacing=2)
        self.top.setStretch(0, 1)
        self.message = label(role="bad", wrap=True)
        self.fields: dict[str, NumberField] = {}
        self._switches: dict[str, QCheckBox] = {}
        self._details = column(spacing=4)
        self._box = column(self.top, self._details, self.message, spacing=4)
        self.setLayout(self._box)
        self.method.activated.connect(self._choose)

    def show_options(self, options: Options) -> None:
        self.options = options
        self._refresh()

    def add_line(self, widget: QWidget) -> None:
        self._box.insertWidget(1, widget)

    def refuse(self, error: InputError) -> None:
        self.message.setText(str(error).splitlines()[0])
        self.message.show()

    def _refresh(self) -> None:
        options = self.options
        self.message.hide()
        self.method.setCurrentIndex(self.method.findData(options.method))
        self.method.setToolTip(tooltip(METHODS[options.method][1]))
        if self._built_for != (options.method, self.more.isChecked()):
            self._build()
        values = {**options.settings, "max_steps": options.max_steps, "seed": options.seed or None}
        for name, field in self.fields.items():
            field.show_value(values.get(name))
        for name, switch in self._switches.items():
            switch.setChecked(getattr(options, name))

    def _build(self) -> None:
        options, is_unfolded = self.options, self.more.isChecked()
        self._built_for, self.fields, self._switches = (options.method, is_unfolded), {}, {}
        clear(self._details)
        basic = [setting for setting in options.declared if setting.name == "learning_rate"]
        for setting in (*options.declared, _STEP_LIMIT, _SEED) if is_unfolded else basic:
            usual = "auto" if setting.default is None else f"{setting.default:g}"
            field = self.fields[setting.name] = NumberField(setting.label, usual)
            field.setFixedWidth(110)
            field.committed.connect(partial(self._set_number, setting.name))
            line = panel(row(label(setting.label, "muted"), None, field))
            line.setToolTip(tooltip(setting.help))
            self._details.addWidget(line)
        for name, (text, tip) in _SWITCHES.items() if is_unfolded and options.method != AUTO else ():
            switch = self._switches[name] = QCheckBox(text)
            switch.setToolTip(tooltip(tip))
            switch.clicked.connect(partial(self._flip, name))
            self._details.addWidget(switch)

    def _choose(self) -> None:
        if self.method.currentData() != self.options.method:
            self._propose(method=self.method.currentData(), settings={})

    def _flip(self, name: str, _checked: bool = False) -> None:
        self._propose(**{name: self._switches[name].isChecked()})

    def _set_number(self, name: str, value: float | None) -> None:
        whole = int(value) if value is not None and value.is_integer() else value
        if name == _STEP_LIMIT.name:
            self._propose(max_steps=whole)
        elif name == _SEED.name:
            self._propose(seed=whole or 0)
        else:
            settings = {**self.options.settings, name: value}
            self._propose(settings={key: v for key, v in settings.items() if v is not None})

    def _propose(self, **changes: Any) -> None:
        try:
            options = replace(self.options, **changes)
        except InputError as error:
            self._refresh()
            self.refuse(error)
        else:
            self.edited.emit(options)
