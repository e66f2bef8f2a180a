"""Reads an expression as sums of products, whichever way its author bracketed it."""

from collections.abc import Collection
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from fitscope.formula import Node, ordered


@lru_cache(maxsize=4096)
def addends(node: Node) -> tuple[tuple[Node, int], ...]:
    """The parts of a sum, each with its sign."""
    return _flattened(node, "add", "sub")


@lru_cache(maxsize=4096)
def factors(node: Node) -> tuple[tuple[Node, int], ...]:
    """The parts of a product, each with its power: 1, or -1 below the line. The sign is dropped."""
    return _flattened(node, "mul", "div")


def _flattened(node: Node, joining: str, inverting: str) -> tuple[tuple[Node, int], ...]:
    parts, stack = [], [(node, 1)]
    while stack:
        part, sense = stack.pop()
        if part.op in (joining, inverting):
            stack += [(part.args[1], -sense if part.op == inverting else sense), (part.args[0], sense)]
        elif part.op == "neg":
            stack.append((part.args[0], -sense if joining == "add" else sense))
        else:
            parts.append((part, sense))
    return tuple(parts)


def varies(node: Node, variables: Collection[str]) -> bool:
    return not node.names.isdisjoint(variables)


@lru_cache(maxsize=4096)
def occurrences(expression: Node, name: str) -> int:
    """How many times the name is written."""
    count: dict[Node, int] = {}
    for node in ordered([expression]):
        count[node] = sum(count[arg] for arg in node.args) + (node.name == name)
    return count[expression]


def terms(expression: Node, variables: Collection[str]) -> list[Node]:
    """The parts that add up to the curve, looking inside a common factor as in A*(peak1 + peak2)."""
    found = []
    for part, _ in addends(expression):
        moving = [(factor, power) for factor, power in factors(part) if varies(factor, variables)]
        inner = addends(moving[0][0]) if len(moving) == 1 and moving[0][1] > 0 else ()
        if sum(varies(addend, variables) for addend, _ in inner) > 1:
            found += terms(moving[0][0], variables)
        else:
            found.append(part)
    return found


class Component(NamedTuple):
    """Terms that rise and fall together: one peak, one decay, or the sine and cosine of one frequency."""

    terms: tuple[Node, ...]
    shaping: frozenset[str]
    """The nonlinear parameters."""
    own: tuple[str, ...]
    """The parameters that no other term uses, in an order that does not depend on their names."""
    form: str
    """Equal for components that differ only in the names of their own parameters."""


@lru_cache(maxsize=64)
def components(
    expression: Node, variables: tuple[str, ...], free: tuple[str, ...], nonlinear: frozenset[str]
) -> tuple[Component, ...]:
    parts = terms(expression, variables)
    shapes = [part.names & nonlinear if varies(part, variables) else frozenset() for part in parts]
    widest = [shape for shape in dict.fromkeys(shapes) if shape and not any(shape < o for o in shapes)]
    found = []
    for shaping in widest:
        inside = [
            part
            for part, shape in zip(parts, shapes, strict=True)
            if shape and sum(shape <= other for other in widest) == 1 and shape <= shaping
        ]
        elsewhere = frozenset[str]().union(*(part.names for part in parts if part not in inside))
        private = frozenset(free) - elsewhere
        written = sorted(_form(part, private) for part in inside)
        own = dict.fromkeys(name for _, names in written for name in names)
        found.append(Component(tuple(inside), shaping, tuple(own), "+".join(form for form, _ in written)))
    return tuple(found)


def _form(node: Node, anonymous: frozenset[str]) -> tuple[str, tuple[str, ...]]:
    """The node as text, without signs, the order of operands or the `anonymous` names; and those names."""
    if not node.args:
        return ("_", (node.name,)) if node.name in anonymous else (node.name or repr(abs(node.value)), ())
    if node.op in ("add", "sub"):
        op, parts = "sum", sorted((_form(part, anonymous) for part, _ in addends(node)), key=itemgetter(0))
    elif node.op in ("mul", "div", "neg"):
        powers = [(power, *_form(part, anonymous)) for part, power in factors(node)]
        op, parts = "product", sorted(((f"{p}{form}", names) for p, form, names in powers), key=itemgetter(0))
    else:
        op, parts = node.op, [_form(arg, anonymous) for arg in node.args]
    return f"{op}({','.join(form for form, _ in parts)})", sum((names for _, names in parts), ())
