"""The loss over one or two parameters: a grid, its contours and the minima on it."""

from fitscope.landscape.chart import Chart
from fitscope.landscape.frame import Frame, Trail, choose_frame, trail_of
from fitscope.landscape.minima import Minimum
from fitscope.landscape.survey import best_params, survey

__all__ = ["Chart", "Frame", "Minimum", "Trail", "best_params", "choose_frame", "survey", "trail_of"]
