"""The Weighting section: how much each point counts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from fitscope.problem.weighting import Loss, Weights
from fitscope_gui.core.session import Session
from fitscope_gui.widgets.basic import label, tooltip
from fitscope_gui.widgets.drop_down import DropDown
from fitscope_gui.widgets.number_field import NumberField

_WEIGHTS = {
    Weights.AUTO: ("Automatic", "By the sigma columns if any are chosen, and otherwise none."),
    Weights.NONE: ("None", "Every point counts the same. Any sigma column is ignored."),
    Weights.SIGMA: ("Sigma column", "Each point counts by 1/sigma². Choose the column beside the data."),
    Weights.RELATIVE: ("Relative", "For noise that is a fixed percentage of y."),
    Weights.POISSON: ("Poisson counts", "For counted events, however few. Empty bins count too."),
}
_LOSSES = {
    Loss.SQUARED: ("Least squares", "Best where there are no outliers."),
    Loss.HUBER: ("Huber", "Beyond the scale, a point pulls no harder however far away it lies."),
    Loss.SOFT_L1: ("Soft L1", "Like Huber, with a smooth changeover."),
    Loss.CAUCHY: ("Cauchy", "The further away a point lies, the less it pulls. For gross outliers."),
}


class WeightingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.weights, self.loss = _choices("Weights", _WEIGHTS), _choices("Loss", _LOSSES)
        self.scale = NumberField("Scale of the loss", "from the data")
        self.scale.setToolTip(
            tooltip("The residual at which discounting starts: in sigmas, or else in y's unit.")
        )
        self.rescale = QCheckBox("Rescale errors to the scatter")
        self.rescale.setToolTip(tooltip("For sigmas that are only in the right proportion to each other."))
        self._hint = label("", "muted", wrap=True)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, field in (("Weights", self.weights), ("Loss", self.loss), ("Scale", self.scale)):
            self._form.addRow(label(name, "muted"), field)
        self._form.addRow(self.rescale)
        self._form.addRow(self._hint)
        self.weights.activated.connect(lambda index: self._edit(weights=list(_WEIGHTS)[index]))
        self.loss.activated.connect(lambda index: self._edit(loss=list(_LOSSES)[index]))
        self.scale.committed.connect(lambda scale: self._edit(loss_scale=scale))
        self.rescale.clicked.connect(lambda on: self._edit(scale_errors=on))
        session.changed.connect(self._show)
        self._show()

    def _edit(self, **changes: Any) -> None:
        old = self._session.setup.weighting
        if (weighting := replace(old, **changes)) != old:
            self._session.edit_setup("Change the Weighting", weighting=weighting)

    def _show(self) -> None:
        weighting = self._session.setup.weighting
        is_robust = weighting.loss != Loss.SQUARED
        has_sigma = "sigma" in weighting.keywords(self._session.setup.dataset)
        self.weights.setCurrentIndex(list(_WEIGHTS).index(weighting.weights))
        self.loss.setCurrentIndex(list(_LOSSES).index(weighting.loss))
        self.scale.show_value(weighting.loss_scale)
        self.rescale.setChecked(weighting.scale_errors)
        self._form.setRowVisible(self.scale, is_robust)
        self._form.setRowVisible(
            self.rescale, weighting.weights == Weights.POISSON or (has_sigma and not is_robust)
        )
        self._hint.setText(_LOSSES[weighting.loss][1] if is_robust else _WEIGHTS[weighting.weights][1])


def _choices(name: str, choices: Mapping[Any, tuple[str, str]]) -> QComboBox:
    box = DropDown()
    box.setAccessibleName(name)
    for index, (text, tip) in enumerate(choices.values()):
        box.addItem(text)
        box.setItemData(index, tooltip(tip), Qt.ItemDataRole.ToolTipRole)
    return box
