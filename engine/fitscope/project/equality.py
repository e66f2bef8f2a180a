"""Equality by value for the parts of a document that hold results, arrays or NaN."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from fitscope.step import Step


def same(first: Any, second: Any) -> bool:
    """Whether two things hold the same values. NaN equals NaN, and shared parts cost nothing."""
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second, equal_nan=True)
    if isinstance(first, Step) or is_dataclass(first):
        return type(first) is type(second) and same(_parts(first), _parts(second))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(same, first, second))
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    return bool(first == second or (first != first and second != second))


def _parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, Step):
        return value.iteration, value.values, value.problem.curve.expression, value.rss, value.candidates
    return tuple(getattr(value, field.name) for field in fields(value) if field.compare)
