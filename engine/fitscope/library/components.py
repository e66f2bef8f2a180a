"""A fitted formula taken apart into the terms that it adds up, with the measures of its peaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node, evaluate, substitute, symbol
from fitscope.library.catalogue import shape_of, written_out
from fitscope.library.peaks import Profile, measure_peak
from fitscope.library.terms import additive_terms, is_polynomial
from fitscope.problem.inputs import Predictors, as_variables
from fitscope.progress import Progress, unwatched
from fitscope.result import Result

PEAK_TITLES = ("Centre", "Height", "FWHM", "Area")


class Measure(NamedTuple):
    value: float
    error: float
    """The standard error; inf where the data cannot determine the value."""


class Peak(NamedTuple):
    centre: Measure
    """The position of the extreme. For a skewed peak that is not its location parameter."""
    height: Measure
    fwhm: Measure
    area: Measure
    """Under the whole peak, also beyond the data; inf where its tails fall too slowly."""


@dataclass(frozen=True, eq=False)
class Component:
    name: str
    formula: str
    peak: Peak | None
    term: Node
    known: Mapping[str, float]

    @property
    def variables(self) -> frozenset[str]:
        return self.term.names.difference(self.known)

    def predict(self, x: Predictors) -> Array:
        """This term alone. `x` is an array, or the predictors by name where there are several."""
        variables = as_variables(x, self.variables)
        (y,) = evaluate([self.term], {**variables, **self.known})
        return np.asarray(y + np.zeros(np.broadcast_shapes(*(v.shape for v in variables.values()))))


def components(result: Result, progress: Progress = unwatched) -> list[Component]:
    """The terms in their written order. Beside other terms, the polynomial ones count as one baseline."""
    curve = result.problem.curve
    variables = frozenset(curve.model.variables)
    known = curve.known(result.values)
    in_free_names = {symbol(name): node for name, node in curve.reported.items()}
    terms = additive_terms(curve.model.expression)
    shaped = [term for term in terms if not is_polynomial(term, variables)] or terms
    baseline = [term for term in terms if term not in shaped]
    found = []
    for i, written in enumerate([*shaped, reduce(add, baseline)] if baseline else shaped):
        progress(i / len(terms))
        term, shape = substitute(written, in_free_names), shape_of(written)
        peak = None if is_polynomial(written, variables) else _peak(result, term, known)
        kind = shape.name if shape else "Peak" if peak else "Term"
        name = "Baseline" if i == len(shaped) else f"{kind} {i + 1}"
        found.append(Component(name, written_out(written), peak, term, known))
    return found


def drawn_apart(found: Sequence[Component], x: Array) -> tuple[Array, list[Array]]:
    """For a model that follows x: the sum of the terms that are not peaks, and a curve for each term.

    A peak stands on that sum, as it does in the data. Drawn from zero it could lie far out of view.
    """
    curves = [c.predict(dict.fromkeys(c.variables or ["x"], x)) for c in found]
    with np.errstate(all="ignore"):
        ground = sum((y for c, y in zip(found, curves, strict=True) if not c.peak), np.zeros_like(x))
        return ground, [y + ground if c.peak else y for c, y in zip(found, curves, strict=True)]


def _peak(result: Result, term: Node, known: Mapping[str, float]) -> Peak | None:
    problem = result.problem
    variable, *others = sorted(term.names - known.keys()) or [""]
    if others or not variable:
        return None
    own = {name: value for name, value in known.items() if name in term.names}
    measured = measure_peak(Profile(term, variable, own), problem.variables[variable], problem.names)
    if measured is None:
        return None
    # As for any derived quantity: one undetermined parameter spoils a measure, while several may cancel.
    loose = (measured[1] != 0) & np.isin(problem.names, result.judgement.undetermined)
    errors = np.where(loose.sum(axis=1) == 1, np.inf, result.uncertainty.of_gradients(measured[1]))
    return Peak(*map(Measure, measured[0].tolist(), errors.tolist()))
