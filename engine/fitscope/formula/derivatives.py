"""Exact derivatives of an expression, and what they reveal of its structure."""

from collections.abc import Iterable
from functools import lru_cache

from fitscope.formula.expression import ONE, ZERO, Node, apply, ordered
from fitscope.formula.operations import OPERATIONS


@lru_cache(maxsize=4096)
def derivative(expression: Node, name: str) -> Node:
    slopes: dict[Node, Node] = {}
    for node in ordered([expression]):
        if name in node.names:
            slopes[node] = _chain_rule(node, [slopes.get(a, ZERO) for a in node.args]) if node.args else ONE
    return slopes.get(expression, ZERO)


def _chain_rule(node: Node, slopes: list[Node]) -> Node:
    if node.op == "if":
        # Choose rather than multiply by zero: the branch not taken may be undefined.
        return ZERO if slopes[1] is slopes[2] is ZERO else apply("if", node.args[0], *slopes[1:])
    total = ZERO
    for partial, slope in zip(OPERATIONS[node.op].partials(node, *node.args), slopes, strict=True):
        if partial.op == "div" and partial.args[0] is ONE:
            total += slope / partial.args[1]
        else:
            total += partial * slope
    return total


def is_linear(expression: Node, names: Iterable[str]) -> bool:
    """Whether the expression is a sum of these names, each times something free of them all."""
    chosen = frozenset(names)
    for node in ordered([expression]):
        if chosen.isdisjoint(node.names):
            continue
        involved = [i for i, arg in enumerate(node.args) if not chosen.isdisjoint(arg.names)]
        allowed = (
            node.op in ("symbol", "add", "sub", "neg")
            or (node.op == "mul" and len(involved) == 1)
            or (node.op == "div" and involved == [0])
            or (node.op == "if" and 0 not in involved)
        )
        if not allowed:
            return False
    return True


@lru_cache(maxsize=256)
def linear_names(expression: Node, names: tuple[str, ...]) -> tuple[str, ...]:
    """A largest set of `names` that enter linearly together, and so can be solved for exactly."""
    alone = [name for name in names if is_linear(expression, [name])]
    best: list[str] = []
    # In a*(b + c*x), taking a first would shut out both b and c.
    for order in (alone, alone[::-1]):
        chosen: list[str] = []
        for name in order:
            if is_linear(expression, [*chosen, name]):
                chosen.append(name)
        best = max(best, chosen, key=len)
    return tuple(name for name in names if name in best)
