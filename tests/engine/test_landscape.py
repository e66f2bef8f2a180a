from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares, minimize_scalar

from fitscope.errors import Cancelled, InputError
from fitscope.examples import EXAMPLES
from fitscope.landscape import Frame, best_params, choose_frame, survey
from fitscope.landscape.plan import Scene, Wish, make_plan
from fitscope.problem import build_problem

X = np.linspace(0, 8, 30)
Y = 5 * np.exp(-0.7 * X) + 1 + np.random.default_rng(0).normal(0, 0.1, len(X))
DECAY = build_problem("a*exp(-k*x) + c", X, Y)
TRUTH = {"a": 5.0, "k": 0.7, "c": 1.0}
A_AND_K = Frame(("a", "k"), ((2, 8), (0.2, 1.5)))
_, _, VALLEY, SINE, TOO_HIGH, *_ = (example.document().setup for example in EXAMPLES)


def finest(problem, frame, here=TRUTH, **keywords):
    *_, chart = survey(problem, frame, here, here, **keywords)
    return chart


def misses(a, k, c):
    return np.asarray(a)[..., None] * np.exp(-np.asarray(k)[..., None] * X) + c - Y


def scene_of(setup):
    run = setup.run()
    steps = list(run)
    return Scene(setup, [steps], steps, run.result())


@pytest.mark.parametrize("refit", [False, True])
def test_the_others_are_held_or_refitted_and_the_caption_says_which(refit):
    chart = finest(DECAY, A_AND_K, refit=refit)
    left = misses(*np.meshgrid(*chart.grid.axes, indexing="ij"), 1.0)
    np.testing.assert_allclose(chart.loss, (left.var(axis=-1) if refit else (left**2).mean(axis=-1)) / 2)
    assert chart.caption.startswith("Re-fitted" if refit else "Held: c = 1")
    assert chart.start_at((4, 1))["c"] == pytest.approx(1 - refit * misses(4, 1, 1).mean(), abs=0.01)


def test_a_nonlinear_parameter_is_refitted():
    chart = finest(DECAY, Frame(("a", "c"), ((3, 7), (0.5, 1.5))))
    for i, j in np.random.default_rng(0).integers(len(chart.loss), size=(12, 2)):
        cell = chart.grid.axes[0][i], chart.grid.axes[1][j]
        least = minimize_scalar(lambda k, a, c: np.mean(misses(a, k, c) ** 2) / 2, bounds=(0, 5), args=cell)
        assert chart.loss[i, j] == pytest.approx(least.fun, rel=0.01)


def test_charts_go_from_coarse_to_fine_and_contours_keep_to_few_levels():
    charts = list(survey(DECAY, A_AND_K, TRUTH, TRUTH, refit=False))
    assert len(charts[0].loss) < len(charts[1].loss) < len(charts[2].loss)
    lines = np.split(charts[-1].contours, np.flatnonzero(np.isnan(charts[-1].contours[:, 0])))
    lines = [line[1:] for line in lines if len(line) > 1]
    assert len(lines) >= 10
    for line in lines:
        rss = (misses(*line.T, 1.0) ** 2).sum(axis=-1)
        assert rss.max() < 1.03 * rss.min()


def test_the_sine_shows_both_minima_and_the_ridge_between():
    plan = make_plan(scene_of(SINE), Wish(names=("w",)), None)
    *_, chart = plan.charts()
    found = {round(minimum.params["w"], 1): minimum.is_best for minimum in chart.minima}
    assert (found[2.1], found[3.0]) == (False, True)
    assert chart.loss_at([2.37]) > 1.03 * chart.loss_at([2.12])


def test_the_valley_has_no_barrier_and_no_false_minimum():
    truth = {"t1": 2.4, "t2": 2.9, "t3": 0.8, "t4": 0.2}
    chart = finest(VALLEY.problem(), Frame(("t1", "t2"), ((1, 3.5), (1, 3.5))), truth)
    assert sorted(minimum.params["t1"] for minimum in chart.minima) == pytest.approx([2.4, 2.9], abs=1e-3)
    profile = finest(VALLEY.problem(), Frame(("t1",), ((2.41, 2.6),)), truth)
    assert (np.diff(profile.loss[::20]) > 0).all()


def test_where_the_model_is_undefined_or_out_of_bounds_there_is_no_loss():
    problem = build_problem("a*log(x + b)", X, Y, bounds={"a": (0, 2)})
    chart = finest(problem, Frame(("a", "b"), ((0.5, 3.01), (-1.01, 3))), {"a": 1, "b": 1})
    a, b = np.meshgrid(*chart.grid.axes, indexing="ij")
    assert (np.isnan(chart.shade) == ((a > 2) | (b <= 0))).all()
    assert np.isnan(finest(problem, Frame(("a", "b"), ((5, 6), (-3, -2))), {"a": 1, "b": 1}).loss).all()


def test_long_data_is_sampled_and_says_so():
    x = np.linspace(0, 8, 200_000)
    chart = finest(build_problem("exp(-k*x)", x, np.exp(-0.7 * x)), Frame(("k",), ((0.2, 2),)), {"k": 0.7})
    assert "1,000 of 200,000" in chart.caption
    assert chart.loss[0] == pytest.approx(np.mean((np.exp(-0.2 * x) - np.exp(-0.7 * x)) ** 2) / 2, rel=0.01)


def test_a_sample_does_not_mark_the_best_fit_twice():
    x = np.linspace(0, 8, 50_000)
    problem = build_problem("a*x", x, 2 * x + np.random.default_rng(0).normal(size=len(x)))
    assert len(finest(problem, Frame(("a",), ((1.97, 2.03),)), {"a": 2.0}).minima) == 1


def test_a_survey_can_be_cancelled():
    def progress(fraction):
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        finest(DECAY, A_AND_K, progress=progress)


def test_the_frame_spans_a_nonlinear_parameter_and_is_the_same_in_any_units():
    frame = choose_frame(DECAY, best_params(DECAY, TRUTH), [TRUTH | {"k": 3}])
    assert frame.names[0] == "k"
    assert frame.holds(TRUTH)
    assert frame.holds(TRUTH | {"k": 3})
    tiny, small = build_problem("a*exp(-k*x) + c", X * 1e9, Y * 1e-9), {n: v * 1e-9 for n, v in TRUTH.items()}
    spans = choose_frame(tiny, small, []).spans
    np.testing.assert_allclose(np.multiply(spans, 1e9), choose_frame(DECAY, TRUTH, []).spans)


def test_a_diverging_run_does_not_blow_up_the_frame():
    plan = make_plan(scene_of(TOO_HIGH), Wish(refit=False), None)
    assert np.abs([*np.ravel(plan.frame.spans), *plan.here.values()]).max() < 100


def test_a_plan_is_kept_until_it_no_longer_serves():
    scene = scene_of(SINE)
    plan = make_plan(scene, Wish(), None)
    assert make_plan(replace(scene, setup=SINE.starting_at({"w": 2.5})), Wish(), plan) is plan
    assert make_plan(scene, Wish(refit=False), plan).frame == plan.frame
    assert (
        "p"
        not in make_plan(
            replace(scene, setup=SINE.with_parameter("p", locked=True)), Wish(), plan
        ).frame.names
    )


def test_bad_frames_are_refused():
    with pytest.raises(InputError, match="two different"):
        Frame(("a", "a"), ((0, 1), (0, 1)))
    with pytest.raises(InputError, match="range of a"):
        Frame(("a",), ((1, 1),))
    with pytest.raises(InputError, match="z is not a free parameter"):
        choose_frame(DECAY, TRUTH, [], ["z"])
    with pytest.raises(InputError, match="locked"):
        choose_frame(DECAY.holding(TRUTH), TRUTH, [])


def test_cells_filled_in_by_one_step_are_as_low_as_full_refits():
    x = np.linspace(0, 10, 200)
    truth = {"a": 2.0, "m": 3.0, "s": 0.6, "b": 3.0, "n": 7.0, "t": 0.9}

    def curve(a, m, s, b, n, t):
        return a / (1 + ((x - m) / s) ** 2) + b / (1 + ((x - n) / t) ** 2)

    y = curve(**truth) + np.random.default_rng(0).normal(0, 0.05, len(x))
    problem = build_problem("a/(1 + ((x - m)/s)^2) + b/(1 + ((x - n)/t)^2)", x, y)
    chart = finest(problem, Frame(("m", "s"), ((2, 4), (0.2, 1.5))), truth)
    for i, j in np.random.default_rng(1).integers(len(chart.loss), size=(25, 2)):
        m, s = chart.grid.axes[0][i], chart.grid.axes[1][j]
        found = least_squares(lambda p, m=m, s=s: curve(p[0], m, s, *p[1:]) - y, [2, 3, 7, 0.9])
        assert chart.loss[i, j] == pytest.approx(found.cost / len(x), rel=2e-3)
