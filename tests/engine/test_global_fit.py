import numpy as np
import pytest
from scipy.optimize import least_squares

import fitscope
from fitscope import InputError, fit_many
from fitscope.many import coupled
from fitscope.problem import Problem

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 5, 30)


def noisy(curves, noise=0.02):
    return curves + np.random.default_rng(3).normal(0, noise, np.shape(curves))


def decays(count):
    return noisy(np.linspace(1, 4, count)[:, None] * np.exp(-0.8 * X) + np.linspace(0, 1, count)[:, None])


@pytest.mark.parametrize(("sigma", "unit"), [(None, 1), (0.03, 1), (None, 1e-9)])
def test_it_agrees_with_scipy_stacked_by_hand(sigma, unit):
    count = 7
    xs = [X[: 30 - 2 * i] for i in range(count)]
    ys = [y[: len(x)] for x, y in zip(xs, decays(count), strict=True)]

    def misses(p):
        sets = zip(xs, ys, p[1 : count + 1], p[count + 1 :], strict=True)
        return np.concatenate([a * np.exp(-p[0] * x) + c - y for x, y, a, c in sets]) / (sigma or 1)

    found = least_squares(misses, np.ones(2 * count + 1), jac="cs", xtol=1e-15, ftol=1e-15, gtol=1e-15)
    variance = 1 if sigma else 2 * found.cost / (len(found.fun) - len(found.x))
    errors = np.sqrt(variance * np.diag(np.linalg.inv(found.jac.T @ found.jac)))
    many = fit_many(DECAY, xs, [unit * y for y in ys], shared=["k"], sigma=sigma)
    for ours, theirs in ((many.params, found.x), (many.errors, errors)):
        assert ours["k"] == pytest.approx([theirs[0]] * count, rel=1e-7)
        assert np.append(ours["a"], ours["c"]) / unit == pytest.approx(theirs[1:], rel=1e-6)
    assert many.rss.sum() / unit**2 == pytest.approx(2 * found.cost, rel=1e-10)
    assert (many.overall.verdict, many.good.all()) == ("best", True)


def test_sharing_everything_is_one_fit_of_all_the_points():
    ys = decays(3)
    many = fit_many(DECAY, X, ys, shared=["a", "k", "c"])
    pooled = fitscope.fit(DECAY, np.tile(X, 3), ys.ravel())
    assert many[2].params == pytest.approx(pooled.params, rel=1e-8)
    assert many[2].errors == pytest.approx(pooled.errors, rel=1e-7)


def test_sets_too_short_to_be_fitted_alone():
    xs = [np.array([0.0, t]) for t in (1, 2, 3, 4, 5, 6)]
    ys = [a * np.exp(-0.4 * x) + 0.3 for a, x in enumerate(xs, 1)]
    many = fit_many(DECAY, xs, ys, shared=["k", "c"])
    assert many[4].params == pytest.approx({"a": 5, "k": 0.4, "c": 0.3})


@pytest.mark.parametrize("name", ["k", "q"])
def test_it_finds_which_of_two_like_terms_is_shared(name):
    ys = noisy([np.exp(-3 * X) + 2 * np.exp(-rate * X) for rate in (0.2, 0.4, 0.7)], 0.001)
    many = fit_many("a*exp(-k*x) + b*exp(-q*x)", X, ys, shared=[name])
    assert many.params[name][0] == pytest.approx(3, rel=0.02)


def test_a_named_method_stays_where_it_ends_and_says_that_there_is_better():
    x = np.linspace(0, 10, 80)
    ys = noisy([a * np.sin(3 * x + p) for a, p in ((2, 0.5), (1, 2))], 0.1)
    stuck = fit_many("a*sin(w*x + p)", x, ys, shared="w", method="lm", start={"a": 1, "w": 2, "p": 0})
    best = fit_many("a*sin(w*x + p)", x, ys, shared="w", start={"w": 2})
    assert stuck.verdicts == ("local-minimum",) * 2
    assert abs(stuck.params["w"][0]) < 2.5
    assert abs(best.params["w"][0]) == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize("formula", ["a*s*x + c", "a*x/(s + x) + c"])
def test_a_shared_parameter_that_is_redundant_or_runs_away_is_undetermined(formula):
    many = fit_many(formula, X, noisy([X, 2 * X + 1]), shared=["s"])
    assert (many.overall.verdict, many.good.any()) == ("undetermined", False)
    assert np.isinf(many.errors["s"]).all()


def test_bounds_a_bad_set_and_a_step_limit():
    ys = decays(4)
    ys[1] = np.nan
    many = fit_many(DECAY, X, ys, shared=["k"], bounds={"k": (0, 0.7), "c": (0.1, None)})
    assert many.verdicts == ("best", None, "best", "best")
    assert (many.params["k"][0], many.params["c"][0]) == (0.7, 0.1)
    assert many[2].params == pytest.approx(fitscope.fit(DECAY, X, ys[2], fixed={"k": 0.7}).params)
    early = fit_many(DECAY, X, ys, shared=["k"], method="lm", start={"k": 5}, max_steps=1, check=False)
    assert early.overall.verdict == "unfinished"


@pytest.mark.parametrize("stated", [{"weights": "poisson"}, {"loss": "cauchy"}])
def test_a_global_fit_of_one_set_is_its_own_fit_under_any_weighting(stated):
    y = np.random.default_rng(0).poisson(200 * np.exp(-0.8 * X) + 5)
    row, single = fit_many(DECAY, X, [y], shared=["k"], **stated)[0], fitscope.fit(DECAY, X, y, **stated)
    assert row.params == pytest.approx(single.params, rel=1e-6)
    assert row.errors == pytest.approx(single.errors, rel=1e-5)
    assert row.rss == pytest.approx(single.rss, rel=1e-6)


def test_the_work_grows_linearly_with_the_number_of_sets(monkeypatch):
    calls, system = [], Problem.system
    monkeypatch.setattr(Problem, "system", lambda *a, **k: calls.append(1) or system(*a, **k))
    for count in (20, 80):
        before = len(calls)
        fit_many(DECAY, X, decays(count), shared=["k"], **{"method": "lm", "start": {"k": 1}, "check": False})
    assert len(calls) - before < 5 * before


def test_a_set_outside_the_domain_of_the_model_does_not_stop_the_rest():
    xs = [X + 1, -X - 1, X + 2]
    many = fit_many("a*log(x) + c", xs, [i * np.log(np.abs(x)) + 2 for i, x in enumerate(xs)], shared="c")
    assert many.verdicts == ("best", None, "best")
    assert "undefined" in many.messages[1]
    assert many[2].params == pytest.approx({"a": 2, "c": 2})


def test_what_cannot_be_shared_is_refused():
    with pytest.raises(InputError, match="tied"):
        fit_many(DECAY, X, decays(2), shared=["c"], tied={"c": "a/2"})
    with pytest.raises(InputError, match="auto and lm"):
        fit_many(DECAY, X, decays(2), shared=["k"], method="gd")


def test_a_ridge_between_two_minima_is_not_converged():
    twins = np.exp(-((X - 1) ** 2)) + np.exp(-((X - 4) ** 2))
    asked = {"shared": "m", "method": "lm", "check": False}
    model, ys = "a*exp(-(x - m)^2)", [twins, 2 * twins]
    assert fit_many(model, X, ys, start={"a": 1, "m": 2.5}, **asked).overall.verdict == "unfinished"
    assert fit_many(model, X, ys, start={"a": 1, "m": 1.5}, **asked).overall.verdict == "converged"


def test_sigmas_are_tested_where_every_parameter_is_shared():
    many = fit_many(DECAY, X, decays(3), shared=["a", "k", "c"], sigma=0.02)
    assert "contradicts the given sigmas" in many.overall.message


def test_absolute_sigmas_determine_a_shared_value_with_no_point_to_spare():
    many = fit_many("a*x + b", [1, 2], [[1, 2]], shared="a", sigma=0.1)
    assert many.errors["a"] == pytest.approx([0.1 * np.sqrt(2)])


@pytest.mark.parametrize(
    "keywords",
    [
        {"shared": ["k"]},
        {"shared": ["c"], "sigma": 0.02},
        {"shared": ["k"], "bounds": {"c": (0.3, None)}},
        {"shared": ["k"], "fixed": {"c": np.linspace(0, 1, 9)}},
    ],
)
def test_sets_settled_side_by_side_end_where_they_do_singly(keywords, monkeypatch):
    xs = [X[: 30 - 2 * i] for i in range(9)]
    ys = [y[: len(x)] for x, y in zip(xs, decays(9), strict=True)]
    together = fit_many(DECAY, xs, ys, **keywords)
    monkeypatch.setattr(coupled, "herds", lambda problems: [])
    singly = fit_many(DECAY, xs, ys, **keywords)
    assert together.overall == singly.overall
    for name in "akc":
        assert together.params[name] == pytest.approx(singly.params[name], rel=1e-8)
        assert together.errors[name] == pytest.approx(singly.errors[name], rel=1e-7)
