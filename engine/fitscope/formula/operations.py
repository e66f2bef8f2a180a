"""Every operator and function: how it is evaluated, and its exact partial derivatives."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import scipy.special

from fitscope.formula.expression import MINUS_ONE, ONE, PI, ZERO, Node, apply, number


@dataclass(frozen=True)
class Operation:
    arity: int
    evaluate: Callable[..., Any]
    partials: Callable[..., tuple[Node, ...]]
    """From the operation's own node and its operands, its derivative by each operand."""


@dataclass(frozen=True)
class Special:
    """A function of scipy.special, which is imported when it is first called."""

    name: str

    def __call__(self, *args: Any) -> Any:
        return getattr(scipy.special, self.name)(*args)


def _unary(evaluate: Callable[..., Any], slope: Callable[[Node, Node], Node]) -> Operation:
    return Operation(1, evaluate, lambda f, u: (slope(f, u),))


def _comparison(compare: Callable[[Any, Any], Any]) -> Operation:
    return Operation(2, lambda a, b: compare(a, b) * 1.0, lambda f, a, b: (ZERO, ZERO))


def _power_partials(f: Node, base: Node, exponent: Node) -> tuple[Node, Node]:
    lowered = number(exponent.value - 1) if exponent.op == "number" else exponent - 1
    return exponent * base**lowered, f * apply("log", base)


def _faddeeva_partials(x: Node, y: Node) -> tuple[Node, Node]:
    """The real and imaginary parts of w'(z) = 2i/sqrt(pi) - 2 z w(z), at z = x + iy."""
    real, imaginary = apply("faddeeva_re", x, y), apply("faddeeva_im", x, y)
    return 2 * (y * imaginary - x * real), _ERF_SLOPE - 2 * (x * imaginary + y * real)


_ERF_SLOPE = 2 / apply("sqrt", PI)
_faddeeva = Special("wofz")

OPERATIONS: dict[str, Operation] = {
    "add": Operation(2, operator.add, lambda f, a, b: (ONE, ONE)),
    "sub": Operation(2, operator.sub, lambda f, a, b: (ONE, MINUS_ONE)),
    "mul": Operation(2, operator.mul, lambda f, a, b: (b, a)),
    "div": Operation(2, operator.truediv, lambda f, a, b: (1 / b, -f / b)),
    "pow": Operation(2, operator.pow, _power_partials),
    "neg": _unary(operator.neg, lambda f, u: MINUS_ONE),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "if": Operation(3, np.where, lambda f, c, a, b: (ZERO, apply("if", c, 1, 0), apply("if", c, 0, 1))),
    "min": Operation(2, np.minimum, lambda f, a, b: (apply("<=", a, b), apply(">", a, b))),
    "max": Operation(2, np.maximum, lambda f, a, b: (apply(">=", a, b), apply("<", a, b))),
    "abs": _unary(np.abs, lambda f, u: apply("sign", u)),
    "sign": _unary(np.sign, lambda f, u: ZERO),
    "floor": _unary(np.floor, lambda f, u: ZERO),
    "ceil": _unary(np.ceil, lambda f, u: ZERO),
    "exp": _unary(np.exp, lambda f, u: f),
    "expm1": _unary(np.expm1, lambda f, u: apply("exp", u)),
    "log": _unary(np.log, lambda f, u: 1 / u),
    "log1p": _unary(np.log1p, lambda f, u: 1 / (1 + u)),
    "log2": _unary(np.log2, lambda f, u: 1 / (apply("log", 2) * u)),
    "log10": _unary(np.log10, lambda f, u: 1 / (apply("log", 10) * u)),
    "sqrt": _unary(np.sqrt, lambda f, u: 0.5 / f),
    "cbrt": _unary(np.cbrt, lambda f, u: 1 / (3 * f**2)),
    "sin": _unary(np.sin, lambda f, u: apply("cos", u)),
    "cos": _unary(np.cos, lambda f, u: -apply("sin", u)),
    "tan": _unary(np.tan, lambda f, u: 1 + f**2),
    "asin": _unary(np.arcsin, lambda f, u: 1 / apply("sqrt", 1 - u**2)),
    "acos": _unary(np.arccos, lambda f, u: -1 / apply("sqrt", 1 - u**2)),
    "atan": _unary(np.arctan, lambda f, u: 1 / (1 + u**2)),
    "atan2": Operation(2, np.arctan2, lambda f, y, x: (x / (x**2 + y**2), -y / (x**2 + y**2))),
    "sinh": _unary(np.sinh, lambda f, u: apply("cosh", u)),
    "cosh": _unary(np.cosh, lambda f, u: apply("sinh", u)),
    "tanh": _unary(np.tanh, lambda f, u: 1 - f**2),
    "asinh": _unary(np.arcsinh, lambda f, u: 1 / apply("sqrt", u**2 + 1)),
    "acosh": _unary(np.arccosh, lambda f, u: 1 / apply("sqrt", u**2 - 1)),
    "atanh": _unary(np.arctanh, lambda f, u: 1 / (1 - u**2)),
    "sinc": _unary(lambda u: np.sinc(u / math.pi), lambda f, u: (apply("cos", u) - f) / u),
    "erf": _unary(Special("erf"), lambda f, u: _ERF_SLOPE * apply("exp", -(u**2))),
    "erfc": _unary(Special("erfc"), lambda f, u: -_ERF_SLOPE * apply("exp", -(u**2))),
    "erfcx": _unary(Special("erfcx"), lambda f, u: 2 * u * f - _ERF_SLOPE),
    "gamma": _unary(Special("gamma"), lambda f, u: f * apply("polygamma", 0, u)),
    "lgamma": _unary(Special("gammaln"), lambda f, u: apply("polygamma", 0, u)),
    "polygamma": Operation(2, Special("polygamma"), lambda f, n, u: (ZERO, apply("polygamma", n + 1, u))),
    "j0": _unary(Special("j0"), lambda f, u: -apply("j1", u)),
    "j1": _unary(Special("j1"), lambda f, u: apply("if", u, apply("j0", u) - f / u, 0.5)),
    "faddeeva_re": Operation(
        2,
        lambda x, y: _faddeeva(x + 1j * y).real,
        lambda f, x, y: (_faddeeva_partials(x, y)[0], -_faddeeva_partials(x, y)[1]),
    ),
    "faddeeva_im": Operation(
        2, lambda x, y: _faddeeva(x + 1j * y).imag, lambda f, x, y: _faddeeva_partials(x, y)[::-1]
    ),
}
