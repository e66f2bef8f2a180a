"""Exports give the fit's own numbers, and users' text stays text in all of them."""

import csv
import io
import itertools
import math
import operator
import re
import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import optimize, special, stats

import fitscope
from fitscope import InputError, export_file, export_text, record_fit
from fitscope.data import Dataset, Table
from fitscope.export.arguments import add_export_arguments, check_exports, write_exports
from fitscope.export.latex import Latex
from fitscope.export.notations import Python, Spreadsheet
from fitscope.export.registry import EXPORTS
from fitscope.export.sheets import delimited
from fitscope.formula import evaluate, parse
from fitscope.formula.operations import OPERATIONS
from fitscope.inference.analysis import Analysis
from fitscope.options import Options
from fitscope.project.cures import at_better
from fitscope.project.document import Document, Fit
from fitscope.project.figure_style import FigureStyle
from fitscope.project.recording import record
from fitscope.project.setup import Setup

X = np.linspace(0.1, 5, 40)
NOISE = np.random.default_rng(0).normal(0, 0.05, 40)
Y = 3 * np.exp(-0.8 * X) + 1 + NOISE
DECAY = "a*exp(-k*x) + c"
HOSTILE = [
    "=1+1",
    "<script>alert(1)</script>",
    "'''\"\"\"\nraise SystemExit #\\",
    r"\input{x}$%_",
    "a;@SUM(1)",
]


@pytest.fixture(scope="module")
def decay():
    return record_fit(DECAY, X, Y)


def rows_of(text, separator=","):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def columns_of(text):
    heading, *rows = rows_of(text)
    return dict(zip(heading, np.array(rows, dtype=float).T, strict=True))


def run_python(source):
    namespace = {}
    exec(source, namespace)  # noqa: S102
    return namespace


SHEET_FUNCTIONS = {
    **{name.upper(): function for name, function in vars(math).items() if callable(function)},
    **{"LN": math.log, "ABS": abs, "SIGN": np.sign, "INT": math.floor, "MIN": min, "MAX": max},
    **{"GAMMALN": math.lgamma, "PI": lambda: math.pi, "IF": lambda test, a, b: a if test else b},
    **{"ATAN2": lambda x, y: math.atan2(y, x), "BESSELJ": lambda x, order: special.jv(order, x)},
}


SHEET_LEVELS = [
    {
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "=": operator.eq,
        "<>": operator.ne,
    },
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
    {"^": operator.pow},
]


def in_a_spreadsheet(formula, **cells):
    """There a leading minus binds tighter than ^, and ^ groups from the left."""
    tokens = [*re.findall(r"[\d.]+(?:E[-+]?\d+)?|\w+|<[>=]|>=|\S", formula.removeprefix("=")), ""]

    def level(depth=0):
        if depth == len(SHEET_LEVELS):
            return operand()
        value = level(depth + 1)
        while tokens[0] in SHEET_LEVELS[depth]:
            value = SHEET_LEVELS[depth][tokens.pop(0)](value, level(depth + 1))
        return value

    def bracketed():
        values = [] if tokens[0] == ")" else [level()]
        while tokens.pop(0) == ",":
            values.append(level())
        return values

    def operand():
        token = tokens.pop(0)
        if token in SHEET_FUNCTIONS:
            assert tokens.pop(0) == "("
            return SHEET_FUNCTIONS[token](*bracketed())
        if token in "-(":
            return -operand() if token == "-" else bracketed()[0]
        return cells[token] if token in cells else float(token)

    value = level()
    assert tokens == [""]
    return value


TRAPS = ["-x^2", "exp(-x^2)", "2^-x^2", "x^2^3", "(-x)^2", "1 - (x - 2)", "1/(2*x)", "1/x/3", "-(x + 1)*pi"]
TRAPS += ["(x < 1) + (x >= 0)", "-(x == 1) + (x != 1)", "1e-20*x + 1e22^x", "acosh(x + 1)", "erfcx(x + 25)"]
CALLS = [
    f"2/{name}({', '.join(['x - 0.25', '1 - x', '3'][: operation.arity])})^2"
    for name, operation in OPERATIONS.items()
    if name.isidentifier() and name not in ("add", "sub", "mul", "div", "neg", "acosh", "polygamma", "floor")
] + ["floor(-3*x)", "polygamma(1, x)"]


@pytest.mark.parametrize("formula", TRAPS + CALLS)
def test_every_notation_means_the_same(formula):
    expression = parse(formula).expression
    expected = pytest.approx(float(evaluate([expression], {"x": np.float64(0.7)})[0]), rel=1e-10, abs=0)
    code = Python(["x"]).write(expression)
    assert run_python(f"import numpy as np; from scipy import special; x = 0.7; y = {code}")["y"] == expected
    latex = Latex().write(expression)
    assert latex.count(r"\left") == latex.count(r"\right")
    if "faddeeva" in formula or "polygamma" in formula:
        with pytest.raises(InputError, match="Spreadsheets have no function"):
            Spreadsheet(["x"]).write(expression)
    else:
        assert in_a_spreadsheet(Spreadsheet(["x"]).write(expression), A2=0.7) == expected


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("-x^2", "-x^{2}"),
        ("(a/b)^2*3", r"\left(\frac{a}{b}\right)^{2} \cdot 3"),
        ("tau_1*sqrt(x) - (λ - Vmax)", r"\tau_{1}\,\sqrt{x} - \left(\lambda - \mathrm{Vmax}\right)"),
        ("2.5e-7^x", r"\left(2.5 \times 10^{-7}\right)^{x}"),
    ],
)
def test_latex(formula, latex):
    assert Latex().write(parse(formula).expression) == latex


@pytest.mark.parametrize(
    ("model", "x", "y"),
    [
        ("a*exp(-x^2/w) - c", X, 2e-9 * np.exp(-(X**2)) + 1e-9 * (1 + NOISE)),
        ("a + b*x + c*x^2 + d*x^3", X + 2000, X**3 - 5 * X**2 + NOISE),
        ("a + b*x + c*x^2 + d*x^3", X + 1.7e9, X**3 - 5 * X**2 + NOISE),
    ],
)
def test_the_equation_gives_the_fitted_curve(model, x, y):
    fit = record_fit(model, x, y)
    curve, scatter = fit.result.predict(x), fit.result.statistics.rmse
    python = run_python(export_text(fit, "equation-python"))["model"](list(x))
    sheet = [in_a_spreadsheet(export_text(fit, "equation-spreadsheet"), A2=each) for each in x]
    text = evaluate([parse(export_text(fit, "equation")).expression], {"x": x})[0]
    assert max(np.abs(python - curve).max(), np.abs(sheet - curve).max()) < 1e-5 * scatter
    assert np.abs(text - curve).max() < 0.02 * scatter


def test_the_equation_is_tidy():
    fit = record_fit("a + b*x - c*x^2", X, 1.5 - 2 * X + 3 * X**2)
    assert export_text(fit, "equation") == "y = 1.5 - 2*x + 3*x^2"
    assert export_text(fit, "equation-latex") == r"y = 1.5 - 2\,x + 3\,x^{2}"


def test_several_predictors_with_awkward_names():
    x = {"lambda": X, "np": np.cos(X)}
    fit = record_fit("a*lambda + b*np", x, 2 * X - np.cos(X) + NOISE)
    curve = fit.result.predict(x)
    assert run_python(export_text(fit, "equation-python"))["model"](*x.values()) == pytest.approx(curve)
    assert in_a_spreadsheet(
        export_text(fit, "equation-spreadsheet"), A2=X[3], B2=np.cos(X[3])
    ) == pytest.approx(curve[3])
    assert columns_of(export_text(fit, "curve"))["Fit"] == pytest.approx(curve)
    assert run_python(export_text(fit, "script"))["result"].params == pytest.approx(fit.result.params)


def test_the_tables_agree_with_scipy(decay):
    def model(x, a, k, c):
        return a * np.exp(-k * x) + c

    best, covariance = optimize.curve_fit(model, X, Y, [3, 1, 1], xtol=1e-14, ftol=1e-14)
    _, *rows = rows_of(export_text(decay, "parameters-tsv"), "\t")
    assert [(row[0], row[-1]) for row in rows] == [("a", "best"), ("k", "best"), ("c", "best")]
    numbers = np.array([row[1:3] for row in rows], dtype=float).T
    assert numbers == pytest.approx(np.array([best, np.sqrt(np.diag(covariance))]), rel=1e-5)
    curve = columns_of(export_text(decay, "curve"))
    x = curve["x"]
    slopes = np.array([np.exp(-best[1] * x), -best[0] * x * np.exp(-best[1] * x), np.ones_like(x)])
    reach = stats.t.ppf(0.975, 37) * np.sqrt(np.einsum("ix,ij,jx->x", slopes, covariance, slopes))
    assert (x[0], x[-1]) == (X[0], X[-1])
    assert curve["95% confidence to"] == pytest.approx(model(x, *best) + reach, rel=1e-6)
    assert (curve["95% prediction to"] > curve["95% confidence to"]).all()
    assert columns_of(export_text(decay, "residuals"))["Residual"] == pytest.approx(
        Y - model(X, *best), abs=1e-6
    )
    history = columns_of(export_text(decay, "history"))
    assert history["Step"].tolist() == [step.iteration for step in decay.history]
    assert (history["k"][-1], history["Loss"][-1]) == (decay.result.params["k"], decay.result.step.loss)
    assert re.search(r"\$k\$ & \$0\.\d{3} \\pm 0\.0\d\d\$", export_text(decay, "parameters-latex"))


@pytest.mark.parametrize(
    "keywords",
    [
        {"sigma": 0.05, "scale_errors": True, "bounds": {"k": (None, 0.7)}},
        {"fixed": {"c": 1}, "loss": "huber", "seed": 4},
        {"tied": {"c": "a/3"}, "weights": "relative"},
        {"sigma": 0.05 + X / 100, "x_sigma": 0.01},
        {
            "method": "sgd",
            "learning_rate": 0.05,
            "max_steps": 30,
            "check": False,
            "start": {"a": 1, "k": 1, "c": 0},
        },
        {"method": "lm", "project": True, "start": {"k": np.float64(2)}},
    ],
)
def test_a_recorded_fit_and_its_script_give_the_parameters_of_fit(keywords):
    y = np.where(np.arange(40) == 5, np.nan, Y)
    expected, fit = fitscope.fit(DECAY, X, y, **keywords), record_fit(DECAY, X, y, **keywords)
    script = export_text(fit, "script")
    assert "#" not in script
    for result in (fit.result, run_python(script)["result"]):
        assert result.params == pytest.approx(expected.params, rel=1e-12)
        assert result.errors == pytest.approx(expected.errors, rel=1e-9)
        assert result.verdict == expected.verdict


def test_a_library_model_is_recorded_by_name():
    y = 2 * np.exp(-((X - 2) ** 2)) + NOISE
    expected = fitscope.fit("gaussian", {"t": X}, y).params
    assert record_fit("gaussian", {"t": X}, y).result.params == pytest.approx(expected, rel=1e-12)


def test_the_script_repeats_a_run_that_was_stopped_steered_or_moved(decay):
    setup = replace(decay.setup, options=Options("gd", {"learning_rate": 0.01}, check=False))
    setup = setup.starting_at({"a": 1, "k": 1, "c": 0})
    fits = []
    for rate in (0.01, 0.05):
        run = setup.run()
        for step in itertools.islice(run, 20):
            if step.iteration == 10:
                run.retune({"learning_rate": rate})
        fits.append(Fit(replace(setup, options=run.options), run.result()))
    stuck = record_fit("a*sin(w*x)", X, np.sin(6 * X) + NOISE, method="lm", start={"a": 1, "w": 1})
    for fit in (*fits, at_better(stuck)):
        result = run_python(export_text(fit, "script"))["result"]
        assert result.params == pytest.approx(fit.result.params, rel=1e-9)
        assert result.verdict == fit.result.verdict


def test_the_script_reads_long_data_from_its_file_only_while_that_is_unchanged(tmp_path):
    x = np.linspace(0, 5, 500)
    y = 3 * np.exp(-x) + np.resize(NOISE, 500)
    path = tmp_path / "it's data.csv"
    path.write_text(
        "t;Signal\n" + "".join(f"{a:.4f};{b:.4f}\n".replace(".", ",") for a, b in zip(x, y, strict=True))
    )
    dataset = replace(Dataset.choose(fitscope.read_table(path, decimal=",")), excluded=(x > 1) & (x < 2))
    fit = record(Setup(dataset, "a*exp(-k*t)"))
    export_file(fit, "script", tmp_path / "again.py")
    assert len((tmp_path / "again.py").read_text().splitlines()) < 25
    printed = subprocess.run(
        [sys.executable, tmp_path / "again.py"], capture_output=True, text=True, check=True
    )
    assert float(re.search(r"k = (\S+)", printed.stdout)[1]) == pytest.approx(
        fit.result.params["k"], rel=1e-12
    )
    path.write_text("t;Signal\n1;2\n3;4\n")
    assert run_python(export_text(fit, "script"))["result"].params == pytest.approx(
        fit.result.params, rel=1e-12
    )


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.text += text


@pytest.mark.parametrize("text", HOSTILE)
def test_a_users_text_stays_text(text, decay):
    table = replace(Table.from_columns({text: X, f"{text} ": Y}), source=text.replace("/", ""), notes=(text,))
    fit = record(Setup(Dataset.choose(table), DECAY))
    analysis = Analysis(derived=(f"{text.strip('=')} = 1/k",))
    document = Document(fit.setup, fits=(fit,), analysis=analysis, figure=FigureStyle(title=text))
    for kind, separator in (
        ("parameters-tsv", "\t"),
        ("parameters", ","),
        ("curve", ","),
        ("residuals", ","),
    ):
        for splitter in (separator, ";"):
            for cell in itertools.chain(*rows_of(export_text(document, kind), splitter)[:6]):
                assert not re.match(r"\s*[=+@]|-\D", cell)
    page = Page(export_text(document, "report"))
    assert text in page.text
    assert page.tags == Page(export_text(decay, "report")).tags
    assert run_python(export_text(document, "script"))["result"].params == pytest.approx(fit.result.params)
    latex = export_text(document, "parameters-latex")
    assert r"\input" not in latex
    assert not re.search(r"(?<!\\)[%#]", latex)


def test_a_table_keeps_numbers_and_disarms_text():
    table = delimited({"@a": np.array([-1e-300, np.nan]), "b": ["-2.5", "\t-A1"]})
    assert rows_of(table) == [["'@a", "b"], ["-1e-300", "-2.5"], ["", "' -A1"]]
    assert delimited({"n": np.arange(45_000)}).split() == ["n", *map(str, range(45_000))]


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": "a*b*x + c"},
        {"model": DECAY, "method": "gd", "learning_rate": 1e3, "start": {"a": 1, "k": 1, "c": 0}},
        {"model": DECAY, "method": "gd", "max_steps": 0, "fixed": {"a": 1}},
    ],
)
def test_a_bad_fit_is_exported_with_its_verdict(keywords):
    fit = record_fit(x=X, y=Y, **keywords)
    made = {kind: export_text(fit, kind) for kind in EXPORTS}
    assert not fit.result.verdict.is_good
    assert fit.result.verdict in made["parameters"]
    assert fit.result.judgement.headline[:8] in made["parameters-latex"]
    assert fit.result.judgement.headline in Page(made["report"]).text


def test_what_cannot_be_exported_is_refused(decay):
    stale = Document(replace(decay.setup, formula="a*x"), fits=(decay,))
    for work, kind, message in (
        (stale, "curve", "Fit again"),
        (Document(), "curve", "no fit"),
        (decay.result, "curve", "record_fit"),
        (decay, "poem", "Choose from"),
    ):
        with pytest.raises(InputError, match=message):
            export_text(work, kind)


def test_the_commands_options(decay, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parser = ArgumentParser()
    add_export_arguments(parser)
    arguments = parser.parse_args(["--export", "curve=c.csv", "--save", "a.fitscope"])
    check_exports(arguments, ["one.csv"])
    write_exports(arguments, decay, Analysis(level=0.9))
    assert "90% confidence" in (tmp_path / "c.csv").read_text()
    assert fitscope.open_project("a.fitscope").fit == decay
    check_exports(parser.parse_args(["--export", "curve={name}-fit.csv"]), ["one.csv", "two.csv"])
    for option, files in (
        ("curve=c.csv", ["one.csv", "two.csv"]),
        ("curve={name}.csv", ["one.csv"]),
        ("curve", ["a"]),
    ):
        with pytest.raises(InputError, match="path"):
            check_exports(parser.parse_args(["--export", option]), files)
