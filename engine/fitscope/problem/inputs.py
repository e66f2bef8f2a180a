"""Checks the numbers that a caller passes, and says what is wrong with them."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array, Indices
from fitscope.errors import InputError

Predictors = ArrayLike | Mapping[str, ArrayLike]


def as_array(name: str, data: ArrayLike) -> Array:
    """`data` as floats, with NaN for a masked entry."""
    try:
        array = np.asanyarray(data)
        if array.dtype.kind in "cmM":
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers.") from None
    return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)


def as_variables(x: Predictors) -> dict[str, Array]:
    if isinstance(x, Mapping):
        return {str(name): as_array(str(name), column) for name, column in x.items()}
    return {"x": as_array("x", x)}


def as_number(what: str, value: object, *, finite: bool = True) -> float:
    try:
        result = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if math.isnan(result) or (finite and math.isinf(result)):
        raise InputError(f"{what} must be a finite number, not {value!r}.")
    return result


def check_names(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            close = get_close_matches(str(name), known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
            raise InputError(f"{what} names {name}, which the formula does not have. {advice}")


def name_rows(rows: Indices) -> str:
    """Indices as a person counts rows: "rows 1, 4 and 9"."""
    shown = [f"{row + 1}" for row in rows[:5]]
    if len(rows) == 1:
        return f"row {shown[0]}"
    last = f"{len(rows) - 5:,} more" if len(rows) > 5 else shown.pop()
    return f"rows {', '.join(shown)} and {last}"
