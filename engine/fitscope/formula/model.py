"""A parsed formula, with its names sorted into variables and parameters."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from fitscope.formula.expression import Node, ordered, substitute, symbol
from fitscope.formula.functions import FUNCTIONS
from fitscope.formula.parser import Parser
from fitscope.formula.render import to_text
from fitscope.formula.tape import evaluate
from fitscope.formula.tokens import FormulaError

MAX_PARAMETERS = 200


@dataclass(frozen=True)
class Model:
    text: str
    expression: Node
    variables: tuple[str, ...]
    """The variables that the formula uses."""
    parameters: tuple[str, ...]
    """In the order in which they are first written."""
    hints: tuple[str, ...]
    """Remarks on what is legal but may not be meant."""


def parse(text: str, variables: Iterable[str] = ("x",)) -> Model:
    """Reads a formula. Every name that is not in `variables`, a function or pi is a parameter."""
    if not isinstance(text, str):
        raise FormulaError('The model must be a formula as text, such as "a*exp(-k*x) + c".')
    return _parse(text, tuple(variables))


def parse_model(text: str, variables: Iterable[str] = ("x",)) -> Model:
    """Reads a formula that is to be fitted, and so must have parameters and follow the data."""
    variables = tuple(variables)
    model = parse(text, variables)
    if not model.parameters:
        raise FormulaError("The formula has no parameter to fit. Use a letter for each unknown: a*x + b.")
    if not model.variables and len(model.parameters) > 1:
        advice = " ".join(model.hints) or "Write it wherever the curve depends on the data."
        raise FormulaError(f"The formula does not use {variables[0] if variables else 'x'}. {advice}")
    return model


@lru_cache(maxsize=256)
def _parse(text: str, variables: tuple[str, ...]) -> Model:
    parser = Parser(text, variables)
    expression, names = parser.parse(), list(parser.names)
    if alias := _alias_of_x(parser):
        expression = substitute(expression, {symbol(alias): symbol("x")})
        names[names.index(alias)] = "x"
    parameters = tuple(name for name in names if name not in variables)
    if len(parameters) > MAX_PARAMETERS:
        raise FormulaError(f"The formula has {len(parameters)} parameters; the limit is {MAX_PARAMETERS}.")
    _check_constants(expression)
    used = tuple(name for name in names if name in variables)
    hints = (_hint(name, names, variables) for name in parameters)
    return Model(text, expression, used, parameters, tuple(filter(None, hints)))


def _alias_of_x(parser: Parser) -> str | None:
    """The t of `f(t) = ...`, or a capital X, where the formula has no x of its own."""
    if "x" in parser.names or "x" not in parser.variables:
        return None
    unknown = parser.names.keys() - parser.variables
    return next((name for name in [*parser.declared[:1], "X"] if name in unknown), None)


def _check_constants(expression: Node) -> None:
    constants = [node for node in ordered([expression]) if node.args and not node.names]
    for node, value in zip(constants, evaluate(constants, {}), strict=True):
        if not math.isfinite(value):
            raise FormulaError(f"{to_text(node)} is {'undefined' if math.isnan(value) else 'infinite'}.")


def _hint(name: str, names: list[str], variables: tuple[str, ...]) -> str:
    if name == "y":
        return "y is read as a parameter here, not as the data."
    for variable in variables:
        stem = name.removesuffix(variable)
        if stem != name and stem.lower() in FUNCTIONS:
            return f"{name} is read as one parameter. Did you mean {stem}({variable})?"
        if stem != name and (stem in names or not stem[1:].strip("0123456789")):
            return f"{name} is read as one parameter. Did you mean {stem}*{variable}?"
    if name == "t" and not any(variable in names for variable in variables):
        return "If t is the variable, start the formula with f(t) =."
    return ""
