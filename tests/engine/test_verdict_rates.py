"""Learning rates: the largest stable one, the retry, and slowness."""

import re

import numpy as np
import pytest

import fitscope

X = np.arange(-5, 4, 0.5)
Y = -3 * X**3 + 2 * X**2 - 4 * X + 2 + np.random.default_rng(0).normal(0, 30, 18)
HESSIAN = np.vander(X, 4).T @ np.vander(X, 4) / 18
STEEPEST = np.linalg.eigvalsh(HESSIAN)[-1]
LIMITS = {
    "gd": 2 / STEEPEST,
    "momentum": 2 * 1.9 / STEEPEST,
    "nesterov": 2 * 1.9 / 2.8 / STEEPEST,
}


def cubic(method, rate, steps=400, degree=3):
    formula = " + ".join(f"w{power}*x^{power}" for power in range(degree + 1))
    start = {f"w{power}": 0 for power in range(degree + 1)}
    return fitscope.fit(formula, X, Y, start=start, method=method, learning_rate=rate, max_steps=steps)


@pytest.mark.parametrize("method", LIMITS)
def test_divergence_begins_at_the_stated_limit(method):
    above = cubic(method, 1.02 * LIMITS[method])
    assert above.verdict == "diverged"
    assert float(re.search(r"stable one, (\S+)\.", above.message)[1]) == pytest.approx(
        LIMITS[method], rel=1e-4
    )
    assert cubic(method, 0.98 * LIMITS[method]).verdict == "unfinished"


def test_the_limit_of_coordinate_descent_is_where_it_diverges():
    limit = float(re.search(r"stable one, (\S+)\.", cubic("coordinate", 0.1).message)[1])
    assert cubic("coordinate", 1.02 * limit).rss > 1e6 * (Y @ Y)
    assert cubic("coordinate", 0.98 * limit).rss < Y @ Y


@pytest.mark.parametrize("method", [*LIMITS, "coordinate", "sgd", "adam", "rmsprop"])
def test_the_retry_is_stable(method):
    failed = cubic(method, 1e12, steps=100)
    assert failed.verdict == "diverged"
    assert np.isfinite(failed.values).all()
    retried = cubic(method, failed.judgement.cures[0].values["learning_rate"])
    assert retried.verdict != "diverged"
    assert retried.rss < Y @ Y


def test_the_retry_suits_a_model_that_steepens():
    x = np.linspace(0, 4, 30)
    fit = {"start": {"a": 1, "k": 0.1}, "method": "gd", "max_steps": 300}
    failed = fitscope.fit("a*exp(k*x)", x, 2 * np.exp(0.8 * x), learning_rate=0.05, **fit)
    assert failed.verdict == "diverged"
    retried = fitscope.fit("a*exp(k*x)", x, 2 * np.exp(0.8 * x), **failed.judgement.cures[0].values, **fit)
    assert retried.params["k"] == pytest.approx(0.8, abs=0.1)


def test_slowness_gives_the_condition_number():
    result = cubic("gd", 1e-4, steps=2000)
    assert result.verdict == "unfinished"
    assert f"condition number {np.linalg.cond(HESSIAN):,.0f}" in result.message


def test_the_optimum_of_too_simple_a_model():
    result = cubic("gd", 0.1, degree=1)
    assert result.verdict == "best"
    assert "residuals have a pattern" in result.message


def test_a_needlessly_small_rate_gets_a_larger_one():
    assert 1e-4 < cubic("gd", 1e-9, steps=10).judgement.cures[0].values["learning_rate"] < LIMITS["gd"]
