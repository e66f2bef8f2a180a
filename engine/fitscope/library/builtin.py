"""The models that come with Fitscope."""

import re
import unicodedata
from functools import cache
lazy import tomllib
lazy from importlib.resources import files

import numpy as np

from fitscope.errors import InputError
from fitscope.formula.model import MAX_PARAMETERS
from fitscope.library.entry import LibraryModel

MAX_DEGREE = MAX_PARAMETERS - 1
_DEGREES = {"quadratic": 2, "cubic": 3, "quartic": 4, "quintic": 5}


@cache
def builtin_models() -> tuple[LibraryModel, ...]:
    tables = tomllib.loads(files("fitscope_resources").joinpath("models.toml").read_text(encoding="utf-8"))
    return tuple(LibraryModel.from_table(name, table) for name, table in tables.items())


def polynomial(degree: int) -> LibraryModel:
    if degree not in range(MAX_DEGREE + 1):
        raise InputError(f"A polynomial's degree is a whole number from 0 to {MAX_DEGREE}, not {degree}.")
    degree = int(degree)
    powers = {f"c{i}": "x" if i == 1 else f"x^{i}" for i in range(1, degree + 1)}
    wavy = np.polynomial.chebyshev.cheb2poly([0.5] + [0] * (degree - 1) + [1] * bool(degree))
    return LibraryModel(
        next((name.title() for name, d in _DEGREES.items() if d == degree), f"Polynomial {degree}"),
        "Polynomial",
        " + ".join(["c0", *(f"{name}*{power}" for name, power in powers.items())]),
        {"c0": "y at x = 0", **{name: f"Coefficient of {power}" for name, power in powers.items()}},
        dict(zip(["c0", *powers], wavy.tolist(), strict=True)),
        (-1.0, 1.0),
    )


def key_of(name: str) -> str:
    """A name without its case, accents, spaces and hyphens."""
    return re.sub(r"[\s_\-–\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())


def degree_named(name: str) -> int | None:
    """The degree that "cubic", "poly7" or "polynomial 7" asks for."""
    numbered = re.fullmatch(r"(?:poly(?:nomial)?|degree)(?:of)?(?:degree)?([0-9]{1,9})", key_of(name))
    return int(numbered[1]) if numbered else _DEGREES.get(key_of(name))


def builtin_named(name: str) -> LibraryModel | None:
    if (degree := degree_named(name)) is not None:
        return polynomial(degree)
    key = key_of(name)
    return next((m for m in builtin_models() if key in map(key_of, (m.name, *m.aliases))), None)
