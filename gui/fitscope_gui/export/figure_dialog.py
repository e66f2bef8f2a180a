"""Shows the figure as it will be exported, beside its labels and size."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from fitscope.errors import InputError
from fitscope.export.picture import picture_of
from fitscope.export.registry import Export
from fitscope.progress import Progress
from fitscope.project.figure_style import LIMITS, FigureStyle, LegendPlace
from fitscope_gui.export.exporter import copy_figure, run_export, subject_of
from fitscope_gui.export.formats import image_of, pixel_size
from fitscope_gui.export.registry import EXPORTS, FIGURE
from fitscope_gui.widgets.basic import button, column, label, panel, row, size_window, tooltip
from fitscope_gui.workspace import Workspace

_NUMBERS = {
    "width": ("Width", " mm"),
    "height": ("Height", " mm"),
    "dpi": ("Resolution", " dpi"),
    "font_size": ("Text size", " pt"),
}
_SWITCHES = {
    "figure": {
        "residuals": "Residuals",
        "parameters": "Parameter values",
        "components": "Components",
        "excluded": "Excluded points",
        "zoomed": "Zoom as the plot",
    },
    "analysis": {"confidence_band": "Confidence band", "prediction_band": "Prediction band"},
}


class FigureDialog(QDialog):
    """Its choices are part of the document, so they are saved and can be undone."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self.setWindowTitle("Export Figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._session, self._lane = workspace, workspace.session, workspace.jobs.lane()
        self.preview, self._pixels = label(wrap=True), label(role="muted")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.preview.setAccessibleName("Preview of the figure")
        self.label_fields: dict[str, QLineEdit] = {}
        self._labels = column(self._title_field(), spacing=4)
        self.buttons = {
            "copy": button("Copy", self._copy, glyph="copy", tip="Copy the image to the clipboard")
        }
        for export in reversed([export for export in EXPORTS.values() if export.group == FIGURE]):
            self.buttons[export.kind] = button(f"Save {export.title}…", partial(self._save, export))
        self.buttons["figure-png"].setProperty("role", "primary")
        body = row(panel(column(self.preview, margin=10), "card"), self._side(), spacing=8)
        body.setStretch(0, 1)
        foot = row(button("Close", self.reject, role="quiet"), self._pixels, None, *self.buttons.values())
        self.setLayout(column(body, foot, spacing=10, margin=12))
        size_window(self, 1000, 620)
        self._session.changed.connect(self._refresh)
        self.finished.connect(self._lane.cancel)

    @property
    def _style(self) -> FigureStyle:
        return self._session.document.figure

    def _side(self) -> QWidget:
        form, switches = QFormLayout(), QGridLayout()
        for name, (title, unit) in _NUMBERS.items():
            low, high = LIMITS[name]
            box = QSpinBox(minimum=low, maximum=high, suffix=unit, value=getattr(self._style, name))
            box.setObjectName(name)
            box.valueChanged.connect(partial(self._set, "figure", name))
            form.addRow(title, box)
        legend = QComboBox()
        legend.addItems([corner.capitalize() for corner in LegendPlace])
        legend.setCurrentIndex(list(LegendPlace).index(self._style.legend))
        legend.currentIndexChanged.connect(
            lambda index: self._set("figure", "legend", list(LegendPlace)[index])
        )
        form.addRow("Legend", legend)
        for part, titles in _SWITCHES.items():
            for name, title in titles.items():
                switch = QCheckBox(title)
                switch.setObjectName(name)
                switch.setChecked(getattr(getattr(self._session.document, part), name))
                switch.toggled.connect(partial(self._set, part, name))
                switches.addWidget(switch, *divmod(switches.count(), 2))
        parts = {"Layout": form, "Show": switches, "Labels": self._labels}
        sections = (column(label(title, "heading"), layout) for title, layout in parts.items())
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content = panel(column(*sections, None, spacing=14, margin=12))
        scroll.setWidget(content)
        scroll.setFixedWidth(content.sizeHint().width() + 20)
        return panel(column(scroll, margin=1), "card")

    def _title_field(self) -> QLineEdit:
        field = QLineEdit(self._style.title, placeholderText="Title (none)")
        field.setAccessibleName("Title")
        field.textEdited.connect(partial(self._set, "figure", "title"))
        return field

    def _set(self, part: str, name: str, value: Any) -> None:
        changed = replace(getattr(self._session.document, part), **{name: value})
        self._session.edit("Figure", merge="figure", **{part: changed})

    def _reword(self, text: str, wording: str) -> None:
        self._set("figure", "labels", {**self._style.labels, text: wording})

    def _refresh(self) -> None:
        style, subject, ratio = self._style, subject_of(self._workspace), self.devicePixelRatioF()
        size, room = pixel_size(style, style.dpi), self.preview.size()
        self._pixels.setText(f"{size.width():,} × {size.height():,} pixels")
        dpi = 25.4 * ratio * min(room.width() / style.width, room.height() / style.height)

        def draw(progress: Progress) -> tuple[QImage, list[str]]:
            picture = picture_of(subject(progress))
            image = image_of(picture, style, max(dpi, 10))
            image.setDevicePixelRatio(ratio)
            return image, picture.texts

        self._lane.start(draw, self._show, self._show_refusal, interrupt=False)

    def _show(self, drawn: tuple[QImage, list[str]]) -> None:
        image, texts = drawn
        self.preview.setPixmap(QPixmap.fromImage(image))
        for text in texts:
            if text not in self.label_fields:
                field = self.label_fields[text] = QLineEdit(self._style.worded(text))
                field.setCursorPosition(0)
                field.setAccessibleName(text)
                field.setToolTip(tooltip(f"In place of “{text}”. Empty it to leave it out."))
                field.textEdited.connect(partial(self._reword, text))
                self._labels.addWidget(field)
        for text, field in self.label_fields.items():
            field.setVisible(text in texts)

    def _show_refusal(self, error: InputError) -> None:
        self.preview.setText(str(error))

    def _copy(self) -> None:
        copy_figure(self._workspace)
        self.accept()

    def _save(self, export: Export) -> None:
        if run_export(self._workspace, export):
            self.accept()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refresh()
