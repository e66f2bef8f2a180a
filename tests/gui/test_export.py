"""The figure, the reports and the animation, exported from the real window."""

import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QSpinBox

from fitscope import InputError, record_fit
from fitscope.data import Dataset, Table
from fitscope.export.picture import Mark, picture_of, place_legend
from fitscope.export.subject import Subject
from fitscope.project.document import Document, View
from fitscope.project.figure_style import FigureStyle, LegendPlace
from fitscope.project.recording import record
from fitscope.project.setup import Setup
from fitscope_gui.core.theme import theme
from fitscope_gui.export import ExportMenu
from fitscope_gui.export.figure_dialog import FigureDialog
from fitscope_gui.export.formats import as_image
from fitscope_gui.export.registry import EXPORTS

X = np.linspace(0, 5, 40)
Y = 3 * np.exp(-X) + 1 + np.random.default_rng(0).normal(0, 0.05, 40)
MARKUP = "T<b>c</b> & <script>"


@pytest.fixture(scope="module")
def document():
    fit = record(Setup(Dataset.choose(Table.from_columns({"Time (s)": X, MARKUP: Y})), "a*exp(-k*x) + c"))
    return Document(fit.setup, fits=(fit,))


@pytest.fixture
def export(window, settle, document, tmp_path, monkeypatch):
    """Chooses an item of the Export menu, and gives the path that a file would go to."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    window.workspace.session.load(document)
    window.findChild(ExportMenu).aboutToShow.emit()

    def choose(kind):
        window.commands[f"export-{kind}"].trigger()
        settle()
        return tmp_path / f"out{EXPORTS[kind].suffix}"

    return choose


def texts_in(svg):
    return {node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_every_export_in_the_menu(export, document):
    for kind, entry in EXPORTS.items():
        QApplication.clipboard().clear()
        path = export(kind)
        if entry.is_copied:
            assert QApplication.clipboard().text() == entry.make(Subject(document))
            continue
        if kind == "animation":
            with Image.open(path) as film:
                assert film.n_frames == len(document.fit.history)
        elif kind == "report":
            figure = re.search(r'base64,([^"]+)"', path.read_text(encoding="utf-8"))[1]
            assert MARKUP in texts_in(base64.b64decode(figure))
        elif entry.suffix == ".pdf":
            assert path.read_bytes().startswith(b"%PDF")
            assert b"/Subtype /Image" not in path.read_bytes() or kind == "report-pdf"
        assert path.stat().st_size > 100
        path.unlink()


def test_the_figure_is_white_with_the_chosen_size_and_words(export, window, settle, qtbot):
    theme.choose("dark")
    window.commands["figure"].trigger()
    settle()
    dialog = window.findChild(FigureDialog)
    for name, value in {"width": 127, "height": 76, "dpi": 200}.items():
        dialog.findChild(QSpinBox, name).setValue(value)
    dialog.findChild(QCheckBox, "confidence_band").click()
    for old, new in (("Fit", "My <i>model"), ("Data", "")):
        dialog.label_fields[old].selectAll()
        qtbot.keyClick(dialog.label_fields[old], Qt.Key.Key_Delete)
        qtbot.keyClicks(dialog.label_fields[old], new)
    dialog.buttons["copy"].click()
    settle()
    assert QApplication.clipboard().image().size().toTuple() == (1000, 598)
    with Image.open(export("figure-png")) as image:
        assert (image.size, round(image.info["dpi"][0])) == ((1000, 598), 200)
        assert image.getpixel((2, 2)) == image.getpixel((500, 200)) == (255, 255, 255)
    svg = export("figure-svg").read_bytes()
    assert ElementTree.fromstring(svg).get("width") == "127mm"
    assert {"My <i>model", "Time (s)", MARKUP, "95% confidence"} <= texts_in(svg)
    assert not {"Fit", "Data"} & texts_in(svg)
    assert re.search(rb"/MediaBox \[0 0 360(\.0*)? 215", export("figure-pdf").read_bytes())
    assert window.workspace.session.document.result is not None
    theme.choose("light")


def test_a_stale_fit_is_not_exported(export, window):
    window.workspace.session.edit_setup("Formula", formula="a*x")
    assert not any(action.isEnabled() for action in window.findChild(ExportMenu).actions())


def test_the_figure_of_a_bad_fit_says_so():
    fit = record_fit("a*exp(-k*x)", X, Y, method="gd", max_steps=2, start={"a": 1, "k": 3})
    assert "Fit (unfinished)" in picture_of(Subject(fit)).texts


def test_the_legend_hides_no_data(document):
    panel = picture_of(Subject(document)).main
    assert place_legend(panel, 0.3, 0.3, 1.6) == (LegendPlace.TOP_RIGHT, panel)
    place, roomier = place_legend(panel, 1.0, 0.3, 1.6)
    dots = next(series for series in panel.series if series.mark is Mark.DOTS)
    depths = roomier.view(1, 1).pixels(dots.x, dots.y)[1]
    assert (depths if "top" in place else 1 - depths).min() >= 0.3 - 1e-9
    assert place_legend(panel, 0.9, 0.9, 1.6) == (LegendPlace.BESIDE, panel)


@pytest.mark.parametrize(
    ("x", "y", "style", "view"),
    [
        (X * 1e-12, Y * 1e100, FigureStyle(parameters=True), View(True, True)),
        (X, -Y, FigureStyle(width=40, height=30, font_size=30, title="\0\ud800" * 999), View(log_y=True)),
        (np.resize(X, 50_000), np.resize(Y, 50_000), FigureStyle(residuals=False), View()),
        (X * 0, Y * 0, FigureStyle(components=True, legend=LegendPlace.BESIDE), View()),
    ],
)
def test_awkward_figures_are_drawn(qapp, x, y, style, view):
    fit = record_fit("a + b*x", x, y, method="lm", check=False)
    subject = Subject(Document(fit.setup, fits=(fit,), figure=replace(style, dpi=72), view=view))
    assert not as_image(subject).isNull()
    assert texts_in(EXPORTS["figure-svg"].make(subject))


def test_a_huge_image_is_refused(qapp, document):
    with pytest.raises(InputError, match="limit for an image"):
        as_image(Subject(replace(document, figure=FigureStyle(width=500, height=500, dpi=1200))))
