"""Expression graphs. Equal subexpressions are one object, so each is evaluated once."""

import math
from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakValueDictionary


class Node:
    """A number, a name, or an operation on other nodes. Immutable, and compared by identity.

    Build nodes with `number`, `symbol`, `apply` and the arithmetic operators.
    """

    __slots__ = ("__weakref__", "args", "name", "names", "op", "value")

    def __init__(self, op: str, args: tuple[Node, ...], name: str, value: float) -> None:
        self.op = op
        self.args = args
        self.name = name
        self.value = value
        self.names: frozenset[str] = frozenset([name] if name else []).union(*(a.names for a in args))

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, because a long sum is deeper than pickle can recurse.
        place = {node: i for i, node in enumerate(ordered([self]))}
        return _rebuild, ([(n.op, [place[a] for a in n.args], n.name, n.value) for n in place],)

    def __add__(self, other: Node | float) -> Node:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Node:
        return apply("add", other, self)

    def __sub__(self, other: Node | float) -> Node:
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> Node:
        return apply("sub", other, self)

    def __mul__(self, other: Node | float) -> Node:
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> Node:
        return apply("mul", other, self)

    def __truediv__(self, other: Node | float) -> Node:
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> Node:
        return apply("div", other, self)

    def __pow__(self, other: Node | float) -> Node:
        return apply("pow", self, other)

    def __neg__(self) -> Node:
        return apply("neg", self)


_NODES: WeakValueDictionary[tuple[str, tuple[Node, ...], str, float], Node] = WeakValueDictionary()


def _node(op: str, args: tuple[Node, ...] = (), name: str = "", value: float = 0.0) -> Node:
    key = (op, args, name, value)
    return _NODES.get(key) or _NODES.setdefault(key, Node(*key))


def _rebuild(rows: list[tuple[str, list[int], str, float]]) -> Node:
    nodes: list[Node] = []
    for op, args, name, value in rows:
        nodes.append(_node(op, tuple(nodes[i] for i in args), name, value))
    return nodes[-1]


def number(value: float) -> Node:
    return _node("number", value=float(value) + 0.0)


def symbol(name: str) -> Node:
    return _node("symbol", name=name)


ZERO, ONE, MINUS_ONE, PI = number(0), number(1), number(-1), number(math.pi)


def apply(op: str, *operands: Node | float) -> Node:
    """The node for `op`, a key of `OPERATIONS`, with zeros, ones and double negatives tidied away."""
    args = tuple(a if isinstance(a, Node) else number(a) for a in operands)
    return _tidied(op, args[0], args[-1]) or _node(op, args)


def _tidied(op: str, a: Node, b: Node) -> Node | None:
    match op:
        case "neg" if a.op == "number":
            return number(-a.value)
        case "neg" if a.op == "neg":
            return a.args[0]
        case "add" | "sub" if b is ZERO:
            return a
        case "add" if a is ZERO:
            return b
        case "sub" if a is ZERO:
            return -b
        case "mul" if a is ZERO or b is ZERO:
            return ZERO
        case "div" if a is ZERO:
            return ZERO
        case "mul" | "div" | "pow" if b is ONE:
            return a
        case "mul" if a is ONE:
            return b
        case "mul" if a is MINUS_ONE or b is MINUS_ONE:
            return -(b if a is MINUS_ONE else a)
        case "pow" if b is ZERO:
            return ONE
    return None


def ordered(roots: Iterable[Node]) -> list[Node]:
    """Every node under `roots` once, operands first and left to right. It never recurses."""
    done: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            done[node] = None
        elif node not in done:
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return list(done)


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """`root` with some of its nodes replaced, all at once."""
    new = dict(replacements)
    for node in ordered([root]):
        if node not in new:
            new[node] = apply(node.op, *(new[a] for a in node.args)) if node.args else node
    return new[root]
