"""Writes an expression in a notation. The plain one is read back by the parser as the same expression."""

import re
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from fitscope.formula.expression import PI, Node, ordered

COMPARISON, SUM, PRODUCT, SIGNED, POWER, ATOM = range(6)


class Written(NamedTuple):
    text: str
    binding: int = ATOM
    """How tightly the text holds together."""


class Notation:
    """Fitscope's own notation. Each other one overrides what it writes differently."""

    pi = "pi"
    raised = "^"
    brackets = "({})"
    calls: ClassVar[Mapping[str, str]] = {}
    """Templates of the functions and comparisons that are not written the plain way."""

    def write(self, expression: Node) -> str:
        written: dict[Node, Written] = {}
        for node in ordered([expression]):
            written[node] = self._node(node, [written[arg] for arg in node.args])
        return written[expression].text

    def bracketed(self, part: Written, binding: int) -> str:
        return part.text if part.binding >= binding else self.brackets.format(part.text)

    def number(self, value: float) -> Written:
        return Written(repr(value).removesuffix(".0"), SIGNED if value < 0 else ATOM)

    def symbol(self, name: str) -> str:
        return name if re.fullmatch(r"[^\W\d]\w*", name) else f'"{name}"'

    def negative(self, operand: Written) -> Written:
        return Written("-" + self.bracketed(operand, POWER), SIGNED)

    def power(self, base: Written, exponent: Written) -> Written:
        below = "(e)" if base.text == "e" else self.bracketed(base, ATOM)  # e^ alone is the exponential
        return Written(below + self.raised + self.bracketed(exponent, ATOM), POWER)

    def product(self, left: Written, right: Written) -> Written:
        return self.infix(left, "*", right, PRODUCT)

    def quotient(self, left: Written, right: Written) -> Written:
        return self.infix(left, "/", right, PRODUCT)

    def infix(self, left: Written, sign: str, right: Written, binding: int) -> Written:
        after = self.bracketed(right, POWER if right.text.startswith("-") else binding + 1)
        return Written(self.bracketed(left, binding) + sign + after, binding)

    def comparison(self, left: Written, sign: str, right: Written) -> Written:
        return Written(f"{self.bracketed(left, SUM)} {sign} {self.bracketed(right, SUM)}", COMPARISON)

    def call(self, name: str, args: list[Written]) -> Written:
        return Written(f"{name}({', '.join(arg.text for arg in args)})")

    def _node(self, node: Node, args: list[Written]) -> Written:
        if node.op in self.calls:
            return Written(self.calls[node.op].format(*(arg.text for arg in args)))
        match node.op:
            case "number":
                return Written(self.pi) if node is PI else self.number(node.value)
            case "symbol":
                return Written(self.symbol(node.name))
            case "neg":
                return self.negative(*args)
            case "pow":
                return self.power(*args)
            case "mul":
                return self.product(*args)
            case "div":
                return self.quotient(*args)
            case "add" | "sub":
                return self.infix(args[0], " + " if node.op == "add" else " - ", args[1], SUM)
        if node.op.isidentifier():
            return self.call(node.op, args)
        return self.comparison(args[0], node.op, args[1])


def to_text(expression: Node) -> str:
    return Notation().write(expression)
