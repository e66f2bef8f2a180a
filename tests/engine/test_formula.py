import math
import pickle
import random

import numpy as np
import pytest
from scipy import special

from fitscope import InputError
from fitscope.formula import FormulaError, derivative, evaluate, linear_names, parse, parse_model, to_text
from fitscope.formula.functions import FUNCTIONS

X, A, B = 0.7, 1.3, 2.1
KNOWN = {"x": X, "a": A, "b": B}


def value(text, **others):
    return evaluate([parse(text).expression], KNOWN | others)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a*x^2", A * X**2),
        ("a*x**2", A * X**2),
        ("a.*x.^2", A * X**2),
        ("a·x²", A * X**2),
        ("x⁻¹", 1 / X),
        ("-x^2", -(X**2)),
        ("2^-x", 2**-X),
        ("2^3^2", 512),
        ("a/b/x", A / B / X),
        ("a - b - x", A - B - X),
        ("a - -x", A + X),
        ("2x", 2 * X),
        ("2x^2", 2 * X**2),
        ("2e-3x", 0.002 * X),
        ("3(x+1)", 3 * (X + 1)),
        ("a(x+1)(x-1)", A * (X + 1) * (X - 1)),
        ("a x", A * X),
        ("1/2 a x^2", A * X**2 / 2),
        ("a/(b+x) exp(x)", A / (B + X) * math.exp(X)),
        ("2πx", 2 * math.pi * X),
        ("PI()*x", math.pi * X),
        ("y = a*x", A * X),
        ("y ~ a*x", A * X),
        ("=a*x", A * X),
        ("f(t) = a*t", A * X),
        ("Y = a*X", A * X),
        ("e^x", math.exp(X)),
        ("2e^x", 2 * math.exp(X)),
        ("a*e**(-b*x)", A * math.exp(-B * X)),
        ("np.e**x", math.exp(X)),
        ("ln(x) + log(x)", 2 * math.log(X)),
        ("log(8, 2) + log10(100)", 5),
        ("np.exp(x) + EXP(x) + math.exp(x) + Exp[x]", 4 * math.exp(X)),
        ("a − b × x ÷ 2", A - B * X / 2),
        ("a＊（x＋1）", A * (X + 1)),
        ("√x + √(a+b)", math.sqrt(X) + math.sqrt(A + B)),
        ("a|x - b|", A * abs(X - B)),
        ("{a*[x+1]}", A * (X + 1)),
        ("min(a, b, x) + max(a; b)", X + B),
        ("if(x < a, 1, 2)", 1),
        ("x > a ? 1 : 2", 2),
        ("1 if x ≥ a else 2", 2),
        ("np.where(0 < x < 0.5, 1, 2)", 2),
        ("if(x > 0 and x < 1, 1, 2) + if(x < 0 or x > 1, 10, 20)", 21),
        ("(x > 0)*a - (x > 1)", A),
        ("x^2.5 + x^-3 + x^-0.5", X**2.5 + X**-3 + X**-0.5),
        ("voigt(x, a, b)", special.voigt_profile(X, A, B)),
        ("erf(x) + 2erfc(x)", math.erf(X) + 2 * math.erfc(X)),
        ("gamma(b) + arctan(x) + sinc(x)", math.gamma(B) + math.atan(X) + math.sin(X) / X),
    ],
)
def test_what_people_type_means_what_they_mean(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14)


def test_names_that_other_tools_reserve_are_parameters():
    model = parse("lambda*x + E + I*gamma + τ + e + min + (max - min)*β₁ + 斜率")
    assert model.parameters == ("lambda", "E", "I", "gamma", "τ", "e", "min", "max", "β₁", "斜率")


def test_columns_are_variables():
    model = parse('a*T + b*"flow rate" + c', ["x", "T", "flow rate", "unused"])
    assert (model.variables, model.parameters) == (("T", "flow rate"), ("a", "b", "c"))


@pytest.mark.parametrize(
    ("text", "place", "advice"),
    [
        ("a*(x+1", "(", "never closed"),
        ("a*x+1)", ")", "closes nothing"),
        ("a*x+", "+", "ends after"),
        ("a*/x", "/", "missing before"),
        ("a*epx(x)", "epx", "exp?"),
        ("aexp(x)", "aexp", "a*exp?"),
        ("a*sin x", "sin", "sin(x)"),
        ("a*sin^2(x)", "sin", "sin(x)^2"),
        ("1,5*x", ",", "Decimals take a point"),
        ("a*x 2", "2", "operator is missing"),
        ("a/2x", "/2x", "/(2*x)"),
        ("e^-2x", "-2x", "^(-2*x)"),
        ("log(y) = a*x", "log(y)", "Solve for y"),
        ("y^2 = a*x", "y^2", "Solve for y"),
        ("if(x = 1, a, b)", "=", "=="),
        ("exp(a, x)", "exp", "1 value"),
        ("a*1e999", "1e999", "too large"),
        ("a $ x", "$", "cannot contain"),
        ('a*"nope"', '"nope"', "no column"),
    ],
)
def test_an_error_points_at_its_place_and_suggests_the_fix(text, place, advice):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert text[caught.value.start : caught.value.end] == place
    assert advice in caught.value.problem


def test_a_run_together_product_gets_a_hint():
    assert "b*x" in parse("a*x^2 + bx").hints[0]
    with pytest.raises(InputError, match=r"b\*x"):
        parse_model("a+bx")
    assert not parse("Vmax*x/(Km + x) + xmax").hints


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a*x + 9**9**9**9", "infinite"),
        ("a*x + log(-1)", "undefined"),
        ("(" * 4999 + "x" + ")" * 4999, "nested"),
        ("x" + "^x" * 4000, "nested"),
        ("√" * 4000 + "x", "nested"),
        ("x+" * 6000 + "a", "limit is 10,000"),
        ("+".join(f"a{i}" for i in range(201)), "limit is 200"),
        ("__import__('os').system('x')", "cannot contain"),
        ("x.__class__", "not part of a number"),
    ],
    ids=lambda text: text[:20],
)
def test_limits_refuse(text, reason):
    with pytest.raises(InputError, match=reason):
        parse(text)


def test_the_longest_formula_needs_no_recursion():
    expression = parse("a*x" + "+a*x" * 2400).expression
    assert pickle.loads(pickle.dumps(expression)) is expression
    assert evaluate([derivative(expression, "a")], KNOWN)[0] == pytest.approx(2401 * X)


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"polygamma"}))
def test_every_derivative_matches_a_finite_difference(name):
    first = "1 + a*x" if name.endswith("cosh") else "a*x/2"
    arguments = [first, "b/a", "a^b"][: FUNCTIONS[name].fewest]
    text = f"{name}({', '.join(arguments)})"
    expression, step = parse(text).expression, 1e-6
    for parameter in "ab":
        up, down = (value(text, **{parameter: KNOWN[parameter] + h}) for h in (step, -step))
        (exact,) = evaluate([derivative(expression, parameter)], KNOWN)
        assert exact == pytest.approx((up - down) / (2 * step), rel=1e-7, abs=1e-9)


def test_the_branch_not_taken_may_be_undefined():
    slope = derivative(parse("if(x < a, sqrt(a - x), b*(x - a))").expression, "a")
    assert evaluate([slope], KNOWN | {"x": 5.0})[0] == -B


@pytest.mark.parametrize(
    ("text", "linear"),
    [
        ("a*exp(-k*x) + c", ("a", "c")),
        ("a*(b + c*x)", ("b", "c")),
        ("c + (d - c)/(1 + (x/m)^h)", ("c", "d")),
        ("if(x < m, a, b*x)", ("a", "b")),
        ("a*a*x + abs(b)", ()),
    ],
)
def test_linear_parameters_are_found(text, linear):
    model = parse(text)
    assert linear_names(model.expression, model.parameters) == linear


def test_random_text_gives_a_formula_that_reads_back_or_an_input_error():
    pieces = [*'ab x12.e+-*/^()(),<=?:|²√π"', "exp(", "if(", "**", "max(", " if ", " else ", "1e3", "and"]
    rng, parsed = random.Random(1), 0
    for _ in range(30_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        try:
            model = parse(text)
        except InputError:
            continue
        parsed += 1
        known = dict.fromkeys(model.parameters, 1.7) | {"x": X}
        again = parse(to_text(model.expression))
        np.testing.assert_allclose(*evaluate([model.expression, again.expression], known), err_msg=text)
    assert parsed > 1000
