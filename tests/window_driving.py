"""Documents to load into the window, and ways of acting on it as a person does."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QAbstractButton

from fitscope.data import Dataset, Table
from fitscope.options import Options
from fitscope.project.document import Document
from fitscope.project.setup import Setup
from fitscope_gui.model.formula import FormulaField


def decay(formula="a*exp(-k*x) + c", **more_columns):
    x = np.linspace(0, 5, 40)
    y = 3 * np.exp(-0.7 * x) + 1 + np.random.default_rng(0).normal(0, 0.02, len(x))
    return Document(Setup(Dataset.choose(Table.from_columns({"t": x, "signal": y, **more_columns})), formula))


def endless():
    """Gradient descent at a rate so low that it never arrives."""
    setup = decay().setup.starting_at({"a": 1.0, "k": 1.0, "c": 0.0})
    return Document(replace(setup, options=Options("gd", {"learning_rate": 1e-9}, max_steps=10**9)))


def type_formula(qtbot, window, text):
    field = window.findChild(FormulaField)
    field.selectAll()
    qtbot.keyClicks(field, text)
    return field


def press(parent, text):
    buttons = parent.findChildren(QAbstractButton)
    next(b for b in buttons if b.text().replace("&", "") == text and not b.isHidden()).click()
