"""Compiles an expression with its derivatives, arranged to need few passes over the data."""

from functools import lru_cache

from fitscope.formula import Node, derivative, ordered
from fitscope.formula.expression import ONE
from fitscope.formula.tape import Tape


@lru_cache(maxsize=256)
def jacobian_tape(
    expression: Node, wanted: tuple[str, ...], parameters: tuple[str, ...], variables: tuple[str, ...]
) -> Tape:
    """A tape that gives a factor and an array for each derivative in `wanted`, then the value.

    The chain rule scatters factors that do not depend on the data through a derivative. Gathering them
    makes them scalar work. The value itself is left as written, so that it rounds as the user expects.
    """
    slopes = [derivative(expression, name) for name in wanted]
    as_written = set(ordered([expression]))
    split: dict[Node, tuple[Node, Node]] = {}
    for node in ordered(slopes):
        if node.names.isdisjoint(variables):
            split[node] = node, ONE
        elif node in as_written:
            split[node] = ONE, node
        elif node.op == "neg":
            factor, rest = split[node.args[0]]
            split[node] = -factor, rest
        elif node.op in ("mul", "div"):
            (a, u), (b, v) = split[node.args[0]], split[node.args[1]]
            split[node] = (a * b, u * v) if node.op == "mul" else (a / b, u / v)
        else:
            split[node] = ONE, node
    return Tape([*(part for slope in slopes for part in split[slope]), expression], parameters + variables)
