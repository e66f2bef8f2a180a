"""Projects: a save and an open give back the same work, and no accident or bad file loses any."""

import copy
import json
import math
import random
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from fitscope import InputError
from fitscope.data import Dataset, Table
from fitscope.data.table import Column, Kind
from fitscope.errors import Cancelled
from fitscope.inference.analysis import Analysis
from fitscope.many.batch import Batch
from fitscope.many.sets import Selection
from fitscope.options import Options
from fitscope.problem.weighting import Loss, Weighting, Weights
from fitscope.progress import unwatched
from fitscope.project import file
from fitscope.project.document import Document, Rival, View
from fitscope.project.figure_style import FigureStyle, LegendPlace
from fitscope.project.file import VERSION, open_project, save_project
from fitscope.project.recording import record
from fitscope.project.setup import Parameter, Setup
from sample_project import SAMPLES, documented_records, records_table, sample_document

TEXTS = ["", "Δt (µs)", "=1+1", '<b>"&', "a\nb\0", "\ud800", "nan", "$shared", "温度"]
NUMBERS = [0.0, -0.0, 5e-324, 1.7e308, math.inf, -math.inf, math.nan, 0.1 + 0.2]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def random_document(seed):
    rng, pick = np.random.default_rng(seed), random.Random(seed).choice
    n = pick([12, 32, 33, 300])
    x = np.linspace(0, 5, n)
    y = 3 * np.exp(-x) + 1 + rng.normal(0, 0.05, n)
    y[rng.integers(n)] = np.nan
    columns = (
        Column("t" + pick(TEXTS), x, unit=pick(TEXTS)),
        Column("y", y),
        Column("s", rng.uniform(0.04, 0.06, n)),
        Column("odd", rng.choice(NUMBERS, n)),
        Column("label", rng.integers(0, len(TEXTS), n), Kind.TEXT, labels=tuple(TEXTS)),
        Column("when", x, Kind.DATE, "h", origin=1.7e9),
    )
    table = Table(columns, pick(TEXTS), notes=(pick(TEXTS),))
    dataset = Dataset(table, columns[0].name, "y", pick([None, "s"]), excluded=rng.random(n) < 0.1)
    c = pick([Parameter(0.5), Parameter(1.0, locked=True), Parameter(1, upper=9), Parameter(tie="a/3")])
    parameters = {"a": Parameter(2.0), "k": Parameter(rng.uniform(0.5, 2), lower=0), "c": c, "gone": c}
    options = Options(pick(["lm", "adam", "nelder-mead"]), check=False, max_steps=pick([0, 5, 40]), seed=seed)
    weighting = pick([Weighting(), Weighting(Weights.RELATIVE), Weighting(loss=Loss.HUBER, loss_scale=2)])
    setup = Setup(dataset, "a*exp(-k*x) + c", parameters, frozenset({pick(TEXTS)}), options, weighting)
    fit = replace(record(setup), name=pick(TEXTS))
    return Document(
        pick([setup, setup.starting_at({"a": 7.0}), replace(setup, formula="a*x +")]),
        rivals=pick([(), (Rival(Options("gd", {"learning_rate": 1e-4}), "a*x"),)]),
        fits=pick([(), (fit,), (fit,)]),
        kept=pick([(), (fit, replace(fit, history=()))]),
        view=View(log_y=pick([False, True])),
        analysis=Analysis(pick([0.9, 0.95]), derived=(pick(TEXTS),), at_x=(pick(NUMBERS[:4]),)),
        figure=FigureStyle(pick(TEXTS), {pick(TEXTS): pick(TEXTS)}, pick(list(LegendPlace))),
        notes=pick(TEXTS),
        batch=None if seed % 8 else Batch.fitted(setup, Selection(group="label"), unwatched),
    )


def reopened(work, folder):
    save_project(work, folder / "work.fitscope")
    return open_project(folder / "work.fitscope")


@pytest.mark.parametrize("seed", range(25))
def test_a_save_and_an_open_give_an_equal_document(seed, tmp_path):
    document = random_document(seed)
    again = reopened(document, tmp_path)
    assert again == document
    assert again.is_stale == document.is_stale
    for new, old in zip(again.fits + again.kept, document.fits + document.kept, strict=True):
        assert (new.result.params, new.result.message) == (old.result.params, old.result.message)
        assert new.result.errors == pytest.approx(old.result.errors, rel=1e-9)
        assert [step.loss for step in new.history] == [step.loss for step in old.history]


def test_documents_that_differ_only_in_a_result_are_not_equal():
    fit = sample_document().fit
    assert replace(fit, history=fit.history[:-1]) != fit
    assert replace(fit, result=replace(fit.result, step=fit.history[0])) != fit
    assert replace(fit, result=replace(fit.result, better=None)) != fit


def test_an_empty_document_is_kept(tmp_path):
    assert reopened(Document(), tmp_path) == Document()


def test_a_centred_polynomial_keeps_its_curve(tmp_path):
    x = 1.7e9 + np.linspace(0, 100, 50)
    y = (x - x.mean()) ** 3 + np.random.default_rng(0).normal(0, 100, 50)
    fit = record(Setup(Dataset.choose(Table.from_columns({"x": x, "y": y})), "a + b*x + c*x^2 + d*x^3"))
    assert fit.result.problem.names != fit.setup.problem().names
    again = reopened(fit, tmp_path).fit
    assert again == fit
    assert again.result.params == fit.result.params
    assert np.array_equal(again.result.predict(x), fit.result.predict(x))


def test_shared_columns_are_stored_once(tmp_path):
    x = np.linspace(0, 1, 100_000)
    setup = Setup(Dataset.choose(Table.from_columns({"x": x, "y": x**2})), "a*x")
    fit = record(replace(setup, options=Options("lm", check=False)))
    copies = tuple(replace(fit, setup=copy.deepcopy(fit.setup)) for _ in range(5))
    again = reopened(Document(setup, fits=(fit,), kept=copies), tmp_path)
    assert (tmp_path / "work.fitscope").stat().st_size < 1.1 * (2 * x.nbytes + len(x))
    assert again.fit.setup.dataset is again.setup.dataset
    assert np.shares_memory(again.kept[4].setup.dataset.y_values, again.setup.dataset.y_values)


def test_the_format_is_the_documented_one():
    assert records_table() == documented_records(), "The format has changed: see tests/sample_project.py."


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_each_format_version_opens(version):
    document = open_project(SAMPLES / f"version-{version}.fitscope")
    assert document.setup.dataset.table.names == ["Time (s)", "Signal", "Sigma", "Run", "When"]
    assert np.flatnonzero(document.setup.dataset.excluded).tolist() == [3]
    assert not document.is_stale
    assert document.result.verdict == "local-minimum"
    assert abs(document.result.better.params["w"]) == pytest.approx(3, abs=0.03)
    assert document.batch.results.labels == ("first", "second")
    assert document.batch.answers(document.setup)
    for fit in document.fits + document.kept:
        assert fit.result.problem.rss(fit.result.values) == pytest.approx(fit.result.rss, rel=1e-9)
        assert fit.history[0].iteration == 0


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "work.fitscope"
    path.write_bytes((SAMPLES / f"version-{VERSION}.fitscope").read_bytes())
    return path


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(entries.pop("project.json")), entries


def rewrite(path, content, blocks, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("project.json", content if isinstance(content, str) else json.dumps(content))
        for name, block in blocks.items():
            archive.writestr(name, block)


def test_a_newer_file_says_so(saved):
    rewrite(saved, {"format": "fitscope", "version": VERSION + 1, "anything": 1}, {})
    with pytest.raises(InputError, match=r"newer Fitscope.*update"):
        open_project(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("x,y\n1,2\n"),
        lambda path: path.write_bytes(path.read_bytes()[:-200]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"Signal", b"Signul")),
        lambda path: rewrite(path, entries_of(path)[0], {}),
        lambda path: rewrite(path, *entries_of(path), zipfile.ZIP_DEFLATED),
        lambda path: rewrite(path, "[" * 100_000, {}),
        lambda path: rewrite(
            path,
            {"format": "fitscope", "version": 1, "document": {"$shared": 0}, "shared": [{"$shared": 0}]},
            {},
        ),
    ],
)
def test_a_damaged_file_says_so(saved, damage):
    damage(saved)
    with pytest.raises(InputError, match=r"work\.fitscope is damaged"):
        open_project(saved)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(saved, monkeypatch):
    for path in (saved.with_name("none.fitscope"), saved.parent):
        with pytest.raises(InputError, match="could not be opened"):
            open_project(path)
    document, before = open_project(saved), saved.read_bytes()
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 1000)
    for attempt in (lambda: open_project(saved), lambda: save_project(document, saved)):
        with pytest.raises(InputError, match="too large"):
            attempt()
    assert saved.read_bytes() == before


def test_altered_bytes_are_refused_or_change_nothing(saved):
    original, document, rng = saved.read_bytes(), open_project(saved), random.Random(0)
    for _ in range(150):
        altered = bytearray(original)
        altered[-1 - rng.randrange(rng.choice([700, len(original)]))] ^= 1 << rng.randrange(8)
        saved.write_bytes(altered)
        try:
            assert open_project(saved) == document
        except InputError:
            continue


def places_in(value):
    keys = value if isinstance(value, dict) else range(min(len(value), 3)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def alter_and_open(path, rng, tries):
    """Opens files with one value replaced. Each must be refused, or give a document that can be shown."""
    content, blocks = entries_of(path)
    places = list(places_in(content))
    odd = [None, True, -1, 0, 2, 10**30, 1e308, "nan", "-inf", "", "text", [], {}, [[]], {"$shared": 0}]
    refused = 0
    for _ in range(tries):
        (holder, key), (other, other_key) = rng.choices(places, k=2)
        kept = holder[key]
        holder[key] = rng.choice([*odd, copy.deepcopy(other[other_key])])
        rewrite(path, content, blocks)
        holder[key] = kept
        try:
            document = open_project(path)
        except InputError:
            refused += 1
            continue
        assert document.is_stale in (True, False)
        assert all(len(fit.result.params) for fit in document.fits)
        assert all(isinstance(column.text(0), str) for column in document.setup.dataset.table.fields)
    return refused


def test_altered_values_give_a_document_or_an_input_error(saved):
    assert 50 < alter_and_open(saved, random.Random(0), 150) < 150


def in_another_process(path, statements):
    preamble = "import os, sys\nfrom dataclasses import replace\nfrom fitscope.project.file import *\n"
    preamble += "path = sys.argv[1]\nchanged = replace(open_project(path), notes='changed')\n"
    return subprocess.run([sys.executable, "-c", preamble + statements, path], capture_output=True, text=True)


@posix_only
def test_a_kill_in_mid_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    run = in_another_process(
        saved, "save_project(changed, path, lambda f: f > 0.5 and os.kill(os.getpid(), 9))"
    )
    assert run.returncode == -signal.SIGKILL
    assert [part.stat().st_size > 0 for part in saved.parent.glob(".*.part")] == [True]
    assert saved.read_bytes() == before


@posix_only
def test_a_full_disk_in_mid_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) // 2},) * 2)\n"
    run = in_another_process(saved, limit + "save_project(changed, path)")
    assert f"InputError: {saved} could not be written" in run.stderr
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_cancelled_save_leaves_the_old_file(saved):
    def cancel(fraction):
        if fraction:
            raise Cancelled

    before = saved.read_bytes()
    with pytest.raises(Cancelled):
        save_project(replace(open_project(saved), notes="changed"), saved, cancel)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@posix_only
def test_saving_keeps_links_and_permissions(saved):
    link = saved.with_name("link.fitscope")
    link.symlink_to(saved)
    saved.chmod(0o600)
    save_project(Document(notes="new"), link)
    assert link.is_symlink()
    assert (open_project(saved).notes, saved.stat().st_mode & 0o777) == ("new", 0o600)
