from dataclasses import replace

import numpy as np
import pytest

from fitscope.examples import EXAMPLES
from fitscope.options import Options

CUBIC, LINE, VALLEY, SINE, TOO_HIGH, RACE, *EVERYDAY = (example.document() for example in EXAMPLES)


def finish(setup, options=None):
    return replace(setup, options=options or setup.options).run().finish()


def test_the_data_repeats_and_lessons_say_what_to_watch():
    for example in EXAMPLES:
        assert example.document().setup.dataset == example.document().setup.dataset
        assert bool(example.document().notes) == example.is_lesson


def test_three_degrees_descend_together_and_the_cubic_is_only_slow():
    x, y = CUBIC.setup.dataset.x_values, CUBIC.setup.dataset.y_values
    results = [finish(setup) for setup in CUBIC.entrants()]
    for result, count in zip(results, (4, 3, 2), strict=True):
        powers, weights = np.vander(x, count, increasing=True), np.zeros(count)
        for _ in range(2000):
            weights -= 1e-4 * powers.T @ (powers @ weights - y) / len(x)
        np.testing.assert_allclose(list(result.params.values()), weights, rtol=1e-9)
    assert results[0].verdict == "unfinished"
    assert results[0].rss > 1.5 * np.linalg.lstsq(np.vander(x, 4), y)[1][0]


@pytest.mark.parametrize(("rate", "diverges"), [(1.028e-3, False), (1.03e-3, True)])
def test_the_cubic_diverges_just_above_its_limit(rate, diverges):
    result = finish(CUBIC.setup, Options("gd", {"learning_rate": rate}, max_steps=2000))
    assert (result.verdict == "diverged") == diverges


def test_too_high_a_rate_is_offered_a_stable_one():
    result = finish(TOO_HIGH.setup)
    assert result.verdict == "diverged"
    assert result.judgement.cures[0].values["learning_rate"] < 2 / 1944.13


def test_the_line_is_found_within_15_steps():
    result = finish(LINE.setup)
    assert result.n_steps <= 15
    assert result.params == pytest.approx({"a": 5, "b": 2}, rel=1e-13)
    assert result.verdict == "best"


def assert_is_the_truth(params):
    found = [params[name] for name in ("t1", "t2", "t3", "t4")]
    assert any(
        np.allclose(found, truth, atol=1e-4) for truth in ([2.4, 2.9, 0.8, 0.2], [2.9, 2.4, -0.2, -0.8])
    )


def test_the_valley_is_no_local_minimum():
    result = finish(VALLEY.setup)
    assert result.verdict == "flat-valley"
    assert result.rss < 1e-12
    assert_is_the_truth(result.better.params)


def test_block_descent_stays_in_the_valley_where_projection_gets_out():
    stuck = VALLEY.setup.starting_at({"t1": 2.5463, "t2": 2.8467, "t3": 1.0387, "t4": 0.4387})
    *_, last = replace(stuck, options=Options("block", max_steps=100)).run()
    assert last.params["t1"] == pytest.approx(2.5463, abs=2e-3)
    assert_is_the_truth(finish(stuck, Options("lm", project=True, max_steps=80)).params)


@pytest.mark.parametrize("setup", [SINE.setup, *RACE.entrants()], ids=lambda setup: setup.options.method)
def test_the_sine_settles_in_a_local_minimum(setup):
    result = finish(setup)
    assert result.verdict == "local-minimum"
    assert (result.params["w"], result.rss) == pytest.approx((2.12, 400), rel=0.02)
    assert (abs(result.better.params["w"]), result.better.rss) == pytest.approx((3, 7.2), rel=0.02)


@pytest.mark.parametrize(
    ("document", "names", "truth"),
    list(
        zip(
            EVERYDAY, (["tau"], ["f"], ["IC50"], ["c1", "c2"]), ([4.1], [0.62], [42], [512, 549]), strict=True
        )
    ),
)
def test_everyday_examples_fit_with_no_start(document, names, truth):
    result = finish(document.setup)
    assert result.verdict == "best"
    for name, value in zip(sorted(names, key=result.params.get), truth, strict=True):
        assert abs(result.params[name]) == pytest.approx(value, abs=3 * result.errors[name])
