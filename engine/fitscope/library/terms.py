"""Splits a formula into the terms that it adds up."""

from fitscope.formula import Node, ordered
from fitscope.search.structure import addends


def additive_terms(expression: Node) -> list[Node]:
    """The terms in their written order, each with its sign. A product is one term, whatever it brackets."""
    return [term if sign > 0 else -term for term, sign in addends(expression)]


def is_polynomial(term: Node, variables: frozenset[str]) -> bool:
    """Whether the variables are only added, multiplied and raised to whole powers."""

    def keeps_it_so(node: Node) -> bool:
        last = node.args[-1] if node.args else node
        if node.op == "pow":
            return last.op == "number" and last.value >= 0 and last.value.is_integer()
        is_scaling = node.op == "div" and variables.isdisjoint(last.names)
        return is_scaling or node.op in ("symbol", "add", "sub", "neg", "mul")

    return all(keeps_it_so(node) for node in ordered([term]) if not variables.isdisjoint(node.names))
