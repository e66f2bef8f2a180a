"""The sample project, and the table of records in docs/projects.md, which together pin the file format.

After changing a saved dataclass, run `python tests/sample_project.py` to remake both. Once a format has been
released, raise VERSION in fitscope/project/file.py first, so that its sample stays as it is.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from fitscope.data import Dataset, Table
from fitscope.data.table import Column, Kind
from fitscope.inference.analysis import Analysis
from fitscope.many.batch import Batch
from fitscope.many.sets import Selection
from fitscope.options import Options
from fitscope.progress import unwatched
from fitscope.project.document import Document, Rival, View
from fitscope.project.figure_style import FigureStyle
from fitscope.project.file import VERSION, save_project
from fitscope.project.hints import describe
from fitscope.project.recording import record
from fitscope.project.setup import Parameter, Setup

SAMPLES = Path(__file__).parent / "samples"
PAGE = Path(__file__).parent.parent / "docs" / "projects.md"
TABLE = re.compile(r"^\| Record \| Fields \|\n(?:\|.*\n)+", re.MULTILINE)


def sample_document():
    x = np.linspace(0, 10, 60)
    y = 2 * np.sin(3 * x + 0.5) + np.random.default_rng(0).normal(0, 0.2, len(x))
    columns = (
        Column("Time (s)", x),
        Column("Signal", y, unit="mV"),
        Column("Sigma", np.full(len(x), 0.2)),
        Column("Run", np.arange(len(x)) % 2, Kind.TEXT, labels=("first", "second")),
        Column("When", x, Kind.DATE, "s", origin=1.7e9),
    )
    dataset = Dataset(Table(columns, "wave.csv"), "Time (s)", "Signal", "Sigma", excluded=np.arange(60) == 3)
    parameters = {"a": Parameter(1.0), "w": Parameter(1.0, lower=0.0, upper=9.0), "p": Parameter(0.0)}
    setup = Setup(dataset, "a*sin(w*x + p)", parameters, options=Options("lm"))
    years = Table.from_columns({"Year": 1e6 + x, "Level": y + x**2})
    centred = record(Setup(Dataset.choose(years), "b0 + b1*x + b2*x^2"))
    return Document(
        setup,
        rivals=(Rival(Options("gd", {"learning_rate": 1e-3}, max_steps=5)),),
        fits=(record(setup),),
        kept=(replace(centred, name="Parabola"),),
        view=View(log_x=True),
        analysis=Analysis(confidence_band=True, derived=("period = 2*pi/w",), at_x=(1.0,)),
        figure=FigureStyle(title="A wave", labels={"Fit": "Sine"}),
        batch=Batch.fitted(setup, Selection(group="Run"), unwatched),
        notes="A sine that starts in the wrong valley.",
    )


def records_table():
    rows = (
        f"| {name} | {'; '.join(f'`{field}` {kind}' for field, kind in fields.items())} |\n"
        for name, fields in describe(Document).items()
    )
    return "| Record | Fields |\n|---|---|\n" + "".join(rows)


def documented_records():
    return TABLE.search(PAGE.read_text(encoding="utf-8"))[0]


if __name__ == "__main__":
    save_project(sample_document(), SAMPLES / f"version-{VERSION}.fitscope")
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(page.replace(documented_records(), records_table()), encoding="utf-8")
