import argparse
import json
import math

import numpy as np
import pytest

import fitscope
from fitscope import InputError
from fitscope.data import Dataset, Table
from fitscope.library import arguments, find_model, meanings_of, model_meant_by, models, name_of, polynomial
from fitscope.library.builtin import builtin_models, key_of
from fitscope.library.own import read_own_models
from fitscope.project.setup import Parameter, Setup


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FITSCOPE_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def setup_of(formula="", **columns):
    return Setup(Dataset.choose(Table.from_columns(columns)), formula)


def test_the_library_starts_with_the_everyday_models_and_explains_all():
    library = builtin_models()
    assert [m.name for m in library[:6]] == [
        "Line",
        "Polynomial",
        "Exponential",
        "Gaussian",
        "Sine",
        "Logistic",
    ]
    assert len({key_of(m.name) for m in library}) == len(library) >= 40
    for model in library:
        assert all(model.meanings.values()) and model.words
        assert np.isfinite(model.example_curve()[1]).all(), model.name


@pytest.mark.parametrize("model", builtin_models(), ids=lambda model: model.name)
def test_every_model_recovers_its_parameters_with_no_start(model):
    x, y = model.example_curve(60)
    y = y + np.random.default_rng(1).normal(0, 0.005 * (np.ptp(y) or 1), len(x))
    found = fitscope.fit(model.name if model.constraints else model.formula, x, y)
    informed = fitscope.fit(model.formula, x, y, start=model.example, method="lm", check=False)
    assert found.rss <= informed.rss * (1 + 1e-6)
    # Two terms of one shape may come in either order.
    swapped = {name: name.translate(str.maketrans("12", "21")) for name in model.example}
    orders = [found.params, {name: found.params.get(swapped[name], math.nan) for name in swapped}]
    reach = {n: 5 * error if math.isfinite(error) else x[1] - x[0] for n, error in informed.errors.items()}
    assert any(all(abs(p[n] - true) <= reach[n] for n, true in model.example.items()) for p in orders)


def test_formulas_agree_with_scipy():
    from scipy import constants, special, stats

    def curve(name):
        model = find_model(name)
        return *model.example_curve(), argparse.Namespace(**model.example)

    x, y, p = curve("Voigt")
    assert y == pytest.approx(p.A * special.voigt_profile(x - p.mu, p.sigma, p.gamma) + p.c)
    x, y, p = curve("Tailing Gaussian")
    assert y == pytest.approx(p.A * stats.exponnorm.pdf(x, p.tau / p.sigma, p.mu, p.sigma) + p.c)
    x, y, p = curve("Skewed Gaussian")
    area = p.a * p.sigma * math.sqrt(math.tau)
    assert y == pytest.approx(area * stats.skewnorm.pdf(x, p.alpha, p.mu, p.sigma) + p.c)
    x, y, p = curve("Eyring")
    assert y == pytest.approx(constants.k * x / constants.h * np.exp((p.dS - p.dH / x) / constants.R))


@pytest.mark.parametrize("degree", [0, 1, 7, 12])
def test_a_polynomial_of_any_degree(degree):
    x = np.linspace(-1, 1, 40)
    y = np.cos(9 * x) + x
    result = fitscope.fit(f"poly{degree}", x, y)
    assert list(result.params.values()) == pytest.approx(
        np.polynomial.polynomial.polyfit(x, y, degree), abs=1e-6
    )


def test_the_highest_degree_is_a_formula_and_the_next_is_refused():
    assert len(Setup(formula=polynomial(199).formula).model().parameters) == 200
    with pytest.raises(InputError, match="from 0 to 199"):
        find_model("polynomial 200")


def test_names_and_search():
    assert find_model("pseudo voigt").name == "Pseudo-Voigt"
    assert find_model("4pl").name == "Dose-response"
    assert find_model("Cubic").formula == "c0 + c1*x + c2*x^2 + c3*x^3"
    assert models("voigt")[0].name == "Voigt"
    assert [m.name for m in models("langmuir isotherm")] == ["One-site binding"]
    assert models("no such thing") == []


@pytest.mark.parametrize("text", ["a*x", "a x", "c", "mean", "level", "amp x", "x - offset", "rate Time", 3])
def test_a_formula_is_not_taken_for_a_name(text):
    assert model_meant_by(text, ["x", "Time"]) is None


@pytest.mark.parametrize("text", ["gausian", "lorentz", "michaelis", "sigmoid", "exponental decay"])
def test_a_near_miss_of_a_name_is_not_fitted_as_a_flat_line(text):
    with pytest.raises(InputError, match="Did you mean"):
        fitscope.fit(text, [1, 2, 3, 4], [1, 2, 3, 5])


def test_a_column_cannot_capture_a_parameter_and_old_locks_go():
    x = np.arange(6.0)
    setup = setup_of("b*x", t=x, signal=2 * x + 1, a=x**2).with_parameter("b", start=9.0, locked=True)
    assert find_model("Line").applied_to(setup).run().finish().params == pytest.approx({"a": 2, "b": 1})
    assert fitscope.fit("line", {"x": x, "a": x**2}, 2 * x + 1).params == pytest.approx({"a": 2, "b": 1})


def test_meanings_and_names_of_formulas():
    assert meanings_of("y=Vmax * x/(Km+x)")["Km"].startswith("Substrate")
    peaks = "b*x + a1/(1 + ((x - mu1)/gamma1)^2) + a7/(1 + ((x - mu7)/gamma7)^2)"
    assert meanings_of(peaks)["mu7"] == "Centre" and "b" not in meanings_of(peaks)
    assert name_of(peaks) == "2 × Lorentzian"
    assert meanings_of("a*(") == meanings_of("q*x^9") == {}


def test_an_own_model_keeps_its_constraints_and_works_on_other_columns():
    x = np.linspace(0, 5, 20)
    setup = setup_of("A*exp(-Time/τ) + c", Time=x, y=x).with_parameter("c", start=1.0, locked=True)
    fitscope.save_model(
        'My "decay" <b>..', setup.with_parameter("τ", lower=0.0), meanings={"τ": "Life\ntime"}
    )
    model = models()[0]
    assert (model.formula, model.meanings["τ"]) == ("A*exp(-x/τ) + c", "Life\ntime")
    assert model.constraints == {"τ": Parameter(lower=0.0), "c": Parameter(1.0, locked=True)}
    result = fitscope.fit(model.name, x, 3 * np.exp(-x / 2) + 1)
    assert result.params == pytest.approx({"A": 3, "τ": 2, "c": 1}) and result.errors["c"] == 0


def test_an_own_model_does_not_fit_a_missing_column_as_a_parameter():
    x = np.arange(5.0)
    model = fitscope.save_model("Plane", setup_of("a*x + b*T", x=x, y=x, T=x**2))
    with pytest.raises(InputError, match="column called T"):
        model.applied_to(setup_of(x=x, y=x))


def test_saving_never_overwrites_unasked_and_removing_keeps_the_file(folder):
    fitscope.save_model("Mine", "a*x^3")
    for name, formula in [
        ("mine", "a*x^4"),
        ("gaussian", "a*x"),
        (" ", "a*x"),
        ("a/x", "a/x"),
        ("Other", "a*("),
    ]:
        with pytest.raises(InputError):
            fitscope.save_model(name, formula)
    assert find_model("Mine").formula == "a*x^3"
    fitscope.save_model("mine", "a*x^4", overwrite=True)
    assert [m.formula for m in models() if m.is_own] == ["a*x^4"]
    fitscope.remove_model("MINE")
    assert not models()[0].is_own and "a*x^4" in next(folder.iterdir()).read_text()


@pytest.mark.parametrize("damage", [b"\xff\x00", b"name = [", b'name = "Bad"', b'name = "Bad"\nformula = 3'])
def test_a_damaged_file_costs_no_other_model_and_is_left_alone(folder, damage):
    fitscope.save_model("Good", "a*x^3")
    (folder / "bad.toml").write_bytes(damage)
    fitscope.save_model("Bad", "a*x^5")
    assert {m.name for m in models() if m.is_own} == {"Good", "Bad"}
    assert "bad.toml" in read_own_models()[1][0] and (folder / "bad.toml").read_bytes() == damage


def test_the_listing():
    assert "Km: Substrate concentration" in arguments.models_text("michaelis")
    assert len(json.loads(json.dumps(arguments.models_data()))) == len(builtin_models())
    with pytest.raises(InputError, match="No model matches"):
        arguments.models_text("zzz")
