"""Undetermined parameters, the notes beside a verdict, and the check of the derivatives."""

import numpy as np
import pytest

import fitscope
from fitscope.problem import build_problem
from fitscope.verdicts.slopes import check_slopes
from reference_data import each_problem, load

X = np.linspace(1, 10, 60)
NOISE = np.random.default_rng(1).normal(size=60)


@pytest.mark.parametrize(
    ("formula", "y", "names"),
    [
        ("a*b*x + c", X + 0.1 * NOISE, {"a", "b"}),
        ("a*exp(k*x + c)", np.exp(0.3 * X) + 0.1 * NOISE, {"a", "c"}),
        ("a + b + c*x", X, {"a", "b"}),
        ("v*x/(k + x)", X + 0.01 * X**2 + 0.01 * NOISE, {"v", "k"}),
    ],
)
def test_undetermined_parameters_are_named_and_locking_cures_them(formula, y, names):
    result = fitscope.fit(formula, X, y, bounds={"k": (0, None)} if "v" in names else {})
    assert result.verdict == "undetermined"
    assert set(result.judgement.undetermined) == names
    assert {name for name, error in result.errors.items() if error == np.inf} == names
    locked = fitscope.fit(formula, X, y, fixed=result.judgement.cures[0].values)
    assert locked.verdict == "best"
    assert locked.rss == pytest.approx(result.rss, rel=1e-5, abs=1e-20)


@pytest.mark.parametrize(
    ("formula", "x", "y"),
    [
        ("a*exp(k*x)", X + 2000, np.exp(0.1 * X) + 0.3 * NOISE),
        ("a*exp(-k*x) + c", X, np.exp(-0.5 * X) + 0.01 * NOISE),
        ("a*sin(w*x + p)", X, np.sin(2 * X) + 0.3 * NOISE),
        ("a*x^2 + b*x + c", X, X + NOISE),
    ],
    ids=["tiny prefactor", "zero offset", "zero phase", "zero coefficient"],
)
def test_a_large_relative_error_is_not_undetermined(formula, x, y):
    assert fitscope.fit(formula, x, y).verdict == "best"


def test_a_runaway_that_only_overflow_stops():
    result = fitscope.fit("a*exp(k*x) + c", X / 2, np.append(NOISE[1:], 500))
    assert result.verdict == "undetermined"
    assert result.errors["k"] == np.inf


def test_the_rest_of_a_vanished_term_is_undetermined():
    start = {"a": 0.1, "w": 2, "p": 1, "b": 1}
    result = fitscope.fit("a*sin(w*x + p) + b*x", X, 0.3 * X, start=start, method="lm")
    assert {"w", "p"} <= set(result.judgement.undetermined)


@pytest.mark.parametrize("start", [(3.3, 1, 0), (1, 0.5, 1), (0.1, 2, 3)])
@pytest.mark.parametrize("level", [3.3, 0.0])
def test_constant_data_leaves_a_rate_undetermined_even_unchecked(start, level):
    start = dict(zip("akc", start, strict=True))
    result = fitscope.fit("a*exp(-k*x) + c", X, np.full(60, level), start=start, method="lm", check=False)
    assert result.verdict == "undetermined"


@each_problem("nist")
def test_certified_minima_are_determined(problem):
    x, y, _ = load(problem)
    result = fitscope.fit(problem["formula"], x, y, start=problem["params"], method="lm", check=False)
    assert result.verdict == "converged"


@each_problem("nist-linear")
def test_ill_conditioned_linear_problems_are_best(problem):
    x, y, _ = load(problem)
    assert fitscope.fit(problem["formula"], x, y).verdict == "best"


@pytest.mark.parametrize(
    ("formula", "x", "y", "verdict", "note"),
    [
        ("a*x + b", X, X**2 + NOISE, "best", "residuals have a pattern"),
        ("a*x + b", X, 3 * X + np.sin(4 * X) + 0.3 * NOISE, "best", "residuals have a pattern"),
        ("a*x + b", X, NOISE, "best", "no better than a flat line"),
        ("a*x + b", X[:2], NOISE[:2], "best", "no more points than parameters"),
        ("a/(x - b)", X, 1 / (X - 4.4) + 0.01 * NOISE, "best", "4.4"),
        ("a*x + b", X, np.zeros(60), "best", "Every y is the same"),
        ("a*exp(-k*x) + c", X, np.full(60, 3.0), "undetermined", "Every y is the same"),
        ("a*x + b", np.full(60, 2.0), NOISE, "undetermined", "same x"),
    ],
)
def test_notes(formula, x, y, verdict, note):
    result = fitscope.fit(formula, x, y)
    assert result.verdict == verdict
    assert note in " ".join(result.judgement.notes)


def test_a_chi_square_that_contradicts_the_sigmas():
    assert fitscope.fit("a*x + b", X, X + NOISE, sigma=1.0).judgement.notes == ()
    assert "chi" in " ".join(fitscope.fit("a*x + b", X, X + NOISE, sigma=0.1).judgement.notes).lower()


@pytest.mark.parametrize(("points", "is_uneven"), [(12, False), (100, False), (100, True)])
def test_noise_is_seldom_called_a_pattern(points, is_uneven):
    x, random = np.linspace(1, 10, points), np.random.default_rng(0)
    ys = x + random.normal(size=(100, points)) * (0.01 * x**2 if is_uneven else 0.1)
    results = (fitscope.fit("a*x + b", x, y, start={"a": 1, "b": 0}, method="lm") for y in ys)
    assert sum("pattern" in result.message for result in results) <= 3


def test_derivatives_are_shown_and_checked():
    x = 2e9 + np.linspace(-1e4, 1e4, 50)
    problem = build_problem("a*exp(-((x - m)/s)^2) + c", x, x)
    checks = check_slopes(problem, {"a": 1e-9, "m": 2e9, "s": 3e3, "c": 0.0})
    u = (x - 2e9) / 3e3
    assert [check.agrees for check in checks] == [True] * 4
    assert checks[0].formula == "exp(-((x - m)/s)^2)"
    assert checks[1].differenced == pytest.approx(2e-9 * u / 3e3 * np.exp(-(u**2)), rel=1e-5, abs=0)


def test_the_derivative_check_reports_where_it_fails():
    (check,) = check_slopes(build_problem("sqrt(x - b)", X, X), {"b": 1.2})
    assert check.finding == "Undefined at 2 of 60 points"
