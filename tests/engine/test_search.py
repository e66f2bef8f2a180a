"""The global search, on data made here: the true parameters are the reference."""

from fractions import Fraction

import numpy as np
import pytest

import fitscope
from fitscope.errors import Cancelled
from fitscope.problem import build_problem
from fitscope.search import best_fit, find_pole, find_undefined, guess, recast, sketch

X = np.linspace(0, 10, 200)
GAUSS = "a*exp(-(x - m)^2/(2*s^2))"
SINE = "a*sin(w*x + p)"


def curve(formula, x, truth):
    problem = build_problem(formula, x, np.ones(len(next(iter(x.values())) if isinstance(x, dict) else x)))
    return problem.curve.at(np.array([truth[name] for name in problem.names], float), problem.variables)


def noisy(formula, x, truth, noise=0.01, seed=0):
    exact = curve(formula, x, truth)
    return exact + np.random.default_rng(seed).normal(0, noise * np.ptp(exact), len(exact))


def found(formula, x, y, start=None, seed=0, **stated):
    point = best_fit(build_problem(formula, x, y, **stated), start or {}, seed)
    return point.problem.curve.params(point.values), point.rss


def rss_from(truth, formula, x, y, **stated):
    return fitscope.fit(formula, x, y, start=truth, method="lm", check=False, **stated).rss


GRID = dict(
    zip(
        "xz",
        np.reshape(np.meshgrid(np.linspace(100, 400, 20), np.linspace(0, 0.1, 20)), (2, -1)),
        strict=True,
    )
)
FORMS = [
    ("b + (t - b)/(1 + 10^((m - x)*h))", np.linspace(-10, -3, 24), {"b": 5, "t": 100, "m": -6.5, "h": 1.2}),
    ("a*exp(-u/(1.38e-23*x))", np.linspace(290, 340, 12), {"a": 1e13, "u": 1.5e-19}),
    ("a*exp(b*x)", np.linspace(2000, 2020, 21), {"a": 1e-191, "b": 0.22}),
    ("a*b^x", np.linspace(1990, 2020, 31), {"a": 1e-55, "b": 1.07}),
    ("a*sin(2*pi*f*x + p) + c", 1.7e9 + 100 * X, {"a": 3e-9, "f": 0.0312, "p": 1, "c": 1e-9}),
    ("a*cos(2*pi*(x - m)/T)", 1.7e9 + 1e5 * X, {"a": 3, "T": 86400, "m": 1.7e9}),
    ("a*sin((k*x + p)*pi/180)^2", 72 * X, {"a": 3, "k": 3.2, "p": 70}),
    ("a*sin(2*pi*(f + k*x)*x + p)", X / 10, {"a": 3, "f": 10, "k": 12, "p": 0.7}),
    ("a*cos(v*x + q)*cos(w*x + p)", X, {"a": 3, "w": 20, "v": 3, "q": 1, "p": 2}),
    ("a*exp(-g*x)*cos(sqrt(w^2 - g^2)*x + p)", X / 1e4, {"a": 3, "g": 3e3, "w": 6e4, "p": 1}),
    ("exp(a + b*x + c*x^2)", 990 + 2 * X, {"a": -1e6 / 8, "b": 250, "c": -1 / 8}),
    ("a*(1 - x/T)^b", 200 + 9.9 * X, {"a": 3, "T": 300, "b": 0.33}),
    ("a*l^x*exp(-l)/gamma(x + 1)", np.arange(61.0), {"a": 1e4, "l": 27}),
    ("if(x < b, a*(x/b)^p, a*(x/b)^q)", np.geomspace(1, 1e5, 60), {"a": 300, "b": 400, "p": 0.5, "q": -0.7}),
    ("a*(x > m) + b*(x > n) + c", np.linspace(0, 1, 3000), {"a": 1, "m": 0.3, "b": -0.4, "n": 0.71, "c": 2}),
    (
        "a*exp(-((x - u)/s)^2 - ((z - v)/t)^2) + c",
        GRID,
        {"a": 5, "u": 310, "v": 0.07, "s": 35, "t": 0.015, "c": 1},
    ),
    (
        f"{GAUSS} + b/(1 + ((x - n)/g)^2) + c",
        X,
        {"a": 1, "m": 4.5, "s": 0.4, "b": 0.6, "n": 5.5, "g": 0.3, "c": 2},
    ),
]


@pytest.mark.parametrize(("formula", "x", "truth"), FORMS, ids=[form[0] for form in FORMS])
def test_reaches_the_loss_of_a_fit_from_the_truth(formula, x, truth):
    y = noisy(formula, x, truth)
    assert found(formula, x, y)[1] <= rss_from(truth, formula, x, y) * (1 + 1e-6)


def test_follows_a_flat_valley_to_the_truth():
    formula, x = "t3/sqrt(t2 + x) - t4/sqrt(t1 + x)", np.linspace(5, 9, 41)
    truth = {"t1": 2.4, "t2": 2.9, "t3": 0.8, "t4": 0.2}
    params, _ = found(formula, x, curve(formula, x, truth), dict.fromkeys(truth, 1.0))
    assert params == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e9), (1e9, 1e-12)])
def test_the_answer_is_the_same_in_any_units(x_unit, y_unit):
    y = noisy(GAUSS, X, {"a": 2, "m": 3, "s": 0.2})
    plain, scaled = found(GAUSS, X, y)[0], found(GAUSS, X * x_unit, y * y_unit)[0]
    units = {"a": y_unit, "m": x_unit, "s": x_unit}
    assert {name: scaled[name] / units[name] for name in units} == pytest.approx(plain, rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_writes_the_answer_as_a_person_would(seed):
    formula = f"{SINE} + b/s*exp(-((x - m)/s)^2) + c/t*exp(-((x - n)/t)^2)"
    truth = {"a": 2, "w": 9, "p": -3, "b": 1, "m": 3, "s": 0.5, "c": 2, "n": 7, "t": 0.3}
    assert found(formula, X, noisy(formula, X, truth, 1e-5), seed=seed)[0] == pytest.approx(truth, rel=1e-3)


def test_of_equal_fits_takes_the_one_nearest_the_start():
    formula, truth = "a*exp(-k*x) + b*exp(-l*x)", {"a": 1, "k": 3, "b": 2, "l": 0.3}
    assert found(formula, X, curve(formula, X, truth), {"k": 10, "l": 1})[0] == pytest.approx(truth)
    y = curve(SINE, X, {"a": 2, "w": 3, "p": 0.5})
    assert found(SINE, X, y, {"a": -1, "w": 1, "p": 10})[0] == pytest.approx(
        {"a": -2, "w": 3, "p": 0.5 + 3 * np.pi}
    )


def test_prefers_the_lowest_alias_unless_uneven_points_prove_a_higher_one():
    rng, x = np.random.default_rng(1), np.arange(30.0)
    nearly_even, uneven = x + rng.normal(0, 1e-3, 30), rng.uniform(0, 30, 30)
    whole_days = np.cumsum(rng.choice([2.0, 3, 5], 30))
    cases = (x, 2 * np.pi - 1, 1), (nearly_even, 1, 1), (uneven, 9, 9), (whole_days, 2 * np.pi - 2, 2)
    for points, w, expected in cases:
        y = noisy(SINE, points, {"a": 1, "w": w, "p": 1}, 0.05)
        assert found(SINE, points, y)[0]["w"] == pytest.approx(expected, rel=0.02)


def test_honours_bounds_locks_and_ties():
    formula, truth = (
        f"{GAUSS} + b*exp(-(x - n)^2/(2*t^2))",
        {"a": -3, "m": 2, "s": 0.3, "b": 1, "n": 7, "t": 0.3},
    )
    y = curve(formula, X, truth)
    assert found(GAUSS, X, y, bounds={"a": (0, None)})[0] == pytest.approx({"a": 1, "m": 7, "s": 0.3})
    assert found(GAUSS, X, y, bounds={"m": (5, 9), "a": (0, 0.5)})[0]["a"] == 0.5
    assert found(formula, X, y, fixed={"m": 2}, tied={"t": "s"})[0] == pytest.approx(truth)


def test_a_phase_wraps_into_its_bounds():
    x = 1e6 + X
    y = curve(SINE, x, {"a": 2, "w": 3, "p": -1})
    params, _ = found(SINE, x, y, bounds={"a": (0, None), "p": (0, 2 * np.pi)})
    assert params == pytest.approx({"a": 2, "w": 3, "p": 2 * np.pi - 1}, rel=1e-4)


def test_gross_outliers_do_not_mislead_a_robust_fit():
    truth = {"a": 2, "m": 3, "s": 0.4}
    y = noisy(GAUSS, X, truth)
    y[[150, 151, 180]] = 500, 400, -900
    assert found(GAUSS, X, y, loss="cauchy")[0] == pytest.approx(truth, rel=0.02)


def test_counts_are_fitted_under_their_own_likelihood():
    formula, truth = f"{GAUSS} + c", {"a": 6, "m": 3, "s": 0.4, "c": 0.5}
    y = np.random.default_rng(0).poisson(curve(formula, X, truth)).astype(float)
    reference = fitscope.fit(formula, X, y, start=truth, method="lm", check=False, weights="poisson")
    assert found(formula, X, y, weights="poisson")[0] == pytest.approx(reference.params, rel=1e-6)


def test_a_narrow_peak_in_long_unsorted_data_is_not_missed():
    x = np.random.default_rng(0).uniform(0, 10, 200_000)
    formula, truth = f"{GAUSS} + c + d*x", {"a": 1, "m": 7.123, "s": 5e-4, "c": 1, "d": 3}
    assert found(formula, x, noisy(formula, x, truth, 0.002))[0] == pytest.approx(truth, rel=0.1)


def test_a_jump_in_long_data_is_placed_between_the_right_two_points():
    x = np.arange(200_000.0)
    y = noisy("a*(x > m) + c", x, {"a": 1, "m": 77_777.5, "c": 3}, 0.05)
    assert 77_777 <= found("a*(x > m) + c", x, y)[0]["m"] < 77_778


def test_a_fast_wave_in_long_data_is_not_aliased():
    x, truth = np.linspace(0, 1, 100_000), {"a": 1, "w": 2e5, "p": 1}
    assert found(SINE, x, noisy(SINE, x, truth, 0.2))[0] == pytest.approx(truth, rel=0.02)


def test_a_polynomial_in_calendar_years_matches_exact_arithmetic():
    x, y = np.arange(1990, 2025), np.random.default_rng(0).integers(0, 100, 35)
    rows = [[sum(Fraction(int(u)) ** (i + j) for u in x) for j in range(9)] for i in range(9)]
    for i, row in enumerate(rows):
        row.append(sum(Fraction(int(u)) ** i * int(v) for u, v in zip(x, y, strict=True)))
    for i in range(9):
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    result = fitscope.fit(" + ".join(f"b{k}*x^{k}" for k in range(9)), x, y)
    assert list(result.params.values()) == pytest.approx([float(row[-1]) for row in rows], rel=1e-10, abs=0)
    assert result.predict(x) == pytest.approx(np.polynomial.Polynomial.fit(x, y, 8)(x), rel=1e-10)


def test_a_well_conditioned_problem_keeps_its_own_parameters():
    problem = build_problem("a + b*x + c*x^2", X, X)
    assert recast(problem) is problem


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a*log(x) + b", r"log\(x\) is infinite in row 3 "),
        ("a*exp(-k*sqrt(x - 0.1))", r"sqrt\(x - 0.1\) .* rows 3 and 4"),
    ],
)
def test_an_undefined_model_is_refused_with_its_rows_and_term(formula, message):
    x = np.append([np.nan, 1], np.linspace(0, 100, 2000))
    with pytest.raises(fitscope.InputError, match=message):
        fitscope.fit(formula, x, np.cos(x))


def test_a_free_power_of_negative_x_is_refused():
    with pytest.raises(fitscope.InputError, match=r"x\^b is undefined in rows 1, 2 and 3"):
        fitscope.fit("a*x^b", np.arange(-3.0, 20), np.arange(23.0))


def test_says_where_a_given_point_is_undefined():
    problem = build_problem("a*if(x > 1, log(x - c), sqrt(-1 - x^2)*0 + 1)", np.arange(6.0), np.ones(6))
    undefined = find_undefined(problem, np.array([1, 3.5]))
    assert (undefined.rows.tolist(), undefined.term) == ([2, 3], "log(x - c)")
    assert find_undefined(problem, np.array([1, 0.0])) is None


@pytest.mark.parametrize(
    ("formula", "place"),
    [
        ("1/(x - c)", 3.3),
        ("x + 1e-3/(x - c)^2", 3.3),
        ("abs(x - c)^-0.5", 3.3),
        ("tan(x/c)", 3.3 * np.pi / 2),
        ("sin(x - c)/(x - c)", None),
        ("atan(1/(x - c))", None),
        ("1/(x + c)", None),
    ],
)
def test_finds_true_poles_only(formula, place):
    pole = find_pole(build_problem(formula, X, X), np.array([3.3]))
    assert (pole and pole.at["x"]) == (place and pytest.approx(place))


def test_streams_candidates_repeats_itself_and_can_be_cancelled():
    y = noisy(SINE, X, {"a": 2, "w": 3, "p": 0.5})
    first, second = (list(fitscope.steps(SINE, X, y)) for _ in range(2))
    assert [step.params for step in first] == [step.params for step in second]
    counts = [len(step.candidates) for step in first if step.candidates is not None]
    assert counts[0] > 10 > counts[-1]

    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        best_fit(build_problem(SINE, X, y), {}, 0, cancel)


def test_a_guess_is_short_keeps_what_is_given_and_leads_to_the_best_fit():
    x, truth = 2.4e9 + 1e4 * X, {"a": 2.345, "m": 2.4e9 + 31234, "s": 4321}
    y = noisy(GAUSS, x, truth)
    problem = build_problem(GAUSS, x, y)
    a, m, s = guess(problem, {"a": 7.77}, 0)
    assert (a, m % 100, s % 100) == (7.77, 0, 0)
    assert rss_from({"a": a, "m": m, "s": s}, GAUSS, x, y) == pytest.approx(rss_from(truth, GAUSS, x, y))


def test_a_sketch_is_on_the_scale_of_the_data():
    x = 1e-6 * X
    problem = build_problem(f"{GAUSS} + c", x, 1e9 + noisy(GAUSS, x, {"a": 1e8, "m": 3e-6, "s": 1e-6}))
    values = sketch(problem, {"s": 2e-6}, 0)
    assert values[2] == 2e-6
    assert problem.rss(values) < 200 * problem.y.var()


@pytest.mark.parametrize(
    "formula", ["a*exp(-k*x) + c", f"{SINE} + c", f"{GAUSS} + c", "a*(x > m) + c", "exp(c)"]
)
@pytest.mark.parametrize(
    ("x", "y"), [(X[:4], np.full(4, 2.0)), (np.ones(900), np.full(900, 2.0)), (X, 0 * X)]
)
def test_degenerate_data_is_fitted(formula, x, y):
    assert found(formula, x, y)[1] < 1e-15
