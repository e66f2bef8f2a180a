"""Writes an expression back as a formula that the parser reads as the same expression."""

import re

from fitscope.formula.expression import PI, Node, ordered

_COMPARISON, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(6)
_INFIX = {"add": (" + ", _SUM), "sub": (" - ", _SUM), "mul": ("*", _PRODUCT), "div": ("/", _PRODUCT)}

_Written = tuple[str, int]
"""Text, and how tightly it binds."""


def to_text(expression: Node) -> str:
    written: dict[Node, _Written] = {}
    for node in ordered([expression]):
        written[node] = _write(node, [written[arg] for arg in node.args])
    return written[expression][0]


def _bracketed(part: _Written, binding: int) -> str:
    return part[0] if part[1] >= binding else f"({part[0]})"


def _write(node: Node, args: list[_Written]) -> _Written:
    if node is PI:
        return "pi", _ATOM
    if node.op == "number":
        return repr(node.value).removesuffix(".0"), _SIGNED if node.value < 0 else _ATOM
    if node.op == "symbol":
        return node.name if re.fullmatch(r"[^\W\d]\w*", node.name) else f'"{node.name}"', _ATOM
    if node.op == "neg":
        return "-" + _bracketed(args[0], _POWER), _SIGNED
    if node.op == "pow":
        base = "(e)" if args[0][0] == "e" else _bracketed(args[0], _ATOM)
        return f"{base}^{_bracketed(args[1], _ATOM)}", _POWER
    if node.op in _INFIX:
        sign, binding = _INFIX[node.op]
        right = _bracketed(args[1], _POWER if args[1][0].startswith("-") else binding + 1)
        return _bracketed(args[0], binding) + sign + right, binding
    if not node.op.isidentifier():
        return f"{_bracketed(args[0], _SUM)} {node.op} {_bracketed(args[1], _SUM)}", _COMPARISON
    return f"{node.op}({', '.join(text for text, _ in args)})", _ATOM
