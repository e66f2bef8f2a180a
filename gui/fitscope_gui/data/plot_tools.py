"""Selecting and excluding points with the mouse."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from fitscope.arrays import Indices
from fitscope.drawing import to_axis
from fitscope_gui.data.editor import Editor
from fitscope_gui.plots.stage import Tool
from fitscope_gui.workspace import Workspace

_LEVEL_PIXELS = 12


def add_plot_tools(workspace: Workspace, editor: Editor) -> None:
    stage, session = workspace.stage, workspace.session

    def point_at(x: float, y: float) -> Indices:
        data = editor.dataset
        row = None if data.y_values is None else stage.plot.view.nearest(data.x_values, data.y_values, (x, y))
        return np.array([] if row is None else [row], dtype=np.intp)

    def select(rows: Indices) -> None:
        adding = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        if QGuiApplication.keyboardModifiers() & adding:
            chosen = np.zeros(editor.dataset.table.n_rows, dtype=bool)
            chosen[rows] = chosen[session.selection] = True
            rows = np.flatnonzero(chosen)
        session.select(rows)

    def dragged_over(left: float, right: float, bottom: float, top: float) -> Indices:
        """A level stroke means a range of x, whatever y is."""
        view = stage.plot.view
        _, (low, high) = view.pixels(np.zeros(2), to_axis([bottom, top], view.log_y))
        is_level = low - high < _LEVEL_PIXELS
        return editor.dataset.rows_within(left, right, *((-np.inf, np.inf) if is_level else (bottom, top)))

    def tool(act: Callable[[Indices], None]) -> Tool:
        return Tool(lambda x, y: act(point_at(x, y)), lambda *box: act(dragged_over(*box)))

    stage.default_tool = Tool(lambda x, y: select(point_at(x, y)))
    for order, glyph, verb, act in (
        (100, "selection", "Select", select),
        (110, "eraser", "Exclude or include", editor.toggle),
    ):
        stage.add_tool(order, glyph, f"{verb} points: click one, drag a box, or drag along x", tool(act))
