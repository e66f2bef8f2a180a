import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import fitscope
from fitscope.cli import main
from fitscope.cli.values import parse_parameters, parse_values
from fitscope.project.file import open_project

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 5, 30)


def decay(a=3.0, k=0.8, seed=0):
    return a * np.exp(-k * X) + 0.5 + np.random.default_rng(seed).normal(0, 0.01, len(X))


@pytest.fixture
def write(tmp_path):
    def write(name="data.csv", /, **columns):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return str(tmp_path / name)

    return write


@pytest.fixture
def command(capsys):
    def command(*words, model=DECAY, as_json=True):
        status = main([*words, "--model", model, *["--json"] * as_json])
        out, err = capsys.readouterr()
        records = [json.loads(line, parse_constant=pytest.fail) for line in out.splitlines() if as_json]
        return status, records if as_json else out, err

    return command


def test_the_command_gives_the_numbers_of_the_api(write, command):
    status, (record,), err = command(write(t=X, v=decay()))
    result = fitscope.fit(DECAY, X, decay())
    assert (status, err, record["verdict"]) == (0, "", "best")
    assert (record["params"], record["errors"], record["rss"]) == (result.params, result.errors, result.rss)
    assert record["message"] == result.message
    assert record["columns"] == {"x": "t", "y": "v"}


def test_columns_by_name_and_number_and_every_constraint(write, command):
    path = write(s=np.full(30, 0.01), v=decay(), t=X)
    options = [
        "--x",
        "t",
        "--y",
        "2",
        "--sigma",
        "s",
        "--fix",
        "c=1/2",
        "--bounds",
        "k=:0.7",
        "--tie",
        "b=2*a",
    ]
    _, (record,), _ = command(path, *options, model="(a + b)*exp(-k*x) + c")
    stated = {"fixed": {"c": 0.5}, "bounds": {"k": (None, 0.7)}, "tied": {"b": "2*a"}, "sigma": 0.01}
    result = fitscope.fit("(a + b)*exp(-k*x) + c", X, decay(), **stated)
    assert record["params"] == pytest.approx(result.params)
    assert record["errors"] == pytest.approx(result.errors)
    assert record["params"]["k"] == 0.7


def test_the_text_says_what_was_used_and_what_was_left_out(write, command):
    y = [*decay()[:3], "", *decay()[4:]]
    _, out, _ = command(write(t=X, v=y, T=np.cos(X)), model=f"{DECAY} + g*T", as_json=False)
    assert "x is column 't', y is column 'v', T is column 'T'" in out
    assert "1 row left out: no number in y (row 4)" in out
    assert "Verdict: best." in out


@pytest.mark.parametrize("option", [["--start", "c=1"], ["--fix", "c=0.5"], ["--bounds", "c=0:"]])
def test_a_name_in_an_option_is_a_parameter_although_a_column_has_it(write, command, option):
    path = write(t=X, v=decay(), c=np.full(30, 0.5))
    status, _, err = command(path)
    assert status == 2
    assert "c could be a parameter, or the column" in err
    assert "c" not in command(path, model='a*exp(-k*x) + "c"')[1][0]["params"]
    assert command(path, *option)[1][0]["params"]["c"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("names", [("c", "A"), ("t", "a", "s"), ("k", "c", "s")])
def test_a_parameter_may_be_called_like_the_x_or_y_column(write, command, names):
    _, (record,), _ = command(write(**dict(zip(names, (X, decay(), X + 1), strict=False))))
    assert record["params"] == fitscope.fit(DECAY, X, decay()).params


def test_a_verdict_that_is_not_good_gives_status_one_and_null_for_infinity(write, command):
    path = write(t=X, v=decay())
    status, (record,), _ = command(path, model="a*b*x + c")
    assert (status, record["verdict"], record["errors"]["a"]) == (1, "undetermined", None)
    slow = ["--method", "gd", "--learning-rate", "1e-4", "--max-steps", "5", "--start", "a=1,k=1,c=0"]
    status, (record,), _ = command(path, *slow)
    assert (status, record["verdict"], record["n_steps"]) == (1, "unfinished", 5)
    assert command(path, "--method", "lm", "--no-check", "--seed", "3")[1][0]["verdict"] == "converged"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--x", "nope"], "no column 'nope'"),
        (["--start", "kk=1"], "Did you mean k"),
        (["--start", "k=fast"], "not a number"),
        (["--start", "k"], "names and values"),
        (["--start", "k=nan"], "finite"),
        (["--bounds", "k=3"], "low:high"),
        (["--bounds", "k=3:1"], "Swap"),
        (["--method", "magic"], "no method 'magic'"),
        (["--max-steps", "many"], "--max-steps"),
        (["--learning-rate", "0.1"], "no setting learning_rate"),
        (["--share", "q"], "does not have"),
        (["--frobnicate"], "Unrecognized"),
    ],
)
def test_bad_input_gives_one_line_and_status_two(write, command, words, cause):
    status, records, err = command(write(t=X, v=decay()), *words)
    assert (status, records, err.count("\n")) == (2, [], 1)
    assert cause in err


def test_a_formula_may_begin_with_a_minus_or_be_a_name(write, command):
    path = write(t=X, v=-2 * X)
    assert command(path, model="-a*x")[1][0]["params"] == pytest.approx({"a": 2})
    assert command(path, model="line")[1][0]["rss"] == pytest.approx(0, abs=1e-20)


def test_one_bad_file_does_not_stop_the_rest(write, command, tmp_path):
    paths = [write("1.csv", t=X, v=decay()), str(tmp_path / "gone.csv"), write("3.csv", t=X, v=decay(k=2))]
    status, records, err = command(*paths)
    assert [record["file"] for record in records] == paths
    assert [record["verdict"] for record in records] == ["best", None, "best"]
    assert records[2]["params"] == fitscope.fit(DECAY, X, decay(k=2)).params
    assert (status, err.count("\n")) == (2, 1)
    assert "gone.csv" in err


@pytest.mark.parametrize("columns", [["--y", "all"], ["--y", "2-4"], ["--y", "a,b", "--y", "c"]])
def test_many_y_columns_even_if_named_like_parameters(write, command, columns):
    status, records, _ = command(write(t=X, a=decay(1), b=decay(2), c=decay(3)), *columns)
    assert (status, [record["label"] for record in records]) == (0, ["a", "b", "c"])
    assert [record["params"]["a"] for record in records] == pytest.approx([1, 2, 3], abs=0.03)


def test_groups_with_a_shared_parameter_and_a_table(write, command, tmp_path):
    labels = ["=cmd()"] * 30 + ["B\u202eA"] * 30
    path = write(run=labels, t=[*X, *X], v=[*decay(1), *decay(2, seed=1)])
    options = ["--group", "run", "--share", "k", "--table", str(tmp_path / "out.csv")]
    status, records, _ = command(path, *options)
    many = fitscope.fit_many(DECAY, X, [decay(1), decay(2, seed=1)], shared=["k"])
    assert (status, records[0]["global"]["verdict"]) == (0, "best")
    assert [record["params"]["a"] for record in records] == many.params["a"].tolist()
    with (tmp_path / "out.csv").open() as file:
        first, _ = csv.DictReader(file)
    assert (first["data set"], float(first["k"])) == ("'=cmd()", many.params["k"][0])
    assert "\u202e" not in command(path, *options, as_json=False)[1]


def test_further_results_and_exports_are_wired_in(write, command, tmp_path):
    asked = [
        "--derive",
        "tau = 1/k",
        "--x-at",
        "2",
        "--components",
        "--save",
        str(tmp_path / "{name}.fitscope"),
    ]
    _, (record,), _ = command(write(t=X, v=decay()), *asked, "--loss", "huber", "--loss-scale", "1")
    assert record["derived"][0]["value"] == pytest.approx(1 / record["params"]["k"])
    assert record["x_at_y"][0]["value"] == pytest.approx(np.log(2) / 0.8, rel=0.02)
    assert len(record["components"]) == 2
    assert open_project(tmp_path / "data.fitscope").result.params == record["params"]


def test_the_table_never_overwrites_the_data(write, command):
    path = write(t=X, v=decay())
    assert command(path, "--table", path)[0] == 2
    assert fitscope.read_table(path).names == ["t", "v"]


def test_values_may_be_sums_and_ties_may_hold_commas():
    assert parse_values("--start", "a=1e3, p=pi/2;b=-2,") == {"a": 1000, "p": np.pi / 2, "b": -2}
    assert parse_parameters(tie=["c=max(a, b),d=2*a"])["c"].tie == "max(a, b)"


def test_the_process_loads_neither_qt_nor_scipy(write):
    words = ["-X", "importtime", "-m", "fitscope.cli", write(t=X, v=decay()), "--model", DECAY, "--json"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["verdict"] == "best"
    assert "PySide6" not in done.stderr
    assert "scipy" not in done.stderr
