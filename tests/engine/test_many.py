import io
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fitscope
from fitscope import InputError, fit_many, workers
from fitscope.data import Dataset, Table
from fitscope.errors import Cancelled
from fitscope.many import bar, stacking
from fitscope.many.batch import Batch
from fitscope.many.sets import Selection
from fitscope.options import Options
from fitscope.progress import unwatched
from fitscope.project.setup import Setup

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 5, 40)
QUICK = {"method": "lm", "check": False, "start": {"a": 1, "k": 1, "c": 0}}


def decays(count, noise=0.02):
    random = np.random.default_rng(1)
    a, k, c = random.uniform([1, 0.5, -0.1], [4, 2, 0.1], (count, 3)).T[..., None]
    return a * np.exp(-k * X) + c + random.normal(0, noise, (count, len(X)))


def assert_same(row, result):
    assert row.verdict == result.verdict
    if result.verdict.is_good:
        for name, error in result.errors.items():
            assert row.params[name] == pytest.approx(result.params[name], rel=1e-9, abs=1e-5 * error)
        assert row.errors == pytest.approx(result.errors, rel=1e-5, abs=0)
        assert row.rss == pytest.approx(result.rss, rel=1e-9, abs=0)


@pytest.fixture
def singly(monkeypatch):
    """How many curves the batch handed on to fits of their own."""
    counts, fit_each = [], stacking.fit_each
    monkeypatch.setattr(
        stacking, "fit_each", lambda sets, *rest: counts.append(len(sets)) or fit_each(sets, *rest)
    )
    return counts


@pytest.mark.parametrize(
    "stated",
    [
        {},
        {"sigma": np.linspace(0.01, 0.05, 40)},
        {"sigma": 0.1, "scale_errors": True},
        {"fixed": {"c": 0.0}},
        {"tied": {"c": "a/100"}},
    ],
)
def test_a_batch_gives_the_numbers_of_single_fits(stated, singly):
    ys = decays(12)
    ys[3, [0, 7]] = np.nan
    many = fit_many(DECAY, X, ys, **QUICK, **stated)
    assert singly == [0]
    assert many.n_points[3] == 38
    for i, y in enumerate(ys):
        assert_same(many[i], fitscope.fit(DECAY, X, y, **QUICK, **stated))


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_doubtful_curves_get_the_verdicts_of_single_fits(unit):
    noise = np.random.default_rng(2).normal(0, 0.05, (8, 40))
    ys = unit * np.vstack([decays(6, noise=0.7), 1 + noise[:4], 3 - 0.3 * X + noise[4:], np.ones(40)])
    quick = {**QUICK, "start": {"a": unit, "k": 1, "c": 0}, "bounds": {"k": (0, None)}}
    many = fit_many(DECAY, X, ys, **quick)
    singles = [fitscope.fit(DECAY, X, y, **quick) for y in ys]
    assert not many.good.all()
    for i, single in enumerate(singles):
        assert_same(many[i], single)


def test_each_curve_may_have_its_own_x_start_and_lock(singly):
    stretch, offsets = np.array([1.0, 2.0, 3.0]), np.array([0.1, 0.2, 0.3])
    xs = stretch[:, None] * X
    ys = 2 * np.exp(-0.5 * xs) + offsets[:, None]
    xs[1, 4] = np.nan
    many = fit_many(DECAY, xs, ys, **{**QUICK, "start": {"a": 1, "k": 1 / stretch}}, fixed={"c": offsets})
    assert singly == [0]
    assert many.params["k"] == pytest.approx([0.5] * 3)
    assert many.params["c"].tolist() == offsets.tolist()


@pytest.mark.parametrize("how", [QUICK, {}])
def test_a_bad_curve_is_reported_and_the_rest_go_on(how):
    ys = decays(4)
    ys[0], ys[2, 5] = np.nan, np.inf
    many = fit_many(DECAY, X, ys, **how)
    assert many.good.tolist() == [False, True, False, True]
    assert "no points" in many.messages[0]
    assert "infinite in row 6" in many.messages[2]
    assert np.isnan([many.params["k"][0], many.errors["k"][0], many.rss[0]]).all()
    assert_same(many[1], fitscope.fit(DECAY, X, ys[1], **how))


def test_exact_curves_stay_in_the_batch_and_a_wrong_sigma_is_remarked_on(singly):
    exact = fit_many(DECAY, X, [a * np.exp(-0.7 * X) for a in (1, 2, 3)], **QUICK)
    assert exact.params["k"] == pytest.approx([0.7] * 3, rel=1e-12)
    weighted = fit_many(DECAY, X, decays(2), sigma=[[0.02], [0.002]], **QUICK)
    assert ["errors are too small" in message for message in weighted.messages] == [False, True]
    assert singly == [0, 0]


def test_a_batch_fits_only_the_rows_in_use(singly):
    ys, use = decays(3), X < 3
    many, cut = fit_many(DECAY, X, ys, use=use, **QUICK), fit_many(DECAY, X[use], ys[:, use], **QUICK)
    assert many.values == pytest.approx(cut.values, rel=1e-9)
    assert many.standard_errors == pytest.approx(cut.standard_errors, rel=1e-6)
    assert singly == [0, 0]


def test_the_groups_of_a_table_are_batched_too(singly):
    ys, labels = decays(3), np.repeat([7, 8, 9], 40)
    columns = {
        "t": np.tile(X, 3),
        "v": ys.ravel(),
        "g": labels,
        "s": labels / 400,
        "T": np.cos(np.arange(120)),
    }
    table = Table.from_columns({name: column[:-5] for name, column in columns.items()})
    data = Dataset(table, "t", "v", "s", excluded=np.arange(115) == 41)
    setup = Setup(data, f"{DECAY} + T/100", options=Options("lm", check=False)).starting_at(QUICK["start"])
    batch = Batch.fitted(setup, Selection(group="g"), unwatched)
    assert (singly, batch.results.n_points.tolist()) == ([0], [40, 39, 35])
    for i in range(3):
        assert_same(batch.results[i], batch.setup_of(i).run().finish())


def test_a_model_may_be_named():
    assert (
        fit_many("exponential", X, decays(2))[1].params == fitscope.fit("exponential", X, decays(2)[1]).params
    )


def test_curves_of_any_length_by_label_or_by_group():
    one, two = decays(2)
    by_label = fit_many(DECAY, [X, X[:25]], {"B": one, "A": two[:25]})
    by_group = fit_many(DECAY, [*X, *X[:25]], [*one, *two[:25]], groups=["B"] * 40 + ["A"] * 25)
    assert by_label == by_group
    assert by_label.labels == ("B", "A")
    assert by_label[1].params == fitscope.fit(DECAY, X[:25], two[:25]).params


@pytest.mark.parametrize(
    ("ys", "keywords", "cause"),
    [
        (X, {}, "one row for each curve"),
        (decays(3).T, {}, "Transpose"),
        ([], {}, "no data sets"),
        (decays(3), {"start": {"kk": 1}}, "Did you mean k"),
        (decays(3), {**QUICK, "bounds": {"k": (2, 3)}}, "outside its bounds"),
        (decays(3), {"start": {"k": [1, 2]}}, "one for each of 3"),
        (decays(3), {"colour": 1}, "no keyword colour"),
    ],
)
def test_a_mistake_in_the_request_is_raised(ys, keywords, cause):
    with pytest.raises(InputError, match=cause):
        fit_many(DECAY, X, ys, **keywords)


@pytest.mark.parametrize("how", [QUICK, {}, {"shared": ["k"]}])
def test_an_executor_changes_nothing(how):
    with ThreadPoolExecutor(2) as executor:
        assert fit_many(DECAY, X, decays(3), executor=executor, **how) == fit_many(DECAY, X, decays(3), **how)


@pytest.mark.parametrize("how", [QUICK, {}, {"shared": ["k"]}])
def test_progress_cancels(how):
    def cancel(fraction):
        if fraction > 0.01:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit_many(DECAY, X, decays(5), progress=cancel, **how)


def test_only_a_terminal_shows_a_bar(monkeypatch):
    for is_terminal in (False, True):
        screen = io.StringIO()
        screen.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", screen)
        with bar.terminal_bar("Fitting", delay=0) as progress:
            progress(0.5)
        assert ("Fitting" in screen.getvalue()) == is_terminal


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is one core")
def test_a_script_with_no_main_guard_uses_other_processes_safely(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import multiprocessing, fitscope, fitscope.workers as workers\n"
        "print('once')\n"
        "workers.TRIAL_SECONDS = workers.WORTH_PROCESSES_SECONDS = 0\n"
        "seen = []\n"
        "watch = lambda _: seen.extend(multiprocessing.active_children())\n"
        "many = fitscope.fit_many('a*x', [1, 2], [[n, 2 * n] for n in (1, 2, 3)], progress=watch)\n"
        "print(*many.params['a'].round(9), bool(seen) and not multiprocessing.active_children())\n"
        "def cancel(fraction):\n"
        "    if fraction > 0.05: raise SystemExit\n"
        "fitscope.fit_many('a*x', [1, 2], [[1, 2]] * 5000, progress=cancel)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True, timeout=120)
    assert (done.stdout, done.stderr) == ("once\n1.0 2.0 3.0 True\n", "")


def test_cancelled_workers_leave_no_thread_behind():
    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        workers._on_all_cores(np.append, [np.zeros(100_000)] * 8, 1, cancel)
    feeders = [thread for thread in threading.enumerate() if thread.name == "QueueFeederThread"]
    for thread in feeders:
        thread.join(5)
    assert not any(thread.is_alive() for thread in feeders)
