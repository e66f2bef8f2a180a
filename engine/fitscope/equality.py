"""Equality by value for records that hold results, arrays or NaN."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def same(first: Any, second: Any) -> bool:
    """Whether two things hold the same values. NaN equals NaN, and shared parts cost nothing."""
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and _same_array(first, second)
    if is_dataclass(first) or hasattr(first, "essence"):
        return type(first) is type(second) and same(_parts(first), _parts(second))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(same, first, second))
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    return bool(first == second or (first != first and second != second))


def _same_array(a: Any, b: Any) -> bool:
    return a.shape == b.shape and bool(((a == b) | ((a != a) & (b != b))).all())


def _parts(value: Any) -> Any:
    """What tells one record from another. A record that is no dataclass names that as its `essence`."""
    if is_dataclass(value):
        return tuple(getattr(value, field.name) for field in fields(value) if field.compare)
    return value.essence
