"""The fitted equation, with its values written in."""

import numpy as np

from fitscope.arrays import scattered
from fitscope.errors import InputError
from fitscope.export.latex import Latex
from fitscope.export.notations import Python, Spreadsheet
from fitscope.export.subject import Subject
from fitscope.formula import Node, apply, evaluate, number, ordered, symbol, to_text
from fitscope.result import Result

ALL_DIGITS = 17
MAX_SPREADSHEET_CHARACTERS = 8192
_FEWEST_DIGITS = 4
_POINTS_COMPARED = 2000
_ROUNDED, _UNROUNDED = 1e-2, 1e-6
"""The written curve may be off by this fraction of the residuals' typical size, ..."""
_OF_HEIGHT = 1e-9
"""... or, where the fit is exact, of the curve's range."""


def fitted_expression(result: Result, *, rounded: bool) -> Node:
    """The model with numbers for parameters, in a form that gives the fitted curve.

    Rounding each value to its own error can ruin a curve whose parameters are correlated, so the digits are
    counted on the curve. If no number of digits will do, as for a polynomial far from x = 0, the form is the
    centred one that was fitted.
    """
    curve = result.problem.curve
    sample = result.problem.subset(scattered(result.problem.n_points, _POINTS_COMPARED))
    own = curve.known(result.values)
    with np.errstate(all="ignore"):
        exact = curve.at(result.values, sample.variables)
        scatter = np.median(np.abs(exact - sample.y))
        allowed = max((_ROUNDED if rounded else _UNROUNDED) * scatter, _OF_HEIGHT * np.ptp(exact))
        for form, values in ((curve.model.expression, result.params), (curve.expression, own)):
            for digits in range(_FEWEST_DIGITS if rounded else ALL_DIGITS, ALL_DIGITS + 1):
                filled = _filled(form, {name: float(f"{v:.{digits}g}") for name, v in values.items()})
                (drawn,) = evaluate([filled], sample.variables)
                if not (np.abs(drawn - exact) > allowed).any():
                    return filled
    return filled


def _filled(expression: Node, values: dict[str, float]) -> Node:
    """With `a + -2*x` written as `a - 2*x`."""
    new = {symbol(name): number(value) for name, value in values.items()}
    for node in ordered([expression]):
        if not node.args:
            new.setdefault(node, node)
            continue
        args = [new[arg] for arg in node.args]
        if node.op in ("add", "sub") and (positive := _without_minus(args[1])):
            new[node] = apply("sub" if node.op == "add" else "add", args[0], positive)
        else:
            new[node] = apply(node.op, *args)
    return new[expression]


def _without_minus(term: Node) -> Node | None:
    """The negative of a product that begins with a negative number."""
    factors = []
    while term.op in ("mul", "div"):
        factors.append(term)
        term = term.args[0]
    if term.op != "neg" and not term.value < 0:
        return None
    term = -term
    for factor in reversed(factors):
        term = apply(factor.op, term, factor.args[1])
    return term


def as_text(subject: Subject) -> str:
    return f"y = {to_text(fitted_expression(subject.result, rounded=True))}"


def as_latex(subject: Subject) -> str:
    return f"y = {Latex().write(fitted_expression(subject.result, rounded=True))}"


def as_python(subject: Subject) -> str:
    notation = Python(list(subject.result.problem.variables))
    body, names = notation.write(fitted_expression(subject.result, rounded=False)), notation.names.values()
    imports = ["import numpy as np", *["from scipy import special"] * ("special." in body)]
    arrays = [f"    {name} = np.asarray({name}, dtype=float)" for name in names]
    return "\n".join([*imports, "", "", f"def model({', '.join(names)}):", *arrays, f"    return {body}", ""])


def as_sheet(subject: Subject) -> str:
    notation = Spreadsheet(list(subject.result.problem.variables))
    formula = "=" + notation.write(fitted_expression(subject.result, rounded=False))
    if len(formula) > MAX_SPREADSHEET_CHARACTERS:
        raise InputError("The equation is too long for a spreadsheet cell. Export the curve as CSV instead.")
    return formula
