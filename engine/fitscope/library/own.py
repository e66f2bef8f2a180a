"""The user's own models: one TOML file each, so that a damaged file costs no other model."""

import math
import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
lazy import tomllib

import numpy as np
lazy import platformdirs
lazy import tomli_w

from fitscope.errors import InputError
from fitscope.formula import renamed
from fitscope.library.builtin import builtin_named, key_of
from fitscope.library.entry import OWN_FAMILY, LibraryModel, names_of_x
from fitscope.project.atomic import replacing
from fitscope.project.setup import Setup

MAX_NAME_LENGTH = 60
FORMULA_SIGNS = re.compile(r"[*/^+=]")


def models_folder() -> Path:
    chosen = os.environ.get("FITSCOPE_MODELS")
    return Path(chosen) if chosen else platformdirs.user_data_path("Fitscope", False, roaming=True) / "models"


def read_own_models() -> tuple[dict[Path, LibraryModel], list[str]]:
    """The models by their files, and a sentence for each file that cannot be read."""
    models, complaints = {}, []
    for path in sorted(models_folder().glob("*.toml")):
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            models[path] = LibraryModel.from_table(str(table["name"]), table | {"family": OWN_FAMILY})
        except (OSError, LookupError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            complaints.append(f"{path} cannot be read, and was left as it is: {cause}")
    return models, complaints


def save_model(
    name: str,
    model: str | Setup,
    *,
    meanings: Mapping[str, str] | None = None,
    example: Mapping[str, float] | None = None,
    overwrite: bool = False,
) -> LibraryModel:
    """Adds a formula, or a setup's formula with its locks, bounds and ties, to the user's library."""
    name = " ".join(name.split())
    if not key_of(name) or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"Give the model a name of 1 to {MAX_NAME_LENGTH} characters.")
    if sign := FORMULA_SIGNS.search(name):
        raise InputError(f"A name cannot contain {sign[0]}, or it would be taken for a formula.")
    if builtin_named(name):
        raise InputError(f"{name} is the name of a built-in model. Choose another.")
    if (existing := own_file(name)) and not overwrite:
        raise InputError(f"You already have a model called {name}. Choose another name, or replace it.")
    setup = Setup(formula=model) if isinstance(model, str) else model
    table = {"name": name, **_table(setup, meanings or {}, example or {})}
    saved = LibraryModel.from_table(name, table | {"family": OWN_FAMILY})
    path = existing or _unused_path(name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path.parent} cannot be made: {error.strerror}.") from None
    with replacing(path) as file:
        file.write(tomli_w.dumps(table).encode())
    return saved


def remove_model(name: str) -> None:
    """Takes a model out of the user's library. Its file is renamed to end in .removed, not deleted."""
    path = own_file(name)
    if path is None:
        raise InputError(f"You have no model of your own called {name}.")
    try:
        path.replace(path.with_suffix(".removed"))
    except OSError as error:
        raise InputError(f"{path} cannot be removed: {error.strerror}.") from None


def own_file(name: str) -> Path | None:
    return next((p for p, model in read_own_models()[0].items() if key_of(model.name) == key_of(name)), None)


def _unused_path(name: str) -> Path:
    """Safe on every file system whatever the name, and never that of a damaged file."""
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "model"
    return models_folder() / f"{stem}-{secrets.token_hex(4)}.toml"


def _table(setup: Setup, meanings: Mapping[str, str], example: Mapping[str, float]) -> dict[str, Any]:
    model, aliases = setup.model(), names_of_x(setup)
    values = {**setup.start(), **{n: value for n, value in example.items() if math.isfinite(value)}}
    x = setup.dataset.x_values[np.isfinite(setup.dataset.x_values)]
    settings = {n: setup.parameter(n) for n in model.parameters}
    return {
        "formula": renamed(setup.formula, dict.fromkeys(aliases, "x")),
        "columns": [name for name in model.variables if name not in aliases],
        "x_range": [float(x.min()), float(x.max())] if len(x) else [0.1, 10.0],
        "parameters": {n: [float(values.get(n, 1.0)), meanings.get(n, "")] for n in model.parameters},
        "constraints": {
            n: {key: value for key, value in asdict(p).items() if key != "start" or p.locked}
            for n, p in settings.items()
            if p.locked or p.tie or math.isfinite(p.lower) or math.isfinite(p.upper)
        },
    }
