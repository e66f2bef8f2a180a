"""The formula language: parsing, exact derivatives and evaluation. User text is never executed."""

from fitscope.formula.derivatives import derivative, is_linear, linear_names
from fitscope.formula.expression import Node, apply, number, ordered, substitute, symbol
from fitscope.formula.model import Model, parse, parse_model
from fitscope.formula.render import to_text
from fitscope.formula.tape import evaluate
from fitscope.formula.tokens import FormulaError, renamed

__all__ = [
    "FormulaError",
    "Model",
    "Node",
    "apply",
    "derivative",
    "evaluate",
    "is_linear",
    "linear_names",
    "number",
    "ordered",
    "parse",
    "parse_model",
    "renamed",
    "substitute",
    "symbol",
    "to_text",
]
