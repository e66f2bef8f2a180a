"""The lessons and sample data sets. They are described in the resources' examples.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np

from fitscope.data import Dataset, Table
from fitscope.formula import evaluate, parse
from fitscope.options import Options
from fitscope.project.document import Document, Rival, View
from fitscope.project.setup import Setup


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    is_lesson: bool
    recipe: Mapping[str, Any] = field(repr=False, compare=False)

    def document(self) -> Document:
        """The data, model, start and optimizer, ready to run."""
        recipe = self.recipe
        data, own = _CATALOGUE["data"][recipe["data"]], recipe.get("options", {})
        setup = Setup(_generate(data), recipe["formula"], options=Options(**own))
        return Document(
            setup.starting_at({name: float(value) for name, value in recipe.get("start", {}).items()}),
            tuple(
                Rival(Options(**r.get("options", own)), r.get("formula", ""))
                for r in recipe.get("rivals", ())
            ),
            view=View(log_x=data.get("log_x", False)),
            notes=recipe.get("notes", ""),
        )


def _generate(data: Mapping[str, Any]) -> Dataset:
    # Rounded, so that the table shows 5.1 and not 5.1000000000000005.
    places, digits = (np.geomspace(*data["x"]), 3) if data.get("log_x") else (np.linspace(*data["x"]), 14)
    x = _rounded(places.tolist(), digits)
    (y,) = evaluate([parse(data["curve"]).expression], {"x": np.array(x)})
    if "noise" in data:
        y = _rounded(np.random.default_rng(data["seed"]).normal(y, data["noise"]).tolist(), 5)
    x_name, y_name = data.get("columns", "xy")
    return Dataset(Table.from_columns({x_name: x, y_name: y}), x_name, y_name)


def _rounded(values: list[float], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]


_CATALOGUE = tomllib.loads(files("fitscope_resources").joinpath("examples.toml").read_text("utf-8"))

EXAMPLES = [
    Example(recipe["title"], recipe["summary"], recipe.get("is_lesson", False), recipe)
    for recipe in _CATALOGUE["example"]
]
