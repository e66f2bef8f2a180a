"""What a single cell holds.

Cells are classed by their shape, the text with every digit turned into 9, so that a million cells
cost a handful of regular-expression matches.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fitscope.arrays import Array
from fitscope.data.times import match_clock, match_date, shapes_of
from fitscope.data.units import UNIT

Codes = NDArray[np.uint8]

# In this order: QUANTITY and above are values, PLAIN and above are bare numbers.
EMPTY, MISSING, TEXT, QUANTITY, DATE, CLOCK, PLAIN, POINT, COMMA, MAYBE_POINT, MAYBE_COMMA = range(11)
"""POINT and COMMA prove the decimal mark. The mark in a MAYBE (1.234, 1,234) could also group thousands."""

CURRENCY = r"(?:US|R|A|C)?[$€£¥₹₩₽]"
PLUS_MINUS = re.compile(r"±|\+/-")
_RULE = re.compile(r"[-=_*+~:]{3,}[-=_*+~:| ]*|`{3}\w*|")
_MISSING = re.compile(
    r"[-+]?nan(?:\(\w*\))?|n/?a|n\.[ad]\.?|n/d|<na>|nat|null|none|nil|missing|--?|[–—?.]|-?9[.,]#(?:ind|qnan)9*"
    r"|#(?:n/a|nv|div/9!|value!|wert!|num!|zahl!|ref!|name\?|null!|#+)",
    re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans(
    {"−": "-", "–": "-", "‐": "-", "’": "'", "\u200b": "", "\u200e": "", "\ufeff": ""}
)
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<late_sign>[-+]?)(?P<digits>[.,]?\d[\d.,' ]*?)"
    r"(?:(?:[eEdD]| ?[x×*·] ?(?P<base>\d\d)\^)(?P<power>[-+]?\d+))?"
    # A lone letter that touches the digits (1A, 3d) makes a label, not a quantity.
    rf"(?P<minus>-)?(?: ?(?P<after>{CURRENCY}|(?<![\d](?=[A-UW-Zdg]$)){UNIT}))?"
)
# Each form of the digits: its pattern, its decimal mark, and what it proves.
_FORMS = (
    (re.compile(r"\d+|\d{1,3}(?:[ ']\d{3})+"), "", PLAIN),
    (re.compile(r"[1-9]\d{0,2}\.\d{3}"), ".", MAYBE_POINT),
    (re.compile(r"[1-9]\d{0,2},\d{3}"), ",", MAYBE_COMMA),
    (
        re.compile(r"(?:\d*|\d{1,3}(?:[ ']\d{3})+)\.\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d*)?"),
        ".",
        POINT,
    ),
    (re.compile(r"(?:\d*|\d{1,3}(?:[ ']\d{3})+),\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"), ",", COMMA),
)
_SIMPLE = re.compile(r"[-+]?(?:9+\.?9*|\.9+|9*,9+)(?:[eE][-+]?9+)?")
_FORTRAN_POWER = re.compile(r"([-+]?\d*\.\d{4,})([-+]\d{3})")
_LONGEST_VALUE = 400


def read_number(cell: str) -> tuple[int, float, str] | None:
    """The code, value and unit of a number in any spelling, or None."""
    text = unicodedata.normalize("NFKC", re.sub(r"(×\d\d)(?=[⁻⁰¹²³⁴-⁹])", r"\1^", cell)).translate(
        _TYPOGRAPHY
    )
    text = _FORTRAN_POWER.sub(r"\1e\2", text.partition(" #")[0].strip().removeprefix("'"))
    value_text, *error = PLUS_MINUS.split(text)
    if len(error) == 1 and read_number(error[0]) and (number := read_number(value_text)):
        return number[0], number[1], "±"
    if text.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return PLAIN, -np.inf if text[0] == "-" else np.inf, ""
    bracketed = text[:1] == "(" and text[-1:] == ")"
    match = _NUMBER.fullmatch(text[1:-1] if bracketed else text)
    if not match or match["base"] not in (None, "10", "99"):  # 99 is the shape of 10
        return None
    for form, mark, code in _FORMS:
        if form.fullmatch(match["digits"]):
            digits = "".join("." if c == mark else c for c in match["digits"] if c.isdigit() or c == mark)
            value = float(f"{digits}e{match['power'] or 0}")
            negative = bracketed or "-" in (match["sign"], match["late_sign"], match["minus"])
            if match["power"] and code >= MAYBE_POINT:
                code -= MAYBE_POINT - POINT
            return code, -value if negative else value, match["before"] or match["after"] or ""
    return None


@lru_cache(maxsize=20_000)
def _classify(shape: str) -> tuple[int, bool]:
    """The code of all cells of this shape, and whether `float` can read them."""
    if len(shape) > _LONGEST_VALUE:
        return TEXT, False
    if _RULE.fullmatch(shape):
        return EMPTY, False
    if _MISSING.fullmatch(shape):
        return MISSING, False
    if match_date(shape):
        return DATE, False
    if match_clock(shape):
        return CLOCK, False
    number = read_number(shape)
    if number is None:
        return TEXT, False
    return QUANTITY if number[2] else number[0], bool(_SIMPLE.fullmatch(shape))


def code_of(cell: str) -> int:
    return _classify(shapes_of([cell])[0])[0]


def read_cells(cells: Sequence[str], strings: dict[str, int]) -> tuple[Codes, Array]:
    """The code and value of each cell. The value of what is no bare number is its index in `strings`."""
    shapes = shapes_of(cells)
    kinds = {shape: _classify(shape)[0] for shape in set(shapes)}
    if all(TEXT <= code < PLAIN for code in kinds.values()):
        places = [strings.setdefault(cell, len(strings)) for cell in cells]
        return np.fromiter(map(kinds.__getitem__, shapes), np.uint8), np.array(places, dtype=np.float64)
    codes, values = [], []
    for cell, (code, simple) in zip(cells, map(_classify, shapes), strict=True):
        value: float = np.nan
        if simple:
            value = float(cell.replace(",", "."))
            if code >= MAYBE_POINT and cell.lstrip("+-")[0] == "0":
                code -= MAYBE_POINT - POINT
        elif code >= PLAIN and (number := read_number(cell)):
            code, value, _ = number
        elif code >= TEXT:
            code = TEXT if code >= PLAIN else code
            value = strings.setdefault(cell, len(strings))
        codes.append(code)
        values.append(value)
    return np.array(codes, dtype=np.uint8), np.array(values, dtype=np.float64)
