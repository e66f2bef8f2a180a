"""What people pass to `fit`, and the extremes of their data."""

import io

import numpy as np
import polars as pl
import pytest

import fitscope
from fitscope import InputError, fit
from fitscope.formula import renamed

pytestmark = pytest.mark.filterwarnings("error")

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 5, 30)
Y = 3 * np.exp(-0.8 * X) + 1 + np.random.default_rng(1).normal(0, 0.05, len(X))


@pytest.fixture(scope="module")
def plain():
    return fit(DECAY, X, Y)


@pytest.mark.parametrize("holder", [dict, pl.DataFrame])
def test_predictors_may_come_in_a_table_that_also_holds_text(plain, holder):
    table = holder({"label": ["p"] * len(X), "t": X})
    result = fit("a*exp(-k*t) + c", table, Y)
    assert result.params == plain.params
    assert result.predict(table) == pytest.approx(plain.predict(X))
    assert fitscope.fit_many("a*exp(-k*t) + c", table, [Y])[0].params == plain.params


def test_a_result_outlives_changes_to_the_callers_arrays(plain):
    x, y = X.copy(), Y.copy()
    result = fit(DECAY, x, y)
    x += 1
    y *= 5
    assert result.statistics == plain.statistics


@pytest.mark.parametrize("kind", [np.array, list, lambda flags: flags.astype(int)])
def test_the_rows_in_use_may_be_any_list_of_flags(kind):
    assert fit(DECAY, X, Y, use=kind(X < 3)).params == fit(DECAY, X[X < 3], Y[X < 3]).params


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"use": [3, 4]}, "True or False"),
        ({"use": [True, False]}, "use has 2 values"),
        ({"bounds": np.ones((2, 3))}, "by the parameters' names"),
        ({"method": ["lm"]}, "no method"),
        ({"sigmas": 1}, "Did you mean sigma?"),
        ({"p0": [1, 1, 1]}, "Did you mean start?"),
        ({"learning_rate": 0.1}, "belongs to gd"),
        ({"sigma": 1e300}, "y/sigma is too small"),
    ],
)
def test_a_mistake_is_named(keywords, cause):
    with pytest.raises(InputError, match=cause):
        fit(DECAY, X, Y, **keywords)


def test_an_open_file_is_no_path():
    with pytest.raises(InputError, match="path of a file"):
        fitscope.read_table(io.StringIO("1,2"))


@pytest.mark.parametrize("unit", [1e300, 1e-300])
@pytest.mark.parametrize(("model", "name"), [(DECAY, "k"), ("a*x + b", "a")])
def test_x_may_be_in_an_extreme_unit(model, name, unit):
    usual, extreme = fit(model, X, Y), fit(model, X * unit, Y)
    assert extreme.verdict == "best"
    assert extreme.params[name] * unit == pytest.approx(usual.params[name])
    assert extreme.errors[name] * unit == pytest.approx(usual.errors[name])


@pytest.mark.parametrize("unit", [1e300, 1e-300])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_y_near_the_limits_of_a_float_is_refused(unit, is_weighted):
    with pytest.raises(InputError, match="another unit"):
        fit(DECAY, X, Y * unit, sigma=0.05 * unit if is_weighted else None)


def test_a_sigma_that_is_far_too_small_is_remarked_on():
    assert "contradicts" in fit(DECAY, X, Y, sigma=1e-140).message


@pytest.mark.parametrize("method", ["lm", "block"])
def test_slopes_that_overflow_at_the_start_give_a_verdict(method):
    result = fit("a*exp(k*x)", X.clip(max=4) + 1, Y, method=method, start={"a": 1e-308, "k": 141.9})
    assert not result.verdict.is_good
    assert result.better.verdict == "best"


def test_with_every_parameter_locked_no_fit_is_claimed():
    assert fit(DECAY, X, Y, fixed={"a": 2, "k": 1, "c": 0}).message.startswith("Nothing to fit.")


def test_a_limit_of_one_step_is_singular():
    assert "limit of 1 step." in fit(DECAY, X, Y, max_steps=1).message


def test_a_name_is_changed_however_it_is_written():
    assert renamed('e² + 1e3*"e" + exp(e', {"e": "T"}) == 'T² + 1e3*"T" + exp(T'


@pytest.mark.parametrize(("origin", "cure"), [(2000, "(x - 2000)"), (1.7e9, "(x - 1700000000)")])
def test_a_decay_far_from_the_origin_is_told_how_to_shift(plain, origin, cure):
    result = fit(DECAY, origin + X, Y)
    assert not result.verdict.is_good
    assert f"write {cure} in place of x" in result.message
    assert fit(f"a*exp(-k*{cure}) + c", origin + X, Y).params == pytest.approx(plain.params, rel=1e-5)


def test_an_x_whose_square_overflows_is_named():
    assert "another unit" in fit("a*exp(-(x - m)^2/s^2)", X * 1e300, np.exp(-((X - 2) ** 2))).message


@pytest.mark.parametrize("x", [(X - 2.5) * 7e307, np.arange(30) * 5e-324])
def test_a_line_at_the_very_edge_of_a_float_is_refused(x):
    with pytest.raises(InputError, match="another unit"):
        fit("a*x + b", x, Y)
