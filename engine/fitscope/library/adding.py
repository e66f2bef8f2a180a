"""Adds a peak to a formula where the user points."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.drawing import to_resolution
from fitscope.errors import InputError
from fitscope.formula import evaluate, parse, renamed, to_text
from fitscope.library.catalogue import find_model, peak_shapes
from fitscope.library.entry import names_of_x
from fitscope.project.setup import Parameter, Setup
from fitscope.search import sketch

_SLOPING = 0.1
_BINS = 2000
"""A width is read off the means of at most this many runs of points."""


def add_peak(
    setup: Setup, shape: str, x: float, y: float, values: Mapping[str, float] | None = None
) -> Setup:
    """`setup` with one more peak, whose start puts the curve's top at (x, y).

    `values`, such as those of the last fit, become the starts of the parameters that were there before.
    An empty formula also gets a baseline.
    """
    model = find_model(shape)
    if not model.click:
        raise InputError(
            f"{model.name} cannot be added. Choose from {', '.join(m.name for m in peak_shapes())}."
        )
    if not setup.formula.strip():
        setup, values = _with_baseline(setup, y), None
    setup = _with_every_start(setup.starting_at(values or {}))
    height, fwhm = _size_at(setup, x, y)
    taken = {*setup.model().parameters, *setup.dataset.variables}
    number = next(n for n in count(1) if taken.isdisjoint(f"{name}{n}" for name in model.click))
    names = {name: f"{name}{number}" for name in model.click}
    added = {
        names[name]: replace(model.constraints.get(name, Parameter()), start=_start(text, x, height, fwhm))
        for name, text in model.click.items()
    }
    term = renamed(model.peak_term, {**names, "x": [*names_of_x(setup), "x"][0]})
    return replace(
        setup,
        formula=_joined(setup, term),
        parameters={**setup.parameters, **added},
        not_columns=setup.not_columns | added.keys(),
    )


def _start(formula: str, centre: float, height: float, fwhm: float) -> float:
    """With no more digits than a click can mean."""
    expression = parse(formula).expression
    value = float(evaluate([expression], {"centre": centre, "height": height, "fwhm": fwhm})[0])
    return to_resolution(value, (fwhm if "centre" in expression.names else abs(value)) / 200)


def _with_baseline(setup: Setup, clicked: float) -> Setup:
    """A level one, or a sloping one where the two ends of the data differ."""
    setup = replace(setup, formula="c", parameters={}, not_columns=frozenset("c"))
    problem = setup.problem()
    x, y = setup.dataset.x_values[problem.rows], problem.y
    low, middle, high = np.quantile(y, [0.1, 0.5, 0.9])
    side = 0.1 if clicked >= middle else 0.9
    first, last = np.nanquantile(x, [0.1, 0.9])
    # Each end's own floor, or ceiling for dips.
    ends = [(np.median(x[end]), np.quantile(y[end], side)) for end in (x <= first, x >= last)]
    run, rise = np.subtract(ends[1], ends[0]).tolist()
    if abs(rise) <= _SLOPING * (high - low) or not run:
        return setup.starting_at({"c": to_resolution(float(np.quantile(y, side)), (high - low) / 200)})
    slope = to_resolution(rise / run, abs(rise / run) / 200)
    setup = replace(setup, formula="c + slope*x", not_columns=frozenset(["c", "slope"]))
    level = float(ends[0][1] - slope * ends[0][0])
    return setup.starting_at({"c": to_resolution(level, (high - low) / 200), "slope": slope})


def _with_every_start(setup: Setup) -> Setup:
    problem = setup.problem()
    given = {name: value for name, value in setup.start().items() if name in problem.names}
    if len(given) == len(problem.names):
        return setup
    with np.errstate(all="ignore"):
        values = sketch(problem, given, setup.options.seed)
    return setup.starting_at(dict(zip(problem.names, values.tolist(), strict=True)))


def _size_at(setup: Setup, x: float, y: float) -> tuple[float, float]:
    """The height of the click above the present curve, and the width of what the curve misses there."""
    problem, data = setup.problem(), setup.dataset
    along = data.x_values[problem.rows]
    start = setup.start()
    curve = problem.curve.at(np.array([start[name] for name in problem.names]), problem.variables)
    order = np.flatnonzero(np.isfinite(along + curve))
    order = order[np.argsort(along[order])]
    if len(order) < 2 or along[order[0]] == along[order[-1]]:
        raise InputError("A peak needs the present curve to be defined at two or more different x.")
    height = y - float(np.interp(x, along[order], curve[order]))
    firsts = np.arange(0, len(order), -(-len(order) // _BINS))
    sizes = np.diff(firsts, append=len(order))
    places, missed = (np.add.reduceat(v[order], firsts) / sizes for v in (along, problem.y - curve))
    return height, _width(places - x, missed * np.sign(height) < abs(height) / 2)


def _width(offsets: Array, is_low: Mask) -> float:
    """Twice the distance to the nearer side on which the data stay low. The other may hold a neighbour."""
    span = float(offsets[-1] - offsets[0])
    before, after = np.append(True, is_low[:-1]), np.append(is_low[1:], True)
    stays_low = is_low & np.where(offsets < 0, before, after)
    if stays_low[np.argmin(np.abs(offsets))] or not stays_low.any():
        return span / 10
    return 2 * float(np.abs(offsets[stays_low]).min())


def _joined(setup: Setup, term: str) -> str:
    """The formula as the user wrote it, plus the term; rewritten only where `+` would change its meaning."""
    old, variables = setup.model(), [v for v in setup.dataset.variables if v not in setup.not_columns]
    joined = f"{setup.formula.rstrip()} + {term}"
    if parse(joined, variables).expression is old.expression + parse(term, variables).expression:
        return joined
    return f"({to_text(old.expression)}) + {term}"
