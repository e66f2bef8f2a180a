import math
import runpy
from argparse import ArgumentParser
from pathlib import Path

import lmfit
import numpy as np
import pytest
from scipy import stats

import fitscope
from fitscope import InputError
from fitscope.errors import Cancelled
from fitscope.inference.analysis import Analysis
from fitscope.inference.arguments import add_inference_arguments, findings_of, weighting_of
from fitscope.inference.distribution import histogram, quantile_plot
from fitscope.inference.profile import untrustworthy
from fitscope.inference.rounding import near_one, rounded, with_error
from fitscope.problem.inputs import numbers_in
from reference_data import digits, each_problem, load

X = np.linspace(0, 5, 25)
NOISE = np.random.default_rng(1).standard_normal(25)
DECAYING, RISING = 10 * np.exp(-0.8 * X) + 1 + 0.4 * NOISE, 2 * X + 1 + 0.4 * NOISE


@pytest.fixture(scope="module")
def decay():
    return fitscope.fit("a*exp(-k*x) + c", X, DECAYING)


@pytest.fixture(scope="module")
def line():
    return fitscope.fit("a*x + b", X, RISING)


@pytest.fixture(scope="module")
def peer():
    model = lmfit.Model(lambda x, a, k, c: a * np.exp(-k * x) + c)
    parameters = model.make_params(a=9, k=1, c=1)
    parameters.add("half_life", expr="log(2)/k")
    return model.fit(DECAYING, parameters, x=X, fit_kws={"xtol": 1e-13, "ftol": 1e-13})


@each_problem("nist")
def test_errors_match_nist(problem):
    x, y, _ = load(problem)
    result = fitscope.fit(problem["formula"], x, y, start=problem["params"], method="lm", check=False)
    # The residuals of Lanczos1 are rounding error.
    assert digits(result.errors, problem["errors"]) > (2 if problem["name"] == "Lanczos1" else 7)


def test_statistics_match_lmfit(decay, peer):
    found = decay.statistics
    assert (found.rss, found.reduced_chi_square, found.r_squared) == pytest.approx(
        (peer.chisqr, peer.redchi, peer.rsquared)
    )
    assert found.adjusted_r_squared == pytest.approx(1 - (1 - peer.rsquared) * 24 / 22)
    assert found.rmse == pytest.approx(math.sqrt(peer.redchi))
    assert decay.covariance == pytest.approx(peer.covar, rel=1e-4)
    assert decay.correlation[0, 1] == pytest.approx(peer.params["a"].correl["k"], rel=1e-4)
    likelihood = stats.norm.logpdf(peer.residual, scale=math.sqrt(peer.chisqr / 25)).sum()
    assert found.log_likelihood == pytest.approx(likelihood)
    assert (found.aicc, found.bic) == pytest.approx(
        (8 + 2 - 2 * likelihood, 4 * math.log(25) - 2 * likelihood)
    )


def test_exact_fits_are_ranked_by_simplicity():
    simple, rich = (fitscope.fit(f, X, 2 * X + 0.1).statistics for f in ("a*x + b", "a*x + b + c*x^2"))
    assert -math.inf < simple.aicc < rich.aicc


def test_intervals_use_students_t(line):
    peer = stats.linregress(X, RISING)
    assert line.intervals(0.9)["a"] == pytest.approx(stats.t.interval(0.9, 23, peer.slope, peer.stderr))
    with pytest.raises(InputError, match="between 0 and 1"):
        line.intervals(95)


def test_bands_match_lmfit(decay, peer):
    reach = peer.eval_uncertainty(sigma=0.95, dscale=1e-4)
    band, wide = decay.band(X), decay.band(X, prediction=True)
    assert band.high - band.y == pytest.approx(reach, rel=1e-4)
    assert wide.y - wide.low == pytest.approx(peer.dely_predicted, rel=1e-4)


def test_derived_quantities_match_lmfit(decay, peer):
    half_life, expected = decay.derive("half_life = ln(2)/k"), peer.params["half_life"]
    assert (half_life.value, half_life.error) == pytest.approx((expected.value, expected.stderr), rel=1e-4)
    _, twice, wrong, taken = decay.summary(Analysis(derived=("t = ln(2)/k", "2*t", "1/q", "k = 2*a"))).derived
    assert twice.error == pytest.approx(2 * half_life.error)
    assert "no parameter q" in wrong.note and "taken" in taken.note


def test_profile_matches_lmfit(decay, peer):
    expected = peer.conf_interval(sigmas=[0.95], p_names=["a", "k", "c"])
    for name, profile in decay.profile().items():
        assert (profile.low, profile.high) == pytest.approx(
            (expected[name][0][1], expected[name][2][1]), rel=1e-3
        )


def test_profile_is_open_where_the_data_set_no_limit():
    x = np.linspace(0.1, 1, 25)
    result = fitscope.fit(
        "v*x/(km + x)", x, 5 * x / (6 + x) + 0.09 * NOISE, start={"v": 5, "km": 6}, method="lm", check=False
    )
    profile = result.profile("km")["km"]
    assert 0 < profile.low < result.params["km"] and profile.high == math.inf
    assert "profile" in result.summary().notes[0]


def test_lopsided_errors_are_pointed_out():
    x = np.linspace(0.1, 1, 25)
    result = fitscope.fit("v*x/(km + x)", x, 5 * x / (6 + x) + 0.025 * NOISE)
    profile, km = result.profile()["km"], result.params["km"]
    assert profile.high - km > 1.5 * (km - profile.low)
    assert "km" in untrustworthy(result, 0.95) and "profile" in result.summary().notes[0]


def test_profile_stops_at_a_bound(line):
    top = line.params["a"] + line.errors["a"]
    profile = fitscope.fit("a*x + b", X, RISING, bounds={"a": (0, top)}).profile()["a"]
    assert (profile.low, profile.high) == pytest.approx((line.intervals()["a"].low, top))


def test_good_linear_errors_are_trusted(decay, line):
    assert decay.summary().notes == line.summary().notes == ()


def test_bootstrap_of_a_line_is_the_t_interval(line):
    drawn = line.bootstrap(4000)
    assert drawn.intervals["a"] == pytest.approx(line.intervals()["a"], abs=0.15 * line.errors["a"])
    assert line.bootstrap(4000).intervals == drawn.intervals


def test_a_centred_polynomial_reports_the_users_coefficients():
    result = fitscope.fit("b0 + b1*x + b2*x^2", X + 2000, RISING)
    errors = np.sqrt(np.polyfit(X, RISING, 2, cov=True)[1].diagonal())
    assert result.errors["b2"] == pytest.approx(errors[0])
    assert [estimate.note for estimate in result.summary().parameters] == [""] * 3
    for name, ends in result.intervals().items():
        assert (result.profile()[name].low, result.profile()[name].high) == pytest.approx(ends)
        assert result.bootstrap().intervals[name] == pytest.approx(ends, abs=0.3 * result.errors[name])


@pytest.mark.parametrize("work", ["profile", "bootstrap"])
def test_long_work_can_be_cancelled(decay, work):
    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        getattr(decay, work)(progress=cancel)


def test_x_at_y_is_fiellers_interval(line):
    (reading,) = line.x_at(6.0)
    (a, b), v, t2 = line.values, line.covariance, stats.t.ppf(0.975, 23) ** 2
    quadratic = [
        a * a - t2 * v[0, 0],
        2 * (a * (b - 6) - t2 * v[0, 1]),
        (b - 6) ** 2 - t2 * (v[1, 1] + line.rss / 23),
    ]
    assert reading.value == pytest.approx((6 - b) / a, rel=1e-12)
    assert [reading.low, reading.high] == pytest.approx(sorted(np.roots(quadratic)), rel=1e-9)
    assert line.x_at(6.0, replicates=0)[0].low > line.x_at(6.0, replicates=4)[0].low > reading.low


def test_x_at_y_says_what_is_special(decay):
    never, beyond, level = decay.x_at([0.0, 30.0, decay.params["c"] + 0.3])
    assert math.isnan(never.value) and "never" in never.note
    assert beyond.value < 0 and beyond.note == "extrapolated"
    assert level.high == math.inf
    assert [reading.note for reading in decay.y_at([1, 9])] == ["", "extrapolated"]


def test_x_at_y_finds_both_sides_of_a_peak_up_to_its_top():
    peak = fitscope.fit("h*exp(-(x-m)^2)", X, 8 * np.exp(-((X - 2.2) ** 2)) + 0.1 * NOISE)
    h, m = peak.values
    for share in (0.5, 1 - 1e-9):
        half = math.sqrt(-math.log(share))
        readings = peak.x_at(share * h)
        assert [r.value for r in readings] == pytest.approx([m - half, m + half])
        assert readings[0].note == "one of 2 solutions"


def test_a_pole_is_no_solution():
    result = fitscope.fit("a/(x - b)", X, 3 / (X + 1) + 0.01 * NOISE)
    a, b = result.values
    assert [reading.value for reading in result.x_at(10.0)] == pytest.approx([a / 10 + b])
    assert math.isnan(result.x_at(-1.0)[0].value)


def test_x_at_y_across_decades():
    x = np.geomspace(1e-12, 1e-3, 25)
    result = fitscope.fit("top/(1 + ec/x)", x, 100 / (1 + 1e-9 / x) + NOISE)
    (half,) = result.x_at(result.params["top"] / 2, replicates=0)
    assert half.value / result.params["ec"] == pytest.approx(1)
    assert 0.8 < half.low / half.value < 1 < half.high / half.value < 1.2


@pytest.mark.parametrize("noise", [0, 0.1])
def test_redundant_parameters_have_no_error_but_their_product_does(noise):
    result = fitscope.fit("a*b*x + c", X, 6 * X + 1 + noise * NOISE)
    assert result.errors["a"] == result.errors["b"] == math.inf > result.errors["c"]
    assert result.derive("a*b").error < 0.1 and result.derive("2*a").error == math.inf
    assert np.isnan(result.correlation[0]).all()
    assert result.bootstrap(50).intervals["a"] == (-math.inf, math.inf)
    assert result.profile("a")["a"].high == math.inf


def test_the_rate_of_a_vanished_term_is_undetermined():
    start = {"a": 1, "k": 1, "c": 1}
    result = fitscope.fit("a*exp(-k*x) + c + 0.3*x", X, 0.3 * X + 0.7, start=start, method="lm", check=False)
    assert result.errors["k"] == math.inf


def test_a_fit_through_every_point_or_a_diverged_one_still_has_a_summary():
    exact = fitscope.fit("a*x + b", [0, 1], [1, 3])
    assert [estimate.error for estimate in exact.summary(Analysis(at_y=(2.0,))).parameters] == [math.inf] * 2
    blown = fitscope.fit("a*x + b", X, RISING, method="gd", learning_rate=10, start={"a": 0, "b": 0})
    assert "Do not quote" in blown.summary().notes[0]
    with pytest.raises(InputError, match="diverged"):
        blown.profile()


def test_histogram_and_quantiles():
    assert histogram(NOISE).counts.sum() == 25
    assert histogram(np.zeros(4)).counts.sum() == 4
    plot = quantile_plot(NOISE)
    blom = stats.norm.ppf(stats.mstats.plotting_positions(plot.observed, 3 / 8, 3 / 8))
    assert plot.normal == pytest.approx(blom) and list(plot.observed) == sorted(NOISE)
    long = np.random.default_rng(0).standard_normal(50_000)
    assert len(quantile_plot(long).observed) <= 1000 and quantile_plot(long).observed[-1] == long.max()


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (2.03149, 0.0236, "2.031 ± 0.024"),
        (2.03149, 0.0996, "2.03 ± 0.10"),
        (12345.6, 234, "12350 ± 230"),
        (4.7012e-9, 1.31e-10, "(4.70 ± 0.13)e-9"),
        (6.02214e23, 3e19, "(6.02214 ± 0.00030)e23"),
        (-0.0001, 0.25, "0.00 ± 0.25"),
        (2.0000000000000004, 3e-16, "2 ± 3e-16"),
        (3.2, 4e12, "3.2 ± 4e12"),
        (3.21234, math.inf, "3.212 ± ∞"),
        (0.5, 0, "0.5"),
    ],
)
def test_rounding(value, error, text):
    assert with_error(value, error) == text


def test_rounding_alone():
    assert (rounded(4.7012e-9, 1.31e-10), near_one(0.99999123), near_one(0.51234)) == (
        "4.70e-9",
        "0.9999912",
        "0.5123",
    )


def test_pasted_numbers():
    assert numbers_in("0.5, 1e-3\n−2\t4;5") == (0.5, 1e-3, -2, 4, 5)
    with pytest.raises(InputError, match="one number or several"):
        numbers_in("0,5")


def test_command_options(decay):
    parser = ArgumentParser()
    add_inference_arguments(parser)
    options = ["--profile", "--bootstrap", "--derive", "t = ln(2)/k", "--x-at", "5,4", "--level", "0.9"]
    findings = findings_of(parser.parse_args(options), decay)
    record = findings.record()
    assert record["intervals"]["k"] == list(decay.intervals(0.9)["k"])
    assert record["profile"]["k"] == pytest.approx(record["bootstrap"]["k"], rel=0.05)
    assert len(record["x_at_y"]) == 2 and findings.tables()[0][-1][0] == "t"
    assert weighting_of(parser.parse_args(["--loss", "soft_l1"])).loss == "soft-l1"


@pytest.mark.parametrize("case", ["line, 6 points", "sigma"])
def test_intervals_and_bands_cover_the_truth(case):
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py"))
    found = script["coverage"](script["CASES"][case], 600, readings=False)
    assert all(93 <= share <= 97 for share in found.values()), found


@pytest.mark.parametrize("keywords", [{}, {"weights": "relative"}], ids=str)
def test_refits_follow_a_curved_valley(keywords):
    y = (10 * np.exp(-0.8 * X) + 1) * (1 + 0.02 * NOISE)
    near, far = (fitscope.fit("a*exp(-k*x) + c", X + shift, y, **keywords) for shift in (0, 100))
    assert far.bootstrap(60).intervals["k"] == pytest.approx(near.bootstrap(60).intervals["k"], rel=1e-3)
    assert far.profile("c")["c"].high == pytest.approx(near.profile("c")["c"].high, rel=1e-3)


def test_bootstrap_gives_no_certainty_on_a_bound():
    counts = np.random.default_rng(0).poisson(30 * np.exp(-6 * (X - 2) ** 2))
    result = fitscope.fit("h*exp(-6*(x-2)^2) + b", X, counts, weights="poisson", bounds={"b": (0, None)})
    low, high = result.bootstrap(60).intervals["b"]
    assert low == 0 and high > 1 / 25


def test_the_profile_of_a_centred_coefficient_is_a_true_profile():
    counts = np.random.default_rng(2).poisson(1 + X * X / 4)
    near, far = (fitscope.fit("a + b*x + c*x^2", X + shift, counts, weights="poisson") for shift in (0, 2000))
    assert far.problem.names != near.problem.names
    profiles = far.profile()
    assert profiles["c"].low == pytest.approx(near.profile()["c"].low, rel=1e-4)
    edge = fitscope.fit(
        "a + b*x + c*x^2", X + 2000, counts, weights="poisson", fixed={"a": profiles["a"].high}
    )
    assert edge.step.rss - far.step.rss == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-3)
