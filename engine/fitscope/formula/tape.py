"""Evaluates expression graphs: a flat list of numpy calls over reusable registers."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fitscope.formula.expression import Node, apply, ordered
from fitscope.formula.operations import OPERATIONS

Value = Any
"""A numpy scalar or an array. Inputs broadcast, which is how a batch is evaluated at once."""

_Instruction = tuple[Callable[..., Value], int, int, int, int]
_LARGEST_PRODUCT_POWER = 32


class Tape:
    """Computes `outputs` from the values of `inputs`, each shared subexpression once."""

    def __init__(self, outputs: Sequence[Node], inputs: Sequence[str]) -> None:
        outputs = _with_cheap_powers(outputs)
        nodes = ordered(outputs)
        last_use = {arg: node for node in nodes for arg in node.args}
        kept = set(outputs)
        place = {name: i for i, name in enumerate(inputs)}
        self._blank: list[Value] = []
        self._program: list[_Instruction] = []
        register: dict[Node, int] = {}
        spare: list[int] = []
        for node in nodes:
            if node.op == "symbol":
                register[node] = place[node.name]
                continue
            # Reusing a register frees its array, so the next one is allocated where the cache is warm.
            spare += [register[a] for a in set(node.args) if a.args and last_use[a] is node and a not in kept]
            if node.args and spare:
                register[node] = spare.pop()
            else:
                register[node] = len(inputs) + len(self._blank)
                self._blank.append(np.float64(node.value))
            if node.args:
                a, b, c = [*(register[arg] for arg in node.args), -1, -1][:3]
                self._program.append((OPERATIONS[node.op].evaluate, a, b, c, register[node]))
        self._outputs = [register[node] for node in outputs]

    def run(self, inputs: Sequence[Value], *, limits: bool = False) -> list[Value]:
        """The outputs. Call it with numpy's floating-point warnings off.

        With `limits`, an indeterminate form such as 0*inf counts as 0. That is the limit of a derivative
        where a term has saturated or vanished, as x^b has at x = 0.
        """
        registers = [*inputs, *self._blank]
        for call, a, b, c, out in self._program:
            if b < 0:
                value = call(registers[a])
            elif c < 0:
                value = call(registers[a], registers[b])
            else:
                value = call(registers[a], registers[b], registers[c])
            registers[out] = np.where(np.isnan(value), 0.0, value) if limits else value
        return list(map(registers.__getitem__, self._outputs))


@lru_cache(maxsize=512)
def tape_for(outputs: tuple[Node, ...], inputs: tuple[str, ...]) -> Tape:
    return Tape(outputs, inputs)


def evaluate(expressions: Sequence[Node], values: Mapping[str, Value]) -> list[Value]:
    """The expressions at these values of their names. Outside its domain an expression is NaN."""
    inputs = [np.asarray(value, dtype=np.float64)[()] for value in values.values()]
    with np.errstate(all="ignore"):
        return tape_for(tuple(expressions), tuple(values)).run(inputs)


def _with_cheap_powers(outputs: Sequence[Node]) -> list[Node]:
    """Whole and half powers as products and roots, which numpy computes many times faster."""
    new: dict[Node, Node] = {}
    for node in ordered(outputs):
        args = [new[arg] for arg in node.args]
        if node.op == "pow" and args[1].op == "number":
            new[node] = _power(args[0], args[1].value)
        else:
            new[node] = node if tuple(args) == node.args else apply(node.op, *args)
    return [new[node] for node in outputs]


def _power(base: Node, exponent: float) -> Node:
    if abs(exponent) > _LARGEST_PRODUCT_POWER or exponent % 0.5 or exponent in (0, 1):
        return base**exponent
    if exponent < 0:
        return 1 / _power(base, -exponent)
    if exponent % 1:
        return _power(base, exponent - 0.5) * apply("sqrt", base)
    return _power(base, exponent // 2) * _power(base, exponent - exponent // 2)
