"""Rebuilds a document from JSON values and blocks of numbers, checking each against its type hint."""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope.project.checks import check_record
from fitscope.project.hints import DTYPES, Form, fields_of, form_of, plain
from fitscope.project.steps import SavedStep, Steps
from fitscope.result import Result

_NOT_FINITE = ("nan", "inf", "-inf")
_ITEM_HINTS: dict[Any, type] = {np.float64: float, np.intp: int, np.bool_: bool}


class Decoder:
    def __init__(self, shared: list[Any], block: Callable[[str], bytes], progress: Progress) -> None:
        self._shared, self._block, self._progress = shared, block, progress
        self._built: dict[tuple[int, type], Any] = {}
        self._place = "the document"

    def decode(self, data: Any, hint: Any, steps: Steps | None = None) -> Any:
        form, parts = form_of(hint)
        match form, data:
            case Form.SCALAR, _:
                return self._scalar(data, hint)
            case Form.CHOICE, _ if chosen := [choice for choice in parts if plain(choice) == data]:
                return chosen[0]
            case Form.ARRAY, list() | dict():
                return self._array(data, parts[0])
            case Form.SEQUENCE, list():
                return parts[0](self.decode(item, parts[1], steps) for item in data)
            case Form.ROW, list() if len(data) == len(parts):
                return tuple(self.decode(item, part, steps) for item, part in zip(data, parts, strict=True))
            case Form.MAPPING, dict():
                return {key: self.decode(item, parts[0], steps) for key, item in data.items()}
            case Form.UNION, _:
                return self._alternative(data, parts, steps)
            case Form.STEP, dict() if steps is not None:
                return steps.restored(self._record(data, SavedStep, None))
            case Form.RECORD, {"$shared": int(place)} if hint is not Result:
                return self._shared_record(place, hint, steps)
            case Form.RECORD, dict():
                return self._record(data, hint, steps)
        raise self._invalid()

    def _invalid(self) -> InputError:
        return InputError(f"The value of {self._place} is not valid.")

    def _scalar(self, data: Any, kind: type) -> Any:
        is_integer = type(data) is int and abs(data) < 2**63
        if kind is float and (is_integer or data in _NOT_FINITE):
            return float(data)
        if type(data) is not kind:
            raise self._invalid()
        return data

    def _alternative(self, data: Any, hints: tuple[Any, ...], steps: Steps | None) -> Any:
        if data is None and NoneType in hints:
            return None
        hints = tuple(hint for hint in hints if hint is not NoneType)
        match data:
            case _ if len(hints) == 1:
                return self.decode(data, hints[0], steps)
            case [int(place), value] if 0 <= place < len(hints):
                return self.decode(value, hints[place], steps)
        raise self._invalid()

    def _shared_record(self, place: int, hint: type, steps: Steps | None) -> Any:
        if not 0 <= place < len(self._shared):
            raise self._invalid()
        if (place, hint) not in self._built:
            self._built[place, hint] = self.decode(self._shared[place], hint, steps)
        return self._built[place, hint]

    def _record(self, data: dict[str, Any], hint: Any, steps: Steps | None) -> Any:
        self._progress(0.0)
        hints, values = fields_of(hint), {}
        if unknown := data.keys() - hints.keys():
            raise InputError(f"A {hint.__name__} has no field {min(unknown)[:40]!r}.")
        for field in fields(hint):
            if field.init and field.name not in data and field.default is field.default_factory is MISSING:
                raise InputError(f"A {hint.__name__} lacks its {field.name}.")
        for name in filter(data.__contains__, hints):
            self._place = f"{hint.__name__}.{name}"
            values[name] = self.decode(data[name], hints[name], steps)
            if name == "setup" and values[name] is not None:
                steps = Steps(values[name])
        record = hint(**values)
        check_record(record)
        return record

    def _array(self, data: Any, element: type) -> NDArray[Any]:
        dtype = np.dtype(DTYPES[element])
        match data:
            case list():
                array = np.array([self._scalar(item, _ITEM_HINTS[element]) for item in data], dtype)
            case {"block": str(name), "shape": list(shape)} if 0 < len(shape) <= 3:
                raw = self._block(name)
                whole = all(type(length) is int and length >= 0 for length in shape)
                if not whole or math.prod(shape) * dtype.itemsize != len(raw):
                    raise self._invalid()
                array = np.frombuffer(raw, dtype).reshape(shape)
            case _:
                raise self._invalid()
        array = array.view(np.uint8) != 0 if element is np.bool_ else array.astype(element, copy=False)
        array.flags.writeable = False
        return array
