"""Reads type hints as the kinds of value that a project file can hold."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum, auto
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.project.steps import SavedStep
from fitscope.step import Step

DTYPES: dict[Any, str] = {np.float64: "<f8", np.intp: "<i8", np.bool_: "|b1"}
# Compared whole, since what NDArray is made of differs between versions of numpy.
_ELEMENTS: dict[Any, type] = {Array: np.float64, Indices: np.intp, Mask: np.bool_}


class Form(Enum):
    """The comments say what `form_of` gives with each."""

    SCALAR = auto()  # its type
    CHOICE = auto()  # the members of an enum, or the values of a Literal
    ARRAY = auto()  # the type of its elements
    SEQUENCE = auto()  # tuple or frozenset, then the hint of its items
    ROW = auto()  # the hint of each item of a tuple of fixed length
    MAPPING = auto()  # the hint of its values
    UNION = auto()  # the alternatives
    RECORD = auto()  # nothing: see `fields_of`
    STEP = auto()


@cache
def form_of(hint: Any) -> tuple[Form, tuple[Any, ...]]:
    origin, args = get_origin(hint), get_args(hint)
    if hint in (NoneType, bool, int, float, str):
        return Form.SCALAR, (hint,)
    if hint is Step:
        return Form.STEP, ()
    if origin is Literal:
        return Form.CHOICE, args
    if origin in (Union, UnionType):
        return Form.UNION, args
    if hint in _ELEMENTS:
        return Form.ARRAY, (_ELEMENTS[hint],)
    if origin is frozenset or (origin is tuple and args[-1] is ...):
        return Form.SEQUENCE, (origin, args[0])
    if origin is tuple:
        return Form.ROW, args
    if origin in (Mapping, dict) and args[0] is str:
        return Form.MAPPING, (args[1],)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return Form.CHOICE, tuple(hint)
    if is_dataclass(hint):
        return Form.RECORD, ()
    raise TypeError(f"A project file cannot hold a {hint}.")


@cache
def fields_of(record: Any) -> dict[str, Any]:
    """The hints of a dataclass's fields. `setup` comes first, since steps are rebuilt on it."""
    hints = get_type_hints(record)
    names = sorted((field.name for field in fields(record) if field.init), key=lambda name: name != "setup")
    return {name: hints[name] for name in names}


def plain(choice: Any) -> Any:
    return choice.value if isinstance(choice, Enum) else choice


def describe(root: type) -> dict[str, dict[str, str]]:
    """Every kind of record under `root`, with the type of each field: the format, in brief."""
    records: dict[str, dict[str, str]] = {}

    def name_of(hint: Any) -> str:
        form, parts = form_of(hint)
        match form:
            case Form.SCALAR:
                return "null" if hint is NoneType else str(hint.__name__)
            case Form.CHOICE:
                return " or ".join(f'"{plain(choice)}"' for choice in parts)
            case Form.ARRAY:
                return f"array of {np.dtype(DTYPES[parts[0]]).name}"
            case Form.SEQUENCE:
                return f"[{name_of(parts[1])}, ...]"
            case Form.ROW:
                return f"[{', '.join(map(name_of, parts))}]"
            case Form.MAPPING:
                return f"{{name: {name_of(parts[0])}}}"
            case Form.UNION:
                return " or ".join(map(name_of, parts))
            case Form.STEP:
                return name_of(SavedStep)
        if hint.__name__ not in records:
            records[hint.__name__] = described = {}
            described.update({name: name_of(part) for name, part in fields_of(hint).items()})
        return str(hint.__name__)

    name_of(root)
    return records
