"""Reads an expression as sums of products, whichever way its author bracketed it."""

from collections.abc import Collection
from functools import lru_cache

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
