from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import least_squares

import fitscope
from fitscope import InputError, run
from fitscope.problem import blocks, build_problem
from fitscope.step import Ending
from reference_data import digits, each_problem, load

QUICK = {"method": "lm", "check": False}
DECAY, ONES = "a*exp(-k*x) + c", {"a": 1, "k": 1, "c": 1}
PEAK = "h*exp(-(x - m)^2/(2*s^2)) + c"


def noise(count, size, seed=0):
    return np.random.default_rng(seed).normal(0, size, count)


def decay(count):
    x = np.linspace(0, 5, count)
    return x, 3 * np.exp(-0.7 * x) + 0.5 + noise(count, 0.05)


def reference(misses, start, **keywords):
    return least_squares(misses, start, jac="cs", xtol=1e-15, ftol=1e-15, gtol=1e-15, **keywords)


@each_problem("nist")
def test_nist_from_both_starts(problem):
    x, y, _ = load(problem)
    for start in problem["starts"]:
        result = fitscope.fit(problem["formula"], x, y, start=start, **QUICK)
        assert digits(result.params, problem["params"]) >= 10
        assert result.step.evaluations < 300
        if problem["name"] != "Lanczos1":  # its residuals are rounding error
            assert digits(result.errors, problem["errors"]) >= 8


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e12), (1e9, 1e-12)])
def test_the_steps_are_the_same_in_any_units(x_unit, y_unit):
    x, y = decay(50)
    plain = [step.params["k"] for step in fitscope.steps(DECAY, x, y, start=ONES, **QUICK)]
    start = {"a": y_unit, "k": 1 / x_unit, "c": y_unit}
    scaled = fitscope.steps(DECAY, x * x_unit, y * y_unit, start=start, **QUICK)
    assert [step.params["k"] * x_unit for step in scaled] == pytest.approx(plain, rel=1e-9)


@pytest.mark.parametrize(("low", "high"), [(0.0, 5.0), (0.0, 0.5), (1.0, 2.0)])
def test_bounds_hold_at_every_step_and_a_start_on_one_is_left(low, high):
    x, y = decay(50)
    steps = list(fitscope.steps(DECAY, x, y, start={**ONES, "k": low}, bounds={"k": (low, high)}, **QUICK))
    box = [-np.inf, low, -np.inf], [np.inf, high, np.inf]
    expected = reference(lambda p: p[0] * np.exp(-p[1] * x) + p[2] - y, [1, (low + high) / 2, 1], bounds=box)
    assert all(low <= step.params["k"] <= high for step in steps)
    assert all(after.rss <= before.rss * (1 + 1e-12) for before, after in pairwise(steps))
    assert steps[-1].values == pytest.approx(expected.x, rel=1e-6)


def test_a_curved_valley_and_large_residuals_take_few_steps():
    x = np.linspace(5, 9, 41)
    truth = {"t1": 2.4, "t2": 2.9, "t3": 0.8, "t4": 0.2}
    y = 0.8 / np.sqrt(2.9 + x) - 0.2 / np.sqrt(2.4 + x)
    near = {name: 1.02 * value for name, value in truth.items()}
    valley = fitscope.fit("t3/sqrt(t2 + x) - t4/sqrt(t1 + x)", x, y, start=near, **QUICK)
    assert valley.params == pytest.approx(truth, rel=1e-5)
    assert valley.n_steps < 100
    # Gauss-Newton gains only a factor of 0.9 a step here.
    slow = fitscope.fit("exp(k*x)", [1, 2, 3], [2, 4, -0.8], start={"k": 1}, **QUICK)
    assert slow.n_steps < 20
    assert slow.values == pytest.approx(reference(lambda k: np.exp(k * [1, 2, 3]) - [2, 4, -0.8], [1.0]).x)


def test_a_run_to_infinity_ends_long_before_the_step_limit():
    x = np.linspace(0, 5, 40)
    y = 3 - 0.3 * x - 0.002 * x**2 + noise(40, 0.02)
    result = fitscope.fit(DECAY, x, y, start=ONES, bounds={"k": (0, None)}, **QUICK)
    assert result.n_steps < 300
    assert not result.verdict.is_good


def test_long_data_takes_few_passes_and_loses_no_accuracy():
    x, y = decay(120_000)
    result = fitscope.fit(DECAY, x, y, start=ONES, **QUICK)
    expected = reference(lambda p: p[0] * np.exp(-p[1] * x) + p[2] - y, [3, 0.7, 0.5])
    errors = np.sqrt(2 * expected.cost / (len(x) - 3) * np.diag(np.linalg.inv(expected.jac.T @ expected.jac)))
    assert result.step.evaluations <= 3
    assert result.values == pytest.approx(expected.x, rel=1e-8)
    assert list(result.errors.values()) == pytest.approx(errors, rel=1e-5)
    assert result.rss == pytest.approx(2 * expected.cost, rel=1e-12)


@pytest.mark.parametrize("count", [100_000, 250_123])
def test_a_curved_valley_in_long_data_takes_two_passes(count):
    x, start = np.linspace(0.1, 20, count), {"a": 1.5, "b": 0.75, "c": 1.2}
    y = 2 * x**0.6 + 1 + noise(count, 0.25)
    result = fitscope.fit("a*x^b + c", x, y, start=start, **QUICK)
    expected = reference(lambda p: p[0] * x ** p[1] + p[2] - y, [2, 0.6, 1])
    assert result.step.evaluations == 2
    assert np.abs((result.values - expected.x) / list(result.errors.values())).max() < 1e-5
    assert result.rss == pytest.approx(2 * expected.cost, rel=1e-11)


@pytest.mark.parametrize("seed", [0, 1, 43, 49, 60])
def test_every_step_on_long_noisy_data_reports_its_own_loss(seed):
    x = np.linspace(0.1, 20, 7_000)
    y = 2 * x**0.6 + 1 + noise(len(x), 2.6, seed)
    steps = list(fitscope.steps("a*x^b + c", x, y, start={"a": 2.5, "b": 0.45, "c": 0}, **QUICK))
    losses = [np.sum((a * x**b + c - y) ** 2) for a, b, c in (step.values for step in steps)]
    assert [step.rss for step in steps] == pytest.approx(losses, rel=1e-9)
    assert losses[-1] <= 2 * reference(lambda p: p[0] * x ** p[1] + p[2] - y, [2, 0.6, 1]).cost * (1 + 1e-12)


def test_the_answer_does_not_depend_on_the_number_of_cores(monkeypatch):
    x, y = decay(487_654)
    problem, values, found = build_problem(DECAY, x, y), np.array([3, 0.7, 0.5]), []
    for cores in (1, 3):
        monkeypatch.setattr(blocks, "_cores", lambda cores=cores: cores)
        found.append((problem.gram(values).tolist(), problem.rss(values)))
    rows = np.array([np.exp(-0.7 * x), -3 * x * np.exp(-0.7 * x), x**0, 3 * np.exp(-0.7 * x) + 0.5 - y])
    assert found[0] == found[1]
    assert np.array(found[0][0]) == pytest.approx(rows @ rows.T, rel=1e-9)
    assert found[0][1] == pytest.approx(rows[-1] @ rows[-1], rel=1e-12)


@pytest.mark.parametrize("count", [50, 250_000])
def test_refilling_the_arrays_changes_no_result(count):
    x, y = decay(count)
    kept, result = (
        fitscope.fit(DECAY, *data, start=ONES, **QUICK) for data in ((x.copy(), y.copy()), (x, y))
    )
    x[:], y[:] = 1.0, noise(count, 1.0)
    assert result.statistics == kept.statistics


def test_a_power_keeps_its_slope_where_its_base_is_zero():
    x = np.arange(1.0, 6.0)
    system = build_problem("(k*x)^n", x, x).system(np.array([0.0, 1.0]))[0]
    assert system[:2].tolist() == [x.tolist(), [0.0] * 5]


@pytest.mark.parametrize(
    ("height", "width", "start_width", "broad"),
    [(1, 2e-4, 4e-4, 0), (0.02, 0.1, 0.2, 0), (300, 1e-4, 0.5, 0.1), (1, 0.01, 0.02, 0.2)],
    ids=["narrow", "faint", "a spike that the sample misses", "beside a broad peak"],
)
def test_a_sample_never_leads_to_a_worse_minimum(height, width, start_width, broad, monkeypatch):
    x = np.linspace(0, 10, 30_000)
    y = height * np.exp(-((x - x[9000]) ** 2) / (2 * width**2)) + broad * np.exp(-((x - 4) ** 2))
    y += noise(len(x), 0.1)
    start = {"h": 1, "m": x[9000] + start_width / 2, "s": start_width, "c": 0}
    *_, sampled = islice(fitscope.steps(PEAK, x, y, start=start, **QUICK), 100)
    monkeypatch.setattr(run, "head_start", lambda *_: ([], None))
    *_, plain = islice(fitscope.steps(PEAK, x, y, start=start, **QUICK), 100)
    assert sampled.rss <= plain.rss * (1 + 1e-9)


def test_a_sample_is_not_trusted_where_its_minimum_leaves_structure():
    x = np.linspace(0, 10, 16_000)
    problem = build_problem("a*sin(w*x + p)", x, np.sin(546 * x + 1) + noise(len(x), 0.1))
    assert run.head_start(problem, problem, np.array([0.5, 546.02, 1]))[0]
    assert not run.head_start(problem, problem, np.array([0.1, 545.12, -4]))[0]


def test_a_start_at_the_minimum_of_long_data_is_not_left():
    x, y = decay(30_000)
    best = fitscope.fit(DECAY, x, y, start=ONES, **QUICK)
    assert all(
        s.rss <= best.rss * (1 + 1e-12) for s in fitscope.steps(DECAY, x, y, start=best.params, **QUICK)
    )


@pytest.mark.parametrize("count", [30, 30_000])
def test_the_driver_starts_at_the_start_and_keeps_the_step_limit(count):
    x, y = decay(count)
    steps = fitscope.steps(DECAY, x, y, start=ONES, max_steps=1, **QUICK)
    first, last = steps
    assert (first.iteration, first.params, last.iteration) == (0, ONES, 1)
    assert first.loss == pytest.approx(np.mean((np.exp(-x) + 1 - y) ** 2) / 2)
    assert last.loss < first.loss
    assert steps.result().verdict == "unfinished"


def test_the_driver_keeps_the_last_finite_point_and_can_be_stopped_or_retuned(monkeypatch):
    monkeypatch.setattr(run, "judge", lambda outcome, *_: outcome)
    line = ("a*x", [1, 2], [2, 4])
    blown = fitscope.fit(*line, method="gd", start={"a": 0}, learning_rate=10)
    assert (blown.ending, np.isfinite(blown.last.rss)) == (Ending.BLEW_UP, True)
    steps = fitscope.steps(*line, method="gd", start={"a": 0}, learning_rate=0.1)
    assert [step.params["a"] for step in islice(steps, 2)] == [0, 0.5]
    steps.retune({"learning_rate": 0.4})
    assert next(steps).params["a"] == pytest.approx(2)
    assert steps.result().ending is Ending.STOPPED


@pytest.mark.parametrize(
    ("start", "cause"),
    [([1, 2], "by name"), ({"b": 1}, "does not have"), ({"a": np.nan}, "finite"), ({"a": 9}, "outside")],
)
def test_a_bad_start_is_refused(start, cause):
    with pytest.raises(InputError, match=cause):
        fitscope.fit("a*x", [1, 2], [2, 4], start=start, bounds={"a": (0, 5)})
