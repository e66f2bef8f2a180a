"""A model as a function of its free parameters, once locks and ties are applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Model, Node, evaluate
from fitscope.formula.tape import Tape, Value, tape_for
from fitscope.problem.jacobian import Jacobian, jacobian_of


@dataclass(frozen=True, eq=False)
class Curve:
    """`values` is always an array whose last axis follows `names`; any axes before it are a batch."""

    model: Model
    expression: Node
    """The model in terms of `names`, `held` and the variables alone."""
    names: tuple[str, ...]
    held: Mapping[str, Value]
    """Locked parameters. In a batch one may be a column of values, shaped (batch, 1)."""
    reported: Mapping[str, Node]
    """Each of the model's own parameters in terms of `names` and `held`."""

    def holding(self, held: Mapping[str, Value]) -> Curve:
        names = tuple(name for name in self.names if name not in held)
        return replace(self, names=names, held={**self.held, **{k: np.float64(v) for k, v in held.items()}})

    def known(self, values: Array) -> dict[str, Value]:
        """The free and locked parameters by name, for `evaluate`. A batch gives each a row of values."""
        return {**dict(zip(self.names, values.T, strict=True)), **self.held}

    def params(self, values: Array) -> dict[str, float]:
        """All of the model's parameters by name, the locked and tied ones too."""
        known = self.known(values)
        if any(node.op != "symbol" or node.name != name for name, node in self.reported.items()):
            known = dict(zip(self.reported, evaluate(list(self.reported.values()), known), strict=True))
        return {name: float(known[name]) for name in self.reported}

    def at(self, values: Array, variables: Mapping[str, Array]) -> Array:
        """The curve at these points: one row for each member of a batch."""
        with np.errstate(all="ignore"):
            (curve,) = self._value_tape.run(self._inputs(values, variables))
        points = np.broadcast_shapes(*(np.shape(column) for column in variables.values()))
        shape = values.shape[:-1] + (points[-1:] if values.ndim > 1 else points)
        is_own_array = np.shape(curve) == shape and bool(self.expression.args)
        return np.asarray(curve) if is_own_array else np.array(np.broadcast_to(curve, shape))

    def fill(
        self,
        out: Array,
        values: Array,
        variables: Mapping[str, Array],
        wanted: Sequence[str] | None = None,
        *,
        limits: bool = False,
    ) -> Value:
        """Writes the derivative by each of `wanted` into a row of `out`, and returns the curve.

        Call it with numpy's floating-point warnings off. For `limits` see `Tape.run`.
        """
        jacobian = self._jacobian if wanted is None and not limits else self._compile(wanted, limits)
        inputs = self._inputs(values, variables)
        rows = out if out.ndim == 2 else out.transpose(-2, *range(out.ndim - 2), -1)
        curve = jacobian.fill(rows, inputs)
        if not limits:
            return curve
        np.nan_to_num(out, copy=False, nan=0.0, posinf=0.0, neginf=0.0)
        return self._value_tape.run(inputs)[0]

    def _inputs(self, values: Array, variables: Mapping[str, Array]) -> list[Value]:
        free = values.flat if values.ndim == 1 else values.transpose(-1, *range(values.ndim - 1))[..., None]
        return [*free, *self.held.values(), *map(variables.__getitem__, self.model.variables)]

    def _compile(self, wanted: Sequence[str] | None, limits: bool) -> Jacobian:
        names = self.names if wanted is None else tuple(wanted)
        return jacobian_of(self.expression, names, (*self.names, *self.held), self.model.variables, limits)

    @cached_property
    def _jacobian(self) -> Jacobian:
        return self._compile(None, False)

    @cached_property
    def _value_tape(self) -> Tape:
        return tape_for((self.expression,), (*self.names, *self.held, *self.model.variables))

    def __getstate__(self) -> dict[str, object]:
        # Tapes hold functions that do not pickle, and are rebuilt on demand.
        return {key: value for key, value in vars(self).items() if not isinstance(value, Tape | Jacobian)}
