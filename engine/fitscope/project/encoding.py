"""Turns a document into JSON values and blocks of numbers, as its type hints direct."""

import hashlib
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.progress import Progress
from fitscope.project.hints import DTYPES, Form, fields_of, form_of, plain
from fitscope.project.steps import SavedStep, Steps
from fitscope.result import Result
from fitscope.step import Step

_LONGEST_INLINE = 32
_ACCEPTS: dict[Any, Any] = {float: Real, int: Integral, bool: bool | np.bool_}


class Encoder:
    """After `encode`, `shared` holds the records that occur twice, and `blocks` the long arrays by name."""

    def __init__(self, progress: Progress) -> None:
        self.shared: list[Any] = []
        self.blocks: dict[str, NDArray[Any]] = {}
        self._progress = progress
        self._seen: dict[int, tuple[Any, dict[str, Any]]] = {}

    def encode(self, value: Any, hint: Any, steps: Steps | None = None) -> Any:
        form, parts = form_of(hint)
        match form:
            case Form.SCALAR:
                return _scalar(value, hint)
            case Form.CHOICE:
                return plain(parts[parts.index(value)])
            case Form.ARRAY:
                return self._array(np.asarray(value, DTYPES[parts[0]], order="C"))
            case Form.SEQUENCE:
                items = sorted(value) if parts[0] is frozenset else value
                return [self.encode(item, parts[1], steps) for item in items]
            case Form.ROW:
                return [self.encode(item, part, steps) for item, part in zip(value, parts, strict=True)]
            case Form.MAPPING:
                return {str(key): self.encode(item, parts[0], steps) for key, item in value.items()}
            case Form.UNION:
                return self._alternative(value, parts, steps)
            case Form.STEP if steps is not None:
                return self._record(steps.saved(value), SavedStep, None)
            case Form.STEP:
                raise TypeError("A step can be saved only beside its setup.")
        return self._record(value, hint, steps)

    def _alternative(self, value: Any, hints: tuple[Any, ...], steps: Steps | None) -> Any:
        if value is None:
            return None
        hints = tuple(hint for hint in hints if hint is not type(None))
        if len(hints) == 1:
            return self.encode(value, hints[0], steps)
        place = next(place for place, hint in enumerate(hints) if _is_a(value, hint))
        return [place, self.encode(value, hints[place], steps)]

    def _record(self, value: Any, hint: Any, steps: Steps | None) -> dict[str, Any]:
        if id(value) in self._seen:
            first = self._seen[id(value)][1]
            if "$shared" not in first:
                self.shared.append(dict(first))
                first.clear()
                first["$shared"] = len(self.shared) - 1
            return first
        self._progress(0.0)
        hints = fields_of(hint)
        if "setup" in hints and value.setup is not None:
            steps = Steps(value.setup)
        written = {name: self.encode(getattr(value, name), part, steps) for name, part in hints.items()}
        if hint not in (Result, SavedStep):  # these mean something only beside their own setup
            self._seen[id(value)] = value, written
        return written

    def _array(self, array: NDArray[Any]) -> Any:
        if array.ndim == 1 and array.size <= _LONGEST_INLINE:
            return [_scalar(item, type(item)) for item in array.tolist()]
        flat = array.reshape(-1)
        name = hashlib.sha256(flat.data).hexdigest()[:32]
        self.blocks[name] = flat
        return {"block": name, "shape": list(array.shape)}


def _scalar(value: Any, kind: type) -> Any:
    if value is None:
        return None
    value = kind(value)
    return repr(value) if kind is float and not math.isfinite(value) else value


def _is_a(value: Any, hint: Any) -> bool:
    form, parts = form_of(hint)
    if form is Form.CHOICE:
        return value in parts
    kinds = {Form.ARRAY: np.ndarray, Form.SEQUENCE: tuple | frozenset, Form.ROW: tuple, Form.MAPPING: Mapping}
    return isinstance(value, Step if form is Form.STEP else kinds.get(form) or _ACCEPTS.get(hint, hint))
