"""The function names that people type, and the expressions that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from fitscope.formula.expression import PI, Node, apply
from fitscope.formula.operations import OPERATIONS


@dataclass(frozen=True)
class Function:
    build: Callable[..., Node]
    fewest: int = 1
    most: int = 1


def _operation(op: str) -> Function:
    return Function(partial(apply, op), OPERATIONS[op].arity, OPERATIONS[op].arity)


def _reciprocal(op: str) -> Function:
    return Function(lambda u: 1 / apply(op, u))


def _folded(op: str) -> Function:
    return Function(lambda *args: reduce(partial(apply, op), args), 2, 100)


def _log(u: Node, base: Node | None = None) -> Node:
    return apply("log", u) if base is None else apply("log", u) / apply("log", base)


def _voigt(x: Node, sigma: Node, gamma: Node) -> Node:
    """The Voigt profile of unit area. It is even in both widths, so neither needs a bound."""
    width = apply("abs", sigma) * apply("sqrt", 2)
    return apply("faddeeva_re", x / width, apply("abs", gamma) / width) / (width * apply("sqrt", PI))


_OPERATORS = {"add", "sub", "mul", "div", "neg"}
_INVERSES = ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
_SPELLINGS = {
    **{f"arc{name}": f"a{name}" for name in _INVERSES},
    **{"arsinh": "asinh", "arcosh": "acosh", "artanh": "atanh", "cosec": "csc", "gammaln": "lgamma"},
    **{"where": "if", "ifelse": "if", "iif": "if", "minimum": "min", "maximum": "max", "power": "pow"},
    **{"fabs": "abs", "absolute": "abs", "sgn": "sign", "lg": "log10", "step": "heaviside"},
}

FUNCTIONS: dict[str, Function] = {
    **{op: _operation(op) for op in OPERATIONS if op.isidentifier() and op not in _OPERATORS},
    "ln": _operation("log"),
    "log": Function(_log, 1, 2),
    "min": _folded("min"),
    "max": _folded("max"),
    "sec": _reciprocal("cos"),
    "csc": _reciprocal("sin"),
    "cot": _reciprocal("tan"),
    "sech": _reciprocal("cosh"),
    "csch": _reciprocal("sinh"),
    "coth": _reciprocal("tanh"),
    "square": Function(lambda u: u**2),
    "heaviside": Function(lambda u: apply(">=", u, 0)),
    "mod": Function(lambda u, period: u - period * apply("floor", u / period), 2, 2),
    "voigt": Function(_voigt, 3, 3),
}
FUNCTIONS |= {spelling: FUNCTIONS[name] for spelling, name in _SPELLINGS.items()}

ALSO_PARAMETERS = frozenset(
    {"gamma", "min", "max", "minimum", "maximum", "power", "step", "floor", "ceil", "sec", "mod", "j0", "j1"}
)
"""Functions that are also natural names for a parameter. Only a bracket makes them a call."""
