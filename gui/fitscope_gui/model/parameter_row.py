"""One parameter: its result, its start with a slider, its lock, and folded away its bounds and tie."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from fitscope.drawing import to_resolution
from fitscope.project.setup import Parameter
from fitscope_gui.core.theme import icon
from fitscope_gui.widgets.basic import column, icon_button, label, row, tooltip
from fitscope_gui.widgets.folding import Lazy
from fitscope_gui.widgets.number_field import NumberField
from fitscope_gui.widgets.readout import Readout
from fitscope_gui.widgets.wheel import IgnoresWheel

_NOTCHES = 1000


class _Slider(IgnoresWheel, QSlider):
    pass


class _Limits(QWidget):
    def __init__(self, owner: ParameterRow) -> None:
        super().__init__()
        name = owner.name
        self.least, self.most = NumberField(f"Least {name}", "−∞"), NumberField(f"Greatest {name}", "∞")
        self.tie = QLineEdit(placeholderText="a formula in the others")
        self.tie.setAccessibleName(f"Tie {name}")
        bounds = row(label("From", "muted"), self.least, label("to", "muted"), self.most)
        self.setLayout(column(bounds, row(label("Equal to", "muted"), self.tie), spacing=4))
        self.setContentsMargins(0, 4, 0, 2)
        self.least.committed.connect(
            lambda v: owner.edited.emit(name, {"lower": -math.inf if v is None else v})
        )
        self.most.committed.connect(
            lambda v: owner.edited.emit(name, {"upper": math.inf if v is None else v})
        )
        self.tie.editingFinished.connect(lambda: owner.edited.emit(name, {"tie": self.tie.text().strip()}))
        self.show_parameter(owner.parameter)

    def show_parameter(self, parameter: Parameter) -> None:
        self.least.show_value(parameter.lower)
        self.most.show_value(parameter.upper)
        if not self.tie.hasFocus():
            self.tie.setText(parameter.tie)


class ParameterRow(QWidget):
    edited = Signal(str, object)
    """The name, and the fields of its Parameter to change."""
    slid = Signal(str, float)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.parameter, self.value = name, Parameter(), 1.0
        self._low = self._high = math.nan
        self.title, self.answer = (
            label(name if len(name) < 16 else name[:14] + "…", "heading"),
            Readout(right=True),
        )
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_NOTCHES)
        self.slider.setSingleStep(5)
        self.slider.setPageStep(50)
        self.slider.setAccessibleName(f"Slide {name}")
        self.start = NumberField(f"Start of {name}", "auto")
        self.start.setToolTip(tooltip("The starting value. Leave it empty to have it found."))
        self.start.setFixedWidth(84)
        self.lock = icon_button("lock-simple-open", f"Lock {name} at this value", self._lock, checkable=True)
        self.more = icon_button("dots-three", f"Bound or tie {name}", checkable=True)
        self.limits = Lazy(lambda: _Limits(self))
        self.limits.hide()
        controls = row(self.slider, self.start, row(self.lock, self.more, spacing=0))
        self.setLayout(column(row(self.title, self.answer), controls, self.limits, spacing=0))
        self.more.toggled.connect(self.limits.setVisible)
        self.slider.actionTriggered.connect(self._slide)
        self.slider.sliderReleased.connect(self._release)
        self.start.committed.connect(self._type)

    def show_parameter(self, parameter: Parameter, value: float | None, reach: float | None) -> None:
        """`value` is where an automatic start stands now, and `reach` how far the slider should go."""
        old, self.parameter = self.parameter, parameter
        value = value if parameter.start is None else parameter.start
        self.value = self.value if value is None or not math.isfinite(value) else value
        self.start.show_value(parameter.start)
        self.start.setPlaceholderText(f"= {parameter.tie}" if parameter.tie else "auto")
        for control in (self.slider, self.start, self.lock):
            control.setEnabled(not parameter.tie)
        if parameter.locked != self.lock.isChecked() or parameter.locked != old.locked:
            self.lock.setChecked(parameter.locked)
            self.lock.setIcon(
                icon("lock-simple-fill", "accent") if parameter.locked else icon("lock-simple-open")
            )
        limits = parameter.lower, parameter.upper, parameter.tie
        if limits != (old.lower, old.upper, old.tie):
            self.more.setChecked(True)
            self._low = math.nan
        if shown := self.limits.findChild(_Limits):
            shown.show_parameter(parameter)
        if not self.slider.isSliderDown():
            self._place_slider(reach or abs(self.value) or 1.0)

    def _place_slider(self, reach: float) -> None:
        """The range holds still while it suits the value, so that the handle stays where it was dropped."""
        width = self._high - self._low
        is_inside = self._low + 0.02 * width < self.value < self._high - 0.02 * width
        if self.parameter.start is None or not is_inside or not reach / 30 < width < 30 * reach:
            lower, upper = self.parameter.lower, self.parameter.upper
            if 0 < upper - lower < math.inf:
                self._low, self._high = lower, upper
            else:
                self._low, self._high = max(lower, self.value - reach), min(upper, self.value + reach)
        if 0 < (width := self._high - self._low) < math.inf:
            self.slider.setValue(round(_NOTCHES * min(max((self.value - self._low) / width, 0), 1)))

    def _slide(self) -> None:
        notch = (self._high - self._low) / _NOTCHES
        if 0 < notch < math.inf:
            self.slid.emit(self.name, to_resolution(self._low + notch * self.slider.sliderPosition(), notch))

    def _release(self) -> None:
        self._place_slider((self._high - self._low) / 2)

    def _type(self, value: float | None) -> None:
        self.edited.emit(self.name, {"start": value, "locked": self.parameter.locked and value is not None})

    def _lock(self) -> None:
        self.edited.emit(self.name, {"locked": self.lock.isChecked(), "start": self.value})
