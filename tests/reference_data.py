"""Other people's data, read from beside the checkout. Tests that need it skip where it is absent."""

import json
from pathlib import Path

import numpy as np
import pytest

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"

needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="../shared/reference is absent")


def problems(folder):
    """The problems of `nist`, `nist-linear` or `field`, or none where the data is absent."""
    index = REFERENCE / folder / "problems.json"
    if not index.exists():
        return []
    return [{**p, "path": REFERENCE / folder / f"{p['name']}.csv"} for p in json.loads(index.read_text())]


def each_problem(folder):
    return pytest.mark.parametrize("problem", problems(folder), ids=lambda p: p["name"])


def load(problem):
    """The problem's predictors as a mapping, its y, and its sigma or None."""
    table = np.genfromtxt(problem["path"], delimiter=",", names=True)
    columns = {name: np.ascontiguousarray(table[name]) for name in table.dtype.names}
    y, sigma = columns.pop("y"), columns.pop("sigma", None)
    return columns, y, sigma


def digits(found, certified):
    """Correct digits of the worst value, capped at 11."""
    worst = np.max([abs(found[name] - value) / abs(value) for name, value in certified.items()])
    return float(-np.log10(max(worst, 1e-11)))
