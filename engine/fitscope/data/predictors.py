"""Whether a name in a formula means the column that is called so, or is a parameter that happens to be."""

import numpy as np

from fitscope.data.dataset import symbols
from fitscope.data.table import Table
from fitscope.formula import FormulaError, Model, derivative, evaluate, parse


def predictors_in(formula: str, table: Table) -> tuple[str, ...]:
    """The columns that the formula reads, and that a default y should therefore avoid."""
    try:
        model = parse(formula, ["x", *symbols(table)])
    except FormulaError:
        return ()
    doubtful = doubtful_columns(model) if "x" in model.variables else []
    return tuple(name for name in model.variables if name not in doubtful)


def doubtful_columns(model: Model) -> list[str]:
    """The variables that would make as much sense as parameters: b in a*x + b, but not T in a*x + b*T."""
    return [
        name
        for name in model.variables
        if name != "x"
        and ("x" in model.variables or len(name) == 1)
        and f'"{name}"' not in model.text
        and _adds_freedom(model, name)
    ]


def _adds_freedom(model: Model, name: str) -> bool:
    """Whether, as a constant, it would change the curve in a way that the parameters cannot."""
    constants = [*model.parameters, name]
    random, count = np.random.default_rng(0), 4 * len(constants)
    values = {variable: random.uniform(0.5, 2, count) for variable in model.variables}
    values |= {constant: np.full(count, random.uniform(0.5, 1)) for constant in constants}
    slopes = evaluate([derivative(model.expression, constant) for constant in constants], values)
    jacobian = np.array([np.broadcast_to(slope, count) for slope in slopes]).T
    jacobian = np.nan_to_num(jacobian, posinf=0.0, neginf=0.0)
    without = np.linalg.matrix_rank(jacobian[:, :-1], rtol=1e-11) if model.parameters else 0
    return bool(len(model.variables) > 1 and np.linalg.matrix_rank(jacobian, rtol=1e-11) > without)
