import math
from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import least_squares, minimize

import fitscope
from fitscope.optimizers import OPTIMIZERS
from fitscope.problem import build_problem
from fitscope.starts import STARTS

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 8, 40)
Y = 5 * np.exp(-0.7 * X) + 1 + np.random.default_rng(0).normal(0, 0.1, len(X))
START = np.array([2.0, 0.3, 0.4])
METHODS = [name for name in OPTIMIZERS if name != "lm"]
RATED = [name for name in METHODS if any(s.name == "learning_rate" for s in OPTIMIZERS[name].settings)]


def residuals(p):
    return p[0] * np.exp(-p[1] * X) + p[2] - Y


def loss(p):
    return np.mean(residuals(p) ** 2) / 2


def gradient(p, rows=slice(None)):
    fall = np.exp(-p[1] * X)
    return (np.array([fall, -p[0] * X * fall, np.ones(len(X))]) * residuals(p))[:, rows].mean(axis=1)


def run(method, start=START, x=X, y=Y, **keywords):
    return fitscope.steps(DECAY, x, y, method=method, start=dict(zip("akc", start, strict=True)), **keywords)


def path(method, count, **keywords):
    return np.array([step.values for step in run(method, max_steps=count, **keywords)])


def best(**keywords):
    return least_squares(residuals, [2, 0.3, 0.4], xtol=1e-15, ftol=1e-15, gtol=1e-15, **keywords)


def textbook(method, rate):
    """The methods as machine-learning libraries state them."""
    p, first, second = START.copy(), 0.0, 0.0
    for t in range(1, 1000):
        yield p.copy()
        g = gradient(p)
        if method == "gd":
            p -= rate * g
        elif method == "coordinate":
            for i in (2, 1, 0):
                p[i] -= rate * gradient(p)[i]
        elif method in ("momentum", "nesterov"):
            first = 0.9 * first + (g if method == "momentum" else gradient(p - rate * 0.9 * first))
            p -= rate * first
        elif method in ("adagrad", "rmsprop"):
            second = second + g**2 if method == "adagrad" else 0.9 * second + 0.1 * g**2
            p -= rate * g / (np.sqrt(second) + 1e-8)
        else:
            first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g**2
            p -= rate * first / (1 - 0.9**t) / (np.sqrt(second / (1 - 0.999**t)) + 1e-8)


@pytest.mark.parametrize("method", [name for name in RATED if name != "sgd"])
def test_a_given_rate_takes_the_textbook_steps(method):
    expected = list(islice(textbook(method, 0.01), 61))
    np.testing.assert_allclose(path(method, 60, learning_rate=0.01), expected, rtol=1e-9)


def test_sgd_deals_out_every_point_once_an_epoch():
    random, expected = np.random.default_rng(7), [START]
    for _ in range(3):
        for rows in np.split(random.permutation(len(X)), [16, 32]):
            expected.append(expected[-1] - 0.02 * gradient(expected[-1], rows))
    np.testing.assert_allclose(path("sgd", 9, learning_rate=0.02, batch_size=16, seed=7), expected)


def test_sgd_on_the_full_batch_is_gradient_descent():
    full = path("sgd", 20, learning_rate=0.02, batch_size=1000)
    np.testing.assert_allclose(full, path("gd", 20, learning_rate=0.02))


def test_block_holds_each_parameter_in_turn_and_fits_the_rest():
    for turn, (old, new) in enumerate(pairwise(path("block", 5))):
        held = turn % 3
        rest = least_squares(
            lambda q, i=held, p=old: residuals(np.insert(q, i, p[i])),
            np.delete(old, held),
            ftol=1e-15,
            xtol=1e-15,
        )
        assert new[held] == old[held]
        np.testing.assert_allclose(np.delete(new, held), rest.x, rtol=1e-5)


def test_nelder_mead_follows_scipy():
    seen = []
    minimize(loss, START, method="Nelder-Mead", callback=lambda p: seen.append(p.copy()))
    np.testing.assert_allclose(path("nelder-mead", 60)[1:], seen[:60], rtol=1e-9)


@pytest.mark.parametrize(("method", "curvature"), [("cg", 0.1), ("lbfgs", 0.9)])
def test_line_searches_meet_the_strong_wolfe_conditions(method, curvature):
    for old, new in pairwise(path(method, 8)):
        slope = gradient(old) @ (new - old)
        assert loss(new) <= loss(old) + 1e-4 * slope
        assert abs(gradient(new) @ (new - old)) <= curvature * abs(slope)


@pytest.mark.parametrize("method", ["cg", "lbfgs"])
def test_exact_line_searches_on_a_parabola_are_linear_conjugate_gradient(method):
    basis = np.vander(X - 3, 4, increasing=True)
    hessian, p, expected = basis.T @ basis, np.zeros(4), []
    miss = basis.T @ Y
    direction = miss / hessian.diagonal()
    for _ in range(4):
        size = miss @ (miss / hessian.diagonal())
        length = size / (direction @ hessian @ direction)
        p, miss = p + length * direction, miss - length * hessian @ direction
        direction = miss / hessian.diagonal() + miss @ (miss / hessian.diagonal()) / size * direction
        expected.append(p)
    start = dict.fromkeys("abcd", 0)
    steps = fitscope.steps("a + b*x + c*x^2 + d*x^3", X - 3, Y, method=method, start=start, curvature=0.001)
    np.testing.assert_allclose([step.values for step in islice(steps, 1, 5)], expected, rtol=1e-3)
    np.testing.assert_allclose(p, np.linalg.lstsq(basis, Y)[0])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [(1, 1, 1), (1, 0.1, 0), (12, 3, -1)])
def test_defaults_come_near_the_best_from_a_rough_start(method, start):
    target = 1.05 * loss(best().x)
    assert any(step.loss < target for step in run(method, start))


@pytest.mark.parametrize("method", [name for name in METHODS if name != "sgd"])
def test_a_run_ends_by_itself_at_the_minimum(method):
    result = run(method, check=False).finish()
    assert result.n_steps < OPTIMIZERS[method].max_steps
    np.testing.assert_allclose(result.values, best().x, rtol=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("x_unit", "y_unit"), [(2.0**30, 2.0**-200), (2.0**-30, 2.0**100)])
def test_the_automatic_path_is_the_same_in_any_units(method, x_unit, y_unit):
    units = np.array([y_unit, 1 / x_unit, y_unit])
    scaled = path(method, 10, start=START * units, x=X * x_unit, y=Y * y_unit)
    np.testing.assert_allclose(scaled / units, path(method, 10), rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [START, (2, 0.5, 0.9)])
def test_bounds_hold_at_every_step_and_are_left_when_it_pays(method, start):
    lower, upper = [0, 0, -np.inf], [np.inf, 0.5, 0.9]
    values = path(
        method, 500, start=start, bounds=dict(zip("akc", zip(lower, upper, strict=True), strict=True))
    )
    assert ((values >= lower) & (values <= upper)).all()
    assert loss(values[-1]) == pytest.approx(loss(best(bounds=(lower, upper)).x), rel=0.01)


@pytest.mark.parametrize("method", RATED)
def test_a_given_rate_honours_bounds(method):
    assert path(method, 200, learning_rate=0.05, bounds={"a": (0, 2.2)})[:, 0].max() == 2.2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("keywords", [{"project": True}, {"fixed": {"c": best().x[2]}}])
def test_projection_and_locks(method, keywords):
    *_, last = run(method, max_steps=300, **keywords)
    assert last.loss == pytest.approx(loss(best().x), rel=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_the_edge_of_the_domain_only_shortens_an_automatic_step(method):
    steps = fitscope.steps("a*log(x + b)", X, 2 * np.log(X + 0.05), method=method, start={"a": 1, "b": 3})
    losses = [step.loss for step in islice(steps, 400)]
    assert np.isfinite(losses).all()
    assert losses[-1] < 0.01 * losses[0]


@pytest.mark.parametrize("method", RATED)
@pytest.mark.parametrize("project", [False, True])
def test_a_given_rate_that_leaves_the_domain_diverges(method, project):
    keywords = {"start": {"a": 2, "b": 3}, "learning_rate": 1e3, "project": project, "check": False}
    result = fitscope.fit("a*log(x + b) + c", X, 2 * np.log(X + 0.05), method=method, **keywords)
    assert result.verdict == "diverged"
    assert math.isfinite(result.rss)


def test_the_rate_can_change_in_mid_run():
    steps = run("gd")
    *_, automatic = islice(steps, 4)
    steps.retune({"learning_rate": 0.03})
    np.testing.assert_allclose(next(steps).values, automatic.values - 0.03 * gradient(automatic.values))


@pytest.mark.parametrize(
    ("method", "setting", "value"),
    [
        ("gd", "learning_rate", 0),
        ("gd", "learning_rate", math.nan),
        ("adam", "beta1", 1),
        ("sgd", "batch_size", 2.5),
        ("cg", "momentum", 0.5),
    ],
)
def test_a_bad_setting_is_refused_by_name(method, setting, value):
    with pytest.raises(fitscope.InputError, match=setting):
        run(method, **{setting: value})


def test_the_kinds_of_start():
    problem = build_problem(DECAY, X, Y, bounds={"k": (0.2, 0.9)})
    assert STARTS["zeros"].values(problem) == {"a": 0, "k": 0.2, "c": 0}
    assert STARTS["ones"].values(problem) == {"a": 1, "k": 0.9, "c": 1}
    assert loss(list(STARTS["guessed"].values(problem).values())) < 2 * loss(best().x)
    draws = [STARTS["random"].values(problem, seed) for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert all(0.2 < draw["k"] < 0.9 for draw in draws)


def test_a_random_start_lies_in_the_domain():
    problem = build_problem("a*log(x + b)", X, Y)
    assert all(STARTS["random"].values(problem, seed)["b"] > 0 for seed in range(10))
