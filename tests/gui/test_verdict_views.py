import numpy as np
import pytest

from fitscope.data import Dataset, Table
from fitscope.examples import EXAMPLES
from fitscope.project.document import Document
from fitscope.project.setup import Setup
from fitscope_gui.verdicts.derivatives import DerivativesDialog
from fitscope_gui.verdicts.why import WhyDialog


@pytest.mark.parametrize(
    ("lesson", "title", "marks"),
    [(2, "No barrier", ["Here", "Better fit"]), (3, "A barrier", ["Here", "Better fit", "Barrier"])],
)
def test_why_shows_a_barrier_or_none(window, workspace, fit, settle, lesson, title, marks):
    workspace.session.load(EXAMPLES[lesson].document())
    assert not window.commands["why"].isEnabled()
    fit()
    window.commands["why"].trigger()
    settle()
    dialog = window.findChild(WhyDialog)
    assert dialog.title.text().startswith(title)
    assert [mark[0] for mark in dialog.plot.landmarks.marks] == marks
    assert not dialog.grab().isNull()
    workspace.session.edit_setup("Edit", formula="a*x")
    assert not dialog.isVisible()


def test_the_derivatives_follow_the_formula(window, workspace, settle):
    x = np.linspace(0, 5, 30)
    workspace.session.load(
        Document(Setup(Dataset.choose(Table.from_columns({"x": x, "y": x**2})), "a*x^2 + b"))
    )
    window.commands["derivatives"].trigger()
    settle()
    dialog = window.findChild(DerivativesDialog)
    first = dialog.table.topLevelItem(0)
    assert [first.text(column) for column in range(4)] == ["a", "x^2", "25", "25"]
    assert first.text(4).startswith("Agrees")
    dialog.table.setCurrentItem(dialog.table.topLevelItem(1))
    assert dialog.plot.check.name == "b"
    workspace.session.edit_setup("Edit", formula="a*(x")
    settle()
    assert (dialog.table.topLevelItemCount(), dialog.plot.check) == (0, None)
    assert "Derived" not in dialog.caption.text()
