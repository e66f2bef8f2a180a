"""Suggest, and the comparison of fits."""

import math

import numpy as np
import pytest
from scipy import stats

import fitscope
from fitscope import InputError
from fitscope.data import Dataset, Table
from fitscope.errors import Cancelled
from fitscope.library import find_model, suggest_for, suggestions
from fitscope.project.setup import Setup
from reference_data import load, needs_reference, problems

FEW = ["Line", "Constant", "Exponential", "Gaussian", "Pseudo-Voigt", "Lorentzian", "Logarithm", "Logistic"]


@pytest.fixture(autouse=True)
def no_own_models(tmp_path, monkeypatch):
    monkeypatch.setenv("FITSCOPE_MODELS", str(tmp_path))


def noisy(name, points=60):
    x, y = find_model(name).example_curve(points)
    return x, y + np.random.default_rng(0).normal(0, 0.02 * np.ptp(y), points)


def test_the_whole_library_is_ranked_and_one_curve_appears_once():
    x, y = noisy("Michaelis-Menten", 40)
    fractions = []
    found = fitscope.suggest(x, y, progress=fractions.append)
    (true,) = (s for s in found[:3] if s.model.name == "Michaelis-Menten")
    assert "One-site binding" in true.also and "Hill" in true.fuller
    assert true.result.params == pytest.approx(fitscope.fit("Michaelis-Menten", x, y).params)
    criteria = [s.result.statistics.aicc for s in found]
    assert criteria == sorted(criteria) and sum(s.weight for s in found) == pytest.approx(1)
    assert min(fractions) == 0 and 0.9 < max(fractions) <= 1


@pytest.mark.parametrize("name", ["Line", "Gaussian", "Pseudo-Voigt", "Logistic"])
def test_the_true_model_is_in_the_top_three(name):
    assert name in [s.model.name for s in fitscope.suggest(*noisy(name), among=FEW, count=3)]


PEAKS = ["Constant", "Line", "Gaussian", "Lorentzian", "Two Gaussians", "Gaussian on a slope", "Sinc squared"]


@pytest.mark.parametrize("points", [15, 30, 100])
@pytest.mark.parametrize("slope", [0, 2])
def test_noise_is_not_taken_for_peaks(points, slope):
    x = np.linspace(1, 10, points)
    y = 5 + slope * x + np.random.default_rng(points).normal(0, 1, points)
    assert fitscope.suggest(x, y, among=PEAKS)[0].model.name in ("Line", "Constant")


def test_a_spike_that_fixes_no_width_loses_to_a_determined_model():
    x, y = np.arange(60.0), np.random.default_rng(1).normal(0, 1, 60)
    y[19:22] = -1, 6, -1
    (best,) = fitscope.suggest(x, y, among=["Constant", "Gaussian"])
    assert (best.model.name, best.undetermined, best.weight) == ("Constant", ("Gaussian",), 1)
    assert "do not determine" in best.remark


def test_an_undetermined_model_leads_where_no_other_comes_near():
    x, y = np.arange(60.0), np.random.default_rng(1).normal(0, 1, 60)
    y[19:22] = -1, 60, -1
    best, _ = fitscope.suggest(x, y, among=["Constant", "Gaussian"])
    assert (best.model.name, best.result.verdict) == ("Gaussian", "undetermined")


@needs_reference
def test_census_growth_is_not_two_peaks():
    x, y, _ = load(next(p for p in problems("field") if p["name"] == "census_logistic_years"))
    found = fitscope.suggest(x, y, among=["Two Gaussians", "Two Lorentzians", "Logistic", "Quadratic"])
    assert [s.model.name for s in found][:1] == ["Quadratic"] and all(s.result.verdict.is_good for s in found)


def test_a_robust_loss_is_ranked_as_itself():
    x, y = noisy("Gaussian")
    y[[5, 50]] += 3 * np.ptp(y)
    best = fitscope.suggest(x, y, among=FEW, count=2, loss="cauchy")[0]
    assert best.model.name == "Gaussian"
    assert best.result.params == pytest.approx(fitscope.fit("Gaussian", x, y, loss="cauchy").params)


def test_growth_is_not_called_decay():
    (best,) = fitscope.suggest(
        *noisy("Exponential growth"), among=["Exponential decay", "Exponential growth"]
    )
    assert (best.model.name, best.also) == ("Exponential growth", ("Exponential decay",))


def test_exact_data_gets_the_simplest_exact_model_and_undefined_ones_are_skipped():
    x = np.linspace(-3, 3, 20)
    found = fitscope.suggest(x, 2 * x + 1, among=["Logarithm", "Polynomial", "Line", "Constant"])
    assert [s.model.name for s in found] == ["Line", "Constant"]


def test_a_narrow_peak_in_long_data_is_found_and_fitted_to_every_point():
    x = np.linspace(0, 1, 60_000)
    y = 5 * np.exp(-(((x - 0.37) / 2e-4) ** 2) / 2) + np.random.default_rng(0).normal(0, 0.1, len(x))
    (best,) = fitscope.suggest(x, y, among=["Line", "Constant", "Gaussian", "Lorentzian"], count=1)
    assert best.model.name == "Gaussian" and best.result.problem.n_points == len(x)
    assert best.result.params["sigma"] == pytest.approx(2e-4, rel=0.05)


def test_a_setups_weights_exclusions_and_gaps_hold_for_every_model(monkeypatch):
    monkeypatch.setattr(suggestions, "models", lambda: [find_model("Line"), find_model("Constant")])
    x, y = noisy("Line")
    sigma, excluded = np.linspace(0.2, 0.5, 60), np.arange(60) == 7
    x[3], y[7] = np.nan, 1e6
    table = Table.from_columns({"t": x, "y": y, "s": sigma, "a": sigma})
    line, constant = suggest_for(Setup(Dataset(table, "t", "y", "s", excluded=excluded)))
    used = ~excluded & np.isfinite(x)
    assert list(line.result.params.values()) == pytest.approx(
        np.polyfit(x[used], y[used], 1, w=1 / sigma[used])
    )
    assert constant.result.problem.n_points == 58
    assert [s.result.problem.n_points for s in fitscope.suggest(x, np.nan_to_num(x) + y % 1)] == [59, 59]


def test_suggest_is_cancelled_and_names_a_fault_of_the_data():
    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        fitscope.suggest(*noisy("Line"), progress=cancel)
    with pytest.raises(InputError, match="sigma must be above zero"):
        fitscope.suggest(*noisy("Line"), sigma=0)
    with pytest.raises(InputError, match="needs four"):
        fitscope.suggest([1, 2, 3], [1, 2, 4], among=FEW)


def test_criteria_weights_and_the_f_test_match_the_textbook():
    x, y = noisy("Line", 20)
    rows = {
        r.name: r for r in fitscope.compare({name: fitscope.fit(name, x, y) for name in ("Cubic", "Line")})
    }
    small, large = (np.polyfit(x, y, degree, full=True)[1][0] for degree in (1, 3))
    gain = 20 * math.log(large / small)
    delta = gain + 2 * 5 * 20 / (20 - 5 - 1) - 2 * 3 * 20 / (20 - 3 - 1)
    assert rows["Cubic"].delta_aicc - rows["Line"].delta_aicc == pytest.approx(delta)
    assert rows["Cubic"].delta_bic - rows["Line"].delta_bic == pytest.approx(gain + 2 * math.log(20))
    assert rows["Line"].weight == pytest.approx(1 / (1 + math.exp(-delta / 2)))
    f, test = (small - large) / 2 / (large / 16), rows["Cubic"].f_test
    assert (test.f, test.p_value) == pytest.approx((f, stats.f.sf(f, 2, 16)))
    assert rows["Cubic"].simpler == "Line" and not test.is_approximate and rows["Line"].f_test is None


@pytest.mark.parametrize(
    ("simple", "full", "constraints", "is_approximate"),
    [
        ("Exponential decay", "u + v*exp(-x/t)", {}, False),
        ("Exponential", "Double exponential", {}, True),
        ("Exponential decay", "Exponential", {"bounds": {"c": (0, None)}}, True),
        ("Line", "Exponential", {}, None),
        ("Exponential decay", "Cubic", {}, None),
        ("Exponential decay", "Exponential with drift", {"fixed": {"c": 1}}, None),
        ("Exponential decay", "Exponential", {"bounds": {"c": (0.5, None)}}, None),
    ],
)
def test_nesting_is_found_from_the_curves(simple, full, constraints, is_approximate):
    x, y = noisy("Double exponential")
    fits = fitscope.fit(simple, x, y), fitscope.fit(full, x, y, **constraints)
    if is_approximate is None:
        with pytest.raises(InputError, match="no special case"):
            fitscope.f_test(*fits)
    else:
        assert fitscope.f_test(*fits).is_approximate == is_approximate


def test_fits_of_other_points_or_weights_are_never_ranked_together():
    x, y = noisy("Line")
    fits = [
        fitscope.fit("Line", x, y),
        fitscope.fit("Cubic", x[1:], y[1:]),
        fitscope.fit("Cubic", x, y, sigma=0.3),
        fitscope.fit("Cubic", x, y, weights="relative"),
        fitscope.fit("Cubic", x, y, loss="huber"),
    ]
    assert [(r.group, r.weight, r.f_test) for r in fitscope.compare(fits)] == [(i, 1, None) for i in range(5)]
    with pytest.raises(InputError, match="same weighting"):
        fitscope.f_test(fits[0], fits[2])


def test_counts_get_the_likelihood_ratio_test():
    x = np.linspace(0, 1, 40)
    counts = np.random.default_rng(0).poisson(2 + 2 * x)
    fits = [fitscope.fit(name, x, counts, weights="poisson") for name in ("Constant", "Line")]
    flat, sloping = (stats.poisson.logpmf(counts, fit.predict(x)).sum() for fit in fits)
    assert fitscope.f_test(*fits).p_value == pytest.approx(stats.chi2.sf(2 * (sloping - flat), 1))


def test_an_unfinished_fit_gets_no_f_test():
    x, y = noisy("Line")
    stopped = fitscope.fit("a*x", x, y, start={"a": 0}, method="gd", learning_rate=1e-6, max_steps=2)
    with pytest.raises(InputError, match="finished fits"):
        fitscope.f_test(stopped, fitscope.fit("Line", x, y))
