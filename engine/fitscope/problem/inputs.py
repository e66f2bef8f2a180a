"""Checks the numbers that a caller passes, and says what is wrong with them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array, Mask
from fitscope.errors import InputError

Predictors = ArrayLike | Mapping[str, ArrayLike]


def as_array(name: str, data: ArrayLike) -> Array:
    """`data` as floats, with NaN for a masked entry."""
    try:
        array = np.asanyarray(data)
        if array.dtype.kind in "cmM":
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"{name} must hold real numbers.") from None
    return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)


def by_name(x: Any) -> dict[str, Any]:
    """The columns of a mapping or a data frame, not yet checked. Anything else is the one column x."""
    if isinstance(x, Mapping) or (hasattr(x, "columns") and hasattr(x, "__getitem__")):
        return {str(name): x[name] for name in getattr(x, "columns", x)}
    return {"x": x}


def as_variables(x: Predictors, needed: Collection[str]) -> dict[str, Array]:
    """The predictors at which a curve is wanted. A plain array serves for a lone one of any name."""
    given = by_name(x)
    if list(given) == ["x"] and len(needed) == 1:
        given = dict.fromkeys(needed, given["x"])
    if missing := [name for name in needed if name not in given]:
        raise InputError(f"The curve needs a value of {min(missing)}: pass the predictors by name.")
    # A constant curve still needs one variable, to give it a length.
    return {name: as_array(name, given[name]) for name in needed or list(given)[:1]}


def as_mask(name: str, data: ArrayLike) -> Mask:
    flags = data if isinstance(data, np.ndarray) and data.dtype == bool else as_array(name, data)
    if flags.dtype != bool and not np.isin(flags, (0, 1)).all():
        raise InputError(f"{name} must hold True or False for each row.")
    return flags.astype(bool, copy=False)


def as_number(what: str, value: object, *, finite: bool = True) -> float:
    try:
        result = float(value)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        result = math.nan
    if math.isnan(result) or (finite and math.isinf(result)):
        raise InputError(f"{what} must be a finite number, not {value!r}.")
    return result


def as_count(what: str, value: object) -> int:
    number = as_number(what, value)
    if number < 0 or number % 1:
        raise InputError(f"{what} must be a whole number, zero or more, not {number:g}.")
    return int(number)


def numbers_in(text: str) -> tuple[float, ...]:
    """Numbers that were typed or pasted, set apart by spaces, lines, semicolons, or a comma and a space."""
    words = re.sub(r",(\s|$)|;", " ", text).replace("−", "-").split()
    for word in words:
        if "," in word:
            raise InputError(
                f"{word[:30]!r} could be one number or several. Write 1.5 for a decimal, and 1, 5 for two."
            )
    return tuple(as_number("Each value", word[:100]) for word in words)


def check_names(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            close = get_close_matches(str(name), known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
            raise InputError(f"{what} names {name}, which the formula does not have. {advice}")
