import numpy as np
import pytest

from fitscope.drawing import Viewport, extent, steadied

VIEW = Viewport((0.0, 10.0), (0.0, 10.0), 100, 100)


def test_extent_passes_over_what_cannot_be_drawn():
    values = np.array([np.nan, -5, 1, 100, np.inf])
    assert extent([values], margin=0) == (-5, 100)
    assert extent([values], log=True, margin=0) == (0, 2)
    assert extent([np.full(3, 2e-9)]) == pytest.approx((1.8e-9, 2.2e-9), rel=1e-12, abs=0)
    assert extent([np.array([np.nan])]) == (0, 1)


def test_a_live_range_moves_only_when_it_must():
    assert steadied((0, 10), (2, 9)) == (0, 10)
    assert steadied((0, 10), (2, 12))[1] > 12


def test_no_line_is_drawn_across_a_pole_or_a_gap():
    y = np.array([5, 1e300, -1e300, 5, np.nan, 5, 6])
    assert VIEW.segments(np.arange(7.0), y)[:, 0].tolist() == [0, 20, 50]


def test_one_outlier_among_many_points_shows():
    x, y = np.full(300_000, 5.0), np.full(300_000, 5.0)
    x[123_456], y[123_456] = 1.05, 8.95
    assert np.argwhere(VIEW.cloud(x, y).opacity).tolist() == [[10, 10], [50, 50]]
    zoomed = Viewport((0.0, 2.0), (0.0, 10.0), 100, 100).cloud(x, y)
    assert (zoomed.opacity, zoomed.x.tolist()) == (None, [1.05])


def test_nearest_is_measured_in_pixels():
    x, y = np.array([1.0, 5.0, 5.2]), np.array([1.0, 5.0, 9.0])
    assert VIEW.nearest(x, y, (5.2, 5.1)) == 1
    assert VIEW.nearest(x, y, (8.0, 1.0)) is None
