"""The loss over one or two parameters: a grid, its contours and the minima on it."""

from fitscope.landscape.chart import Chart
from fitscope.landscape.frame import Frame, choose_frame
from fitscope.landscape.survey import best_params, survey

__all__ = ["Chart", "Frame", "best_params", "choose_frame", "survey"]
