"""The seven verdicts, on the lessons and on points that only look like minima."""

import numpy as np
import pytest

import fitscope
from fitscope.errors import Cancelled
from fitscope.problem import Problem
from fitscope.verdicts.explanation import explain
from fitscope.verdicts.verdict import Remedy

X = np.linspace(0, 10, 200)
NOISE = np.random.default_rng(0).normal(size=200)
SINE = "a*sin(w*x + p)", X, 2 * np.sin(3 * X + 0.5) + 0.2 * NOISE
DECAY = "a*exp(-k*x) + c", X, 3 * np.exp(-0.7 * X) + 1 + 0.05 * NOISE
PEAK = "a*exp(-((x - m)/s)^2) + c", X, np.exp(-((X - 5) ** 2)) + 0.02 * NOISE
ROUGH = {"a": 1, "k": 1, "c": 0}
SIDE_LOBE = {"a": 0.3, "w": 2.1, "p": 5}

VALLEY_X = np.linspace(5, 9, 41)
VALLEY_Y = 0.8 / np.sqrt(2.9 + VALLEY_X) - 0.2 / np.sqrt(2.4 + VALLEY_X)
VALLEY = "t3/sqrt(t2 + x) - t4/sqrt(t1 + x)"
ONES = {"t1": 1, "t2": 1, "t3": 1, "t4": 1}


def remedies(result):
    return [cure.remedy for cure in result.judgement.cures]


@pytest.mark.parametrize(("check", "verdict"), [(True, "best"), (False, "converged")])
def test_a_plain_minimum(check, verdict):
    result = fitscope.fit(*DECAY, start=ROUGH, method="lm", check=check)
    assert (result.verdict, result.better, result.judgement.notes) == (verdict, None, ())


@pytest.mark.parametrize("unit", [1, 1e-12, 1e12])
def test_a_local_minimum_in_any_units(unit):
    start = {**SIDE_LOBE, "a": 0.3 * unit}
    result = fitscope.fit(SINE[0], X, SINE[2] * unit, start=start, method="lm")
    assert result.verdict == "local-minimum"
    assert remedies(result) == [Remedy.GO_TO_BETTER]
    assert result.params["w"] == pytest.approx(2.12, abs=0.05)
    assert result.better.verdict == "best"
    assert result.better.params["w"] == pytest.approx(3, abs=0.01)


def test_the_barrier_of_a_local_minimum_is_the_true_profile():
    result = fitscope.fit(*SINE, start=SIDE_LOBE, method="lm")
    path = explain(result).path
    bases = (np.column_stack([np.sin(w * X), np.cos(w * X)]) for w in path.positions)
    assert path.name == "w"
    assert path.rss == pytest.approx([np.linalg.lstsq(b, SINE[2])[1][0] for b in bases], rel=1e-4)
    assert path.rss[path.summit] > result.rss + 10


def test_an_unchecked_local_minimum_is_converged():
    assert fitscope.fit(*SINE, start=SIDE_LOBE, method="lm", check=False).verdict == "converged"


@pytest.mark.parametrize(
    ("method", "unit", "check"), [("cg", 1, True), ("cg", 1, False), ("cg", 1e9, True), ("block", 1, True)]
)
def test_a_flat_valley(method, unit, check):
    start = {**ONES, "t3": unit, "t4": unit}
    result = fitscope.fit(
        VALLEY, VALLEY_X, VALLEY_Y * unit, start=start, method=method, check=check, max_steps=250
    )
    assert result.verdict == "flat-valley"
    assert result.better.verdict.is_good
    assert sorted(result.better.params[name] for name in ("t1", "t2")) == pytest.approx([2.4, 2.9], rel=1e-6)
    explanation = explain(result)
    assert explanation.path.summit is None
    assert explanation.is_logarithmic
    assert (np.diff(explanation.path.rss) < 0).all()


@pytest.mark.parametrize(("method", "seed"), [("auto", 0), ("auto", 40), ("lm", 2), ("cg", 3), ("block", 4)])
def test_the_valley_with_noise_is_undetermined(method, seed):
    y = VALLEY_Y + np.random.default_rng(seed).normal(0, 1e-4, 41)
    result = fitscope.fit(VALLEY, VALLEY_X, y, start=ONES, method=method)
    assert result.verdict == "undetermined"
    assert all(result.errors[name] == np.inf for name in result.judgement.undetermined)


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize(
    ("fit", "start"),
    [
        (SINE, {"a": 0, "w": 0, "p": 0}),
        (("a*b*c*x", X, X + NOISE), {"a": 0, "b": 0, "c": 0}),
        (("b^2*x", X, X + NOISE), {"b": 0}),
        (PEAK, {"a": 1, "m": 100, "s": 1, "c": 0}),
        (PEAK, {"a": 1, "m": 20, "s": 1, "c": 0}),
        (DECAY, {"a": 1, "k": 1e5, "c": 0}),
        (("exp(-(x - m)^2)", X, np.exp(-((X - 3) ** 2)) + np.exp(-((X - 7) ** 2))), {"m": 5}),
        (
            (
                "c + 9*x + exp(-(x - m)^2)",
                X,
                9 * X + np.exp(-((X - 3.5) ** 2) * 4) + np.exp(-((X - 6.5) ** 2) * 4),
            ),
            {"m": 5, "c": 1},
        ),
        (("if(x < m, a, b)", X, (X > 6) + 0.05 * NOISE), {"m": 2, "a": 0, "b": 1}),
    ],
    ids=[
        "zeros",
        "product",
        "maximum",
        "far peak",
        "faint peak",
        "instant decay",
        "between peaks",
        "on a ramp",
        "stair",
    ],
)
def test_level_ground_is_no_minimum(fit, start, check):
    result = fitscope.fit(*fit, start=start, method="lm", check=check)
    if result.rss > 1.01 * fitscope.fit(*fit).rss:
        assert result.verdict in ("unfinished", "local-minimum")
        assert not check or result.better.rss < 0.9 * result.rss
    else:
        assert result.n_steps > 0


def test_a_minimum_on_a_kink():
    # Both neighbouring pieces slope towards m = 0, so the gradient there is not zero.
    x, y = np.array([-2.0, -1, 0, 1, 2]), np.array([2.0, 1, -1, 1, 2.1])
    result = fitscope.fit("abs(x - m)", x, y, start={"m": 0.3}, method="lm", check=False)
    assert result.params["m"] == pytest.approx(0, abs=1e-6)
    assert result.verdict == "converged"


def test_the_place_of_a_step_is_found_though_it_has_no_slope():
    result = fitscope.fit("if(x < m, a, b)", X, (X > 6) + 0.05 * NOISE)
    assert result.verdict == "best"
    assert "only in jumps with m" in result.message


def test_a_minimum_on_a_bound():
    result = fitscope.fit(*DECAY, start={**ROUGH, "k": 0.2}, bounds={"k": (0, 0.5)}, method="lm")
    assert result.verdict == "best"
    assert "k rests on its upper bound, 0.5." in result.judgement.notes


@pytest.mark.parametrize("method", ["auto", "lm", "cg"])
def test_exact_data(method):
    result = fitscope.fit("a*x + b", X, 5 * X + 2, start={"a": 1, "b": 1}, method=method)
    assert (result.verdict, result.judgement.notes) == ("best", ())


@pytest.mark.parametrize("check", [True, False])
def test_a_capped_run_is_unfinished(check):
    result = fitscope.fit(*DECAY, start=ROUGH, method="gd", max_steps=5, check=check)
    assert result.verdict == "unfinished"
    assert "limit of 5 steps" in result.message
    assert remedies(result) == [Remedy.CONTINUE, Remedy.GO_TO_BETTER]
    assert result.better.params["k"] == pytest.approx(0.7, abs=0.02)


def test_a_stopped_run_is_judged_without_a_search(monkeypatch):
    monkeypatch.setattr("fitscope.verdicts.judge.best_fit", None)
    run = fitscope.steps(*DECAY, start=ROUGH, method="gd")
    next(run), next(run)
    assert run.result().verdict == "unfinished"


def test_a_search_cut_short_is_never_best():
    run = fitscope.steps(*SINE, start=fitscope.fit(*SINE, start=SIDE_LOBE, method="lm", check=False).params)
    next(run)
    assert run.result().verdict == "unfinished"


def test_judging_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    run = fitscope.steps(*SINE, start=SIDE_LOBE, method="lm")
    list(run)
    with pytest.raises(Cancelled):
        run.result(cancel)


def test_an_unchecked_verdict_does_not_evaluate_the_model(monkeypatch):
    run = fitscope.steps(*DECAY, start=ROUGH, method="lm", check=False)
    list(run)
    for name in ("system", "gram", "residuals", "linearize"):
        monkeypatch.setattr(Problem, name, None)
    assert run.result().verdict == "converged"


def test_an_undefined_start_names_the_term_and_rows():
    result = fitscope.fit("a*log(x - b)", X, X, start={"a": 1, "b": 0.07}, method="lm")
    assert result.verdict == "diverged"
    assert "log(x - b) is undefined in rows 1 and 2" in result.message
