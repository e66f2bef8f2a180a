"""The search against certified and published answers."""

import pytest

import fitscope
from fitscope.problem import build_problem
from fitscope.search import best_fit
from reference_data import digits, each_problem, load


@each_problem("nist")
def test_nist_from_both_starts(problem):
    x, y, _ = load(problem)
    for start in problem["starts"]:
        result = fitscope.fit(problem["formula"], x, y, start=start)
        assert digits(result.params, problem["params"]) >= 10
        assert problem["name"] == "Lanczos1" or digits(result.errors, problem["errors"]) >= 8


def rss_with_no_start(problem):
    x, y, sigma = load(problem)
    return best_fit(build_problem(problem["formula"], x, y, sigma=sigma), {}, 0).rss


@each_problem("nist")
def test_nist_with_no_start(problem):
    assert rss_with_no_start(problem) == pytest.approx(problem["rss"], rel=1e-9, abs=1e-26)


@each_problem("field")
def test_field_with_no_start(problem):
    assert rss_with_no_start(problem) <= problem["rss"] * (1 + 1e-6) + problem.get("rss_slack", 0)


@each_problem("nist-linear")
def test_nist_linear(problem):
    x, y, _ = load(problem)
    found = digits(fitscope.fit(problem["formula"], x, y).params, problem["params"])
    assert found >= (10 if problem["name"] == "Filip" else 7)
