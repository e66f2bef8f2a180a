import math

import numpy as np
import pytest

import fitscope
from fitscope import InputError
from fitscope.data import Dataset, Table
from fitscope.library import add_peak, find_model, peak_shapes
from fitscope.project.setup import Setup


def fitted(name, **keywords):
    model = find_model(name)
    x, y = model.example_curve()
    y = y + np.random.default_rng(0).normal(0, 0.01 * np.ptp(y), len(x))
    return fitscope.fit(model.formula, x, y, start=model.example, method="lm", check=False, **keywords)


@pytest.mark.parametrize(
    ("name", "formulas"),
    [
        ("Gaussian", ["mu", "a", "sqrt(8*ln(2))*sigma", "a*sigma*sqrt(2*pi)"]),
        ("Lorentzian", ["mu", "a", "2*gamma", "pi*a*gamma"]),
        ("Voigt", ["mu", "A*voigt(0, sigma, gamma)", None, "A"]),
        ("Pseudo-Voigt", ["mu", "a", "w", "a*w/2*(eta*pi + (1 - eta)*sqrt(pi/ln(2)))"]),
        ("Split Gaussian", ["mu", "a", "sqrt(2*ln(2))*(sl + sr)", "a*(sl + sr)*sqrt(pi/2)"]),
        ("Tailing Gaussian", [None, None, None, "A"]),
        ("Log-normal", ["mu", "a", "2*mu*sinh(s*sqrt(2*ln(2)))", "a*mu*s*sqrt(2*pi)*exp(s^2/2)"]),
        ("Rise and fall", ["ln(ka/ke)/(ka - ke)", None, None, "a*(1/ke - 1/ka)"]),
    ],
)
def test_measures_and_errors_match_the_closed_forms(name, formulas):
    result = fitted(name)
    for measure, formula in zip(fitscope.components(result)[0].peak, formulas, strict=True):
        if formula:
            exact = result.derive(formula)
            assert measure.value == pytest.approx(exact.value, rel=1e-8)
            assert measure.error == pytest.approx(exact.error, rel=1e-4)


@pytest.mark.parametrize(("origin", "width", "height"), [(0, 1e-9, -1e-12), (1.7e9, 30.0, 1e20)])
def test_a_cusp_is_measured_in_any_units(origin, width, height):
    x = origin + width * np.linspace(-6, 7, 200)
    y = height * (np.exp(-abs(x - origin) / width) + np.random.default_rng(0).normal(0, 0.01, 200))
    start = {"a": height, "m": origin, "w": width}
    result = fitscope.fit("a*exp(-abs(x - m)/w)", x, y, start=start, method="lm", check=False)
    peak = fitscope.components(result)[0].peak
    for measure, formula in zip(peak, ["m", "a", "2*ln(2)*w", "2*a*w"], strict=True):
        exact = result.derive(formula)
        assert abs(measure.value - exact.value) < 0.01 * exact.error
        assert measure.error / exact.error == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(
    "name", ["Sine", "Damped sine", "Exponential", "Stretched exponential", "Hyperbola", "Logistic"]
)
def test_other_shapes_are_not_peaks(name):
    assert all(component.peak is None for component in fitscope.components(fitted(name)))


def test_locks_ties_and_slow_tails():
    first, second, _ = fitscope.components(
        fitted("Two Gaussians", fixed={"mu1": 3.6}, tied={"sigma2": "sigma1"})
    )
    assert first.peak.centre == (pytest.approx(3.6), 0)
    assert first.peak.fwhm == pytest.approx(second.peak.fwhm, rel=1e-5)
    assert fitscope.components(fitted("Substrate inhibition"))[0].peak.area == (math.inf, math.inf)


def test_an_undetermined_height_has_no_small_error():
    x, y = find_model("Gaussian").example_curve()
    y = y + np.random.default_rng(0).normal(0, 0.05, len(x))
    result = fitscope.fit("a*exp(-((x - m)/s)^2) + b*exp(-((x - m)/s)^2) + c", x, y)
    peak = fitscope.components(result)[0].peak
    assert peak.height.error == peak.area.error == math.inf and peak.centre.error < 0.1


def test_the_terms_add_up_and_the_polynomial_ones_are_one_baseline():
    x = np.linspace(1000, 1010, 80)
    y = 5 + 0.1 * (x - 1000) ** 2 - 2 * np.exp(-((x - 1004) ** 2))
    result = fitscope.fit("c0 + c1*x - (a*exp(-((x - m)/s)^2) - c2*x^2)", x, y)
    found = fitscope.components(result)
    assert [c.name for c in found] == ["Peak 1", "Baseline"]
    assert found[0].peak.height.value == pytest.approx(-2)
    assert sum(c.predict(x) for c in found) == pytest.approx(y)


def test_a_known_shape_keeps_its_spelling():
    assert fitscope.components(fitted("Voigt"))[0].formula == "A*voigt(x - mu, sigma, gamma)"


def test_terms_of_several_predictors():
    u, v = np.random.default_rng(0).random((2, 30))
    first, second = fitscope.components(fitscope.fit("a*u + b*u*v", {"u": u, "v": v}, 2 * u + 3 * u * v))
    assert first.predict(u) + second.predict({"u": u, "v": v}) == pytest.approx(2 * u + 3 * u * v)
    with pytest.raises(InputError, match="by name"):
        second.predict(u)


def two_peaks(formula="", **more):
    x, y = find_model("Two Gaussians").example_curve(200)
    return Setup(Dataset.choose(Table.from_columns({"Time": x, "y": y, **more})), formula)


@pytest.mark.parametrize("shape", [model.name for model in peak_shapes()])
def test_a_click_starts_a_peak_at_the_click(shape):
    setup = add_peak(two_peaks(), shape, 3.6, 5.5)
    held = setup.start()
    result = fitscope.fit(setup.formula, setup.dataset.x_values, setup.dataset.y_values, fixed=held)
    centre, height, fwhm, _ = (measure.value for measure in fitscope.components(result)[0].peak)
    assert (centre, height, fwhm) == pytest.approx((3.6, 5, 1.65), rel=0.08)


def test_clicks_lead_a_local_fit_to_both_peaks_with_fresh_names():
    setup = add_peak(add_peak(two_peaks(a1=np.ones(200)), "Gaussian", 3.5, 5.4), "Gaussian", 6.4, 3.4)
    data = setup.dataset
    result = fitscope.fit(setup.formula, data.x_values, data.y_values, start=setup.start(), method="lm")
    assert (result.params["mu2"], result.params["mu3"]) == pytest.approx((3.6, 6.3))


@pytest.mark.parametrize("formula", ["b*Time + c", "f(t) = b*t + c", "x < 5 ? b : c", "b if x < 5 else c"])
def test_the_old_formula_keeps_its_meaning(formula):
    before = two_peaks(formula)
    after = add_peak(before, "Lorentzian", 3.6, 5.5, {"b": 0.0, "c": 0.5})
    assert after.model().expression.args[0] is before.model().expression
    assert after.model().variables == before.model().variables
    assert after.start()["c"] == 0.5


def test_only_a_peak_shape_can_be_added():
    with pytest.raises(InputError, match="Choose from Gaussian"):
        add_peak(two_peaks(), "Sine", 1, 1)


@pytest.mark.parametrize("slope", [0.0, 0.3, -0.3])
def test_the_first_click_finds_whether_the_baseline_slopes(slope):
    x = np.linspace(1000, 1020, 200)
    y = 2 + slope * (x - 1010) + 6 * np.exp(-((x - 1010) ** 2))
    setup = add_peak(Setup(Dataset.choose(Table.from_columns({"x": x, "y": y}))), "Gaussian", 1010, 8)
    assert setup.start().get("slope", 0) == pytest.approx(slope, rel=0.1)
    assert setup.run().finish().params["a1"] == pytest.approx(6)
