import numpy as np
import pytest
from odrpack import odr_fit
from scipy import optimize, stats

import fitscope
from fitscope import InputError
from fitscope.data import Column, Dataset, Table
from fitscope.errors import Cancelled
from fitscope.inference.description import chi_square_sentence
from fitscope.problem import Problem, build_problem
from fitscope.problem.weighting import Loss, Weighting, Weights
from fitscope.project.setup import Setup

DECAY = "a*exp(-k*x) + c"
START = {"a": 90, "k": 1, "c": 8}
X = np.linspace(0, 5, 40)
TRUTH = 100 * np.exp(-0.8 * X) + 10
NOISY = np.random.default_rng(1).normal(TRUTH, 2)
COUNTS = np.random.default_rng(2).poisson(TRUTH).astype(float)
SPIKED = NOISY + np.bincount([5, 17, 30], [60, -45, 80], 40)
MISFITS = [
    {"weights": "poisson"},
    {"weights": "relative"},
    {"sigma": 3, "x_sigma": 0.05},
    {"loss": "huber", "loss_scale": 2},
    {"loss": "soft_l1", "loss_scale": 1, "weights": "poisson"},
    {"loss": "cauchy", "loss_scale": 1, "sigma": 3, "x_sigma": 0.05},
]


def decay(x, a, k, c):
    return a * np.exp(-k * x) + c


def slopes(x, a, k, c):
    return np.column_stack([np.exp(-k * x), -a * x * np.exp(-k * x), np.ones_like(x)])


def fit(y, x=X, **keywords):
    return fitscope.fit(DECAY, x, y, **{"start": START, "method": "lm", "check": False, **keywords})


@pytest.mark.parametrize("rescale", [False, True])
def test_sigma_matches_curve_fit(rescale):
    sigma = 1 + X
    result = fit(NOISY, sigma=sigma, scale_errors=rescale)
    values, covariance = optimize.curve_fit(
        decay, X, NOISY, [90, 1, 8], sigma, absolute_sigma=not rescale, jac=slopes, xtol=1e-14, ftol=1e-14
    )
    assert result.values == pytest.approx(values, rel=1e-7)
    assert result.covariance == pytest.approx(covariance, rel=1e-6)
    assert ("were not rescaled" in result.weighting) != rescale


def test_poisson_maximises_the_likelihood():
    counts = np.random.default_rng(3).poisson(decay(X, 20, 1.5, 0.5))
    assert (counts == 0).sum() > 5
    result = fitscope.fit(DECAY, X, counts, weights="poisson")
    best = optimize.root(lambda p: (counts / decay(X, *p) - 1) @ slopes(X, *p), [20, 1.5, 0.5], tol=1e-13).x
    mean, jacobian = decay(X, *best), slopes(X, *best)
    assert result.values == pytest.approx(best, rel=1e-6)
    assert result.covariance == pytest.approx(np.linalg.inv(jacobian.T / mean @ jacobian), rel=1e-5)
    assert result.statistics.log_likelihood == pytest.approx(stats.poisson.logpmf(counts, mean).sum())
    assert result.rss == pytest.approx(np.sum((counts - mean) ** 2))


def test_poisson_peak_on_empty_bins_keeps_the_total():
    x = np.linspace(-10, 10, 80)
    counts = np.random.default_rng(0).poisson(12 * np.exp(-(x**2) / 2))
    result = fitscope.fit("h*exp(-(x-m)^2/(2*s^2))", x, counts, weights="poisson")
    assert result.verdict == "best"
    assert result.predict(x).sum() == pytest.approx(counts.sum())
    assert result.params["m"] == pytest.approx(np.average(x, weights=counts), abs=1e-6)


def test_poisson_returns_from_a_negative_curve():
    assert fit(COUNTS, weights="poisson", start={"a": 90, "k": 1, "c": -20}).values == pytest.approx(
        fit(COUNTS, weights="poisson").values
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_relative_weights_are_those_of_the_curve(sign):
    y, values = sign * COUNTS, [sign * 90, 1, sign * 8]
    result = fit(y, weights="relative", start=dict(zip("akc", values, strict=True)))
    for _ in range(30):
        sigma = np.abs(decay(X, *values))
        values, covariance = optimize.curve_fit(
            decay, X, y, values, sigma, jac=slopes, xtol=1e-14, ftol=1e-14
        )
    assert result.values == pytest.approx(values, rel=1e-6)
    assert result.covariance == pytest.approx(covariance, rel=1e-5)


@pytest.mark.parametrize("size", [0.02, 0.2])
def test_errors_in_x_match_odrpack(size):
    x_sigma, sigma = size * (1 + X / 5), 1 + X / 3
    x = np.random.default_rng(4).normal(X, x_sigma)
    result = fitscope.fit(DECAY, x, NOISY, sigma=sigma, x_sigma=x_sigma)
    weights = {"weight_x": x_sigma**-2, "weight_y": sigma**-2}
    tight = {"diff_scheme": "central", "sstol": 1e-14, "partol": 1e-14, "maxit": 500}
    peer = odr_fit(lambda x, p: decay(x, *p), x, NOISY, np.array([90.0, 1, 8]), **weights, **tight)
    assert result.values == pytest.approx(peer.beta, rel=1e-6)
    assert result.statistics.chi_square == pytest.approx(peer.sum_square, rel=1e-9)
    assert result.covariance == pytest.approx(peer.cov_beta, rel=1e-4)
    assert result.rss == pytest.approx(np.sum(((NOISY - result.predict(x)) / sigma) ** 2))


def test_errors_in_x_follow_their_rows():
    x_sigma, y = np.linspace(0, 0.2, 40), np.where(np.arange(40) < 3, np.nan, NOISY)
    assert fit(y, sigma=2, x_sigma=x_sigma).values == pytest.approx(
        fit(y[3:], X[3:], sigma=2, x_sigma=x_sigma[3:]).values
    )


@pytest.mark.parametrize("loss", ["huber", "soft_l1", "cauchy"])
def test_robust_losses_match_least_squares(loss):
    tight = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15}
    peer = optimize.least_squares(lambda p: decay(X, *p) - SPIKED, [90, 1, 8], loss=loss, f_scale=3, **tight)
    result = fit(SPIKED, loss=loss, loss_scale=3)
    assert result.values == pytest.approx(peer.x, rel=1e-6)
    assert result.step.rss == pytest.approx(2 * peer.cost)


@pytest.mark.parametrize("unit", [1e-9, 1e7])
def test_default_scale_finds_the_outliers_in_any_unit(unit):
    result, clean = fitscope.fit(DECAY, X, unit * SPIKED, loss="cauchy"), fit(NOISY)
    assert result.values / [unit, 1, unit] == pytest.approx(clean.values, rel=0.03)
    assert result.errors["k"] == pytest.approx(clean.errors["k"], rel=0.3)
    assert {5, 17, 30} <= set(result.discounted) and len(result.discounted) < 6
    assert "Cauchy" in result.weighting and "discounts rows 6" in result.summary().notes[-1]


def test_a_robust_peak_is_not_drawn_to_a_spike():
    y = np.random.default_rng(5).normal(5 * np.exp(-((X - 3) ** 2)), 0.1)
    y[6] = 500
    result = fitscope.fit("h*exp(-((x-m)/s)^2)", X, y, loss="cauchy")
    assert result.params["m"] == pytest.approx(3, abs=0.05)


def test_exact_data_with_an_outlier_is_recovered():
    result = fitscope.fit("a*x + b", X, 2 * X + 1 + 50 * (np.arange(40) == 7), loss="huber")
    assert result.params == pytest.approx({"a": 2, "b": 1})
    assert list(result.discounted) == [7]


@pytest.mark.parametrize("keywords", MISFITS, ids=str)
def test_misfits_have_exact_derivatives_alone_and_in_a_batch(keywords):
    problem = build_problem(DECAY, X, COUNTS, **keywords)
    batch = np.array([[90, 0.9, 9], [104, 0.7, 11.0]])
    systems = problem.system(batch)[0]
    for values, system in zip(batch, systems, strict=True):
        steps = np.diag(1e-6 * values)
        differences = (problem.residuals(values + steps) - problem.residuals(values - steps)) / 2e-6
        assert system[:-1] * values[:, None] == pytest.approx(differences, rel=1e-4, abs=1e-6)
        assert system == pytest.approx(problem.system(values)[0])
        assert problem.subset(slice(5, 9)).residuals(values) == pytest.approx(system[-1, 5:9])


@pytest.mark.parametrize("keywords", MISFITS[:4], ids=str)
def test_other_optimizers_get_the_misfit(keywords):
    assert fit(COUNTS, method="lbfgs", **keywords).values == pytest.approx(
        fit(COUNTS, **keywords).values, rel=1e-4
    )


@pytest.mark.parametrize(("sigma", "word"), [(0.5, "times as much"), (8, "less"), (2, None)])
def test_chi_square_is_held_against_the_sigmas(sigma, word):
    result = fit(NOISY, sigma=sigma)
    sentence = chi_square_sentence(result.problem, result.values, 37)
    assert sentence is None if word is None else word in sentence and sentence in result.message


@pytest.mark.parametrize(
    ("y", "keywords", "cause"),
    [
        (NOISY, {"weights": "poisson"}, "not whole"),
        (COUNTS - 30, {"weights": "poisson"}, "negative in rows"),
        (COUNTS - 30, {"weights": "relative"}, "one side of zero"),
        (NOISY, {"weights": "relative", "sigma": 1}, "Choose one"),
        (NOISY, {"weights": "sigma"}, "needs the sigma"),
        (NOISY, {"weights": X}, "as sigma"),
        (NOISY, {"x_sigma": 1}, "sigma of y as well"),
        (NOISY, {"sigma": 1, "x_sigma": -1}, "negative"),
        (NOISY, {"sigma": X}, "row 1"),
        (NOISY, {"loss": "tukey"}, "huber"),
        (NOISY, {"loss": "huber", "loss_scale": 0}, "above zero"),
        (NOISY, {"bounds": ([0, 0, 0], [1, 1, 1])}, "names"),
        (NOISY, {"tied": {"a": "c", "c": "a"}}, "circle"),
    ],
)
def test_unsuitable_input_is_refused(y, keywords, cause):
    with pytest.raises(InputError, match=cause):
        build_problem(DECAY, X, y, **keywords)


def test_a_setup_carries_its_weighting():
    dataset = Dataset(Table.from_columns({"x": X, "y": COUNTS, "s": 1 + X}), "x", "y", "s")
    plain = Setup(dataset, DECAY)
    counted = Setup(dataset, DECAY, weighting=Weighting(Weights.POISSON, Loss.SQUARED, 2.0))
    assert not plain.asks_the_same_as(counted)
    assert plain.run().finish().values == pytest.approx(fit(COUNTS, sigma=1 + X).values)
    assert counted.run().finish().values == pytest.approx(fit(COUNTS, weights="poisson").values)


@pytest.mark.parametrize("method", ["auto", "lm", "lbfgs", "nelder-mead"])
def test_a_start_on_a_bound_leaves_it(method):
    result = fit(NOISY, method=method, start={"a": 90, "k": 0, "c": 0}, bounds={"k": (0, 5), "c": (0, None)})
    assert result.values == pytest.approx(fit(NOISY).values, rel=1e-4)


def test_a_binding_bound_equals_a_lock():
    bounded, locked = fit(NOISY, bounds={"c": (0, 8)}), fit(NOISY, fixed={"c": 8})
    assert bounded.params == pytest.approx(locked.params)
    assert bounded.intervals()["c"].high == 8
    assert [result.summary().parameters[2].note for result in (bounded, locked)] == ["on a bound", "locked"]
    assert (locked.errors["c"], locked.statistics.degrees_of_freedom) == (0, 38)


def test_a_tie_equals_its_substitution():
    tied, written = fit(NOISY, tied={"c": "a/10"}), fitscope.fit("a*exp(-k*x) + a/10", X, NOISY)
    assert tied.values == pytest.approx(written.values)
    assert tied.errors["c"] == pytest.approx(written.errors["a"] / 10)
    assert tied.summary().parameters[2].note == "tied"
    assert list(tied.profile()) == ["a", "k"]


def test_an_instruments_overflow_value_is_only_an_outlier():
    result = fitscope.fit(DECAY, X, np.where(np.arange(40) == 4, -9.9e37, NOISY), loss="cauchy")
    assert result.errors == pytest.approx(fit(NOISY).errors, rel=0.3)
    assert result.bootstrap(100).intervals["k"] == pytest.approx(result.intervals()["k"], rel=0.05)


def test_the_scale_is_found_once_for_the_same_problem():
    def pilot(y=SPIKED, **keywords):
        return build_problem(DECAY, X, y, loss="huber", **keywords).misfit.pilot

    assert pilot() is pilot(SPIKED.copy())
    assert pilot(2 * SPIKED).noise == pytest.approx(2 * pilot().noise, rel=1e-3)
    assert pilot(fixed={"c": 30}).noise > pilot(fixed={"c": 10}).noise


def test_the_pilot_fit_of_a_run_can_be_cancelled_and_is_not_kept_half_made():
    def cancel(fraction):
        fractions.append(fraction)
        if len(fractions) == 3:
            raise Cancelled

    fractions, table = [], Table((Column("x", X), Column("y", SPIKED + 0.123)))
    setup = Setup(Dataset(table, "x", "y"), DECAY, weighting=Weighting(loss=Loss.CAUCHY))
    with pytest.raises(Cancelled):
        setup.run(cancel)
    assert setup.run().finish().params == pytest.approx(
        fitscope.fit(DECAY, X, SPIKED + 0.123, loss="cauchy").params
    )


@pytest.mark.parametrize(("width", "passes"), [(0.5, 10), (0.001, 40)])
def test_a_robust_search_of_long_data_takes_few_passes_and_keeps_a_narrow_peak(width, passes, monkeypatch):
    random, x = np.random.default_rng(0), np.linspace(0, 10, 40_000)

    def curve(h, m, s, b, c):
        return h * np.exp(-(((x - m) / s) ** 2)) + b * x + c

    truth = [3, 6.1, width, 0.2, 1]
    y = curve(*truth) + random.normal(0, 0.1, len(x))
    y[::50] += random.normal(0, 0.5, len(x) // 50)
    sizes, linearize = [], Problem.linearize
    monkeypatch.setattr(Problem, "linearize", lambda *a: sizes.append(a[0].n_points) or linearize(*a))
    result = fitscope.fit("h*exp(-((x - m)/s)^2) + b*x + c", x, y, loss="huber", loss_scale=0.3)
    expected = optimize.least_squares(
        lambda p: curve(*p) - y, truth, loss="huber", f_scale=0.3, x_scale="jac", ftol=1e-14
    )
    assert result.step.rss <= 2 * expected.cost * (1 + 1e-9)
    assert sizes.count(len(x)) < passes
