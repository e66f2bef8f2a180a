"""Findings beside the verdict: each is a sentence, or nothing."""

import numpy as np

from fitscope.arrays import Array
from fitscope.inference.description import chi_square_sentence
from fitscope.search import find_pole
from fitscope.verdicts.pattern import patterned_variable
from fitscope.verdicts.site import Site, pilot
from fitscope.words import listed


def notes_on_minimum(site: Site, stepped: tuple[str, ...], *, thorough: bool) -> tuple[str, ...]:
    """Only a `thorough` look reads the data again."""
    notes = [*bound_notes(site), _no_freedom(site), *noise_notes(site)]
    if stepped:
        notes.append(
            f"The curve moves only in jumps with {listed(stepped)}, so no error can be given for that."
        )
    if thorough:
        pole, plain = find_pole(site.problem, site.values), site
        if site.problem.misfit:
            plain = Site(site.uncertainty.scatter.informative(), site.values)
        notes.append(pole.sentence if pole else None)
        notes.append(_degenerate_data(site) or _explains_nothing(plain) or _pattern(plain))
    return tuple(filter(None, notes))


def noise_notes(site: Site) -> tuple[str, ...]:
    problem, spare = site.problem, site.problem.n_points - len(site.values)
    # A chi-square within two of its standard deviations needs no second look at the data.
    if problem.scale_errors or (
        problem.misfit is None and spare > 10 and abs(site.rss - spare) < (8 * spare) ** 0.5
    ):
        return ()
    return tuple(filter(None, [chi_square_sentence(problem, site.values, site.degrees_of_freedom)]))


def bound_notes(site: Site) -> list[str]:
    problem = site.problem
    rows = zip(
        problem.names, site.values.tolist(), problem.lower.tolist(), problem.upper.tolist(), strict=True
    )
    return [
        f"{name} rests on its {'lower' if value <= low else 'upper'} bound, {value:g}."
        for name, value, low, high in rows
        if not low < value < high
    ]


def _no_freedom(site: Site) -> str | None:
    if site.degrees_of_freedom > 0:
        return None
    return "There are no more points than parameters, so the data cannot test this model."


def _degenerate_data(site: Site) -> str | None:
    problem = site.problem
    if problem.n_points < 2:
        return None
    for name in problem.curve.model.variables:
        if _is_constant(problem.variables[name]):
            return f"Every point has the same {name}, so the data says nothing of how y depends on it."
    return "Every y is the same, so there is no shape to fit." if _is_constant(problem.y) else None


def _is_constant(column: Array) -> bool:
    return bool(column[0] == column[-1] and not np.ptp(column))


def _explains_nothing(site: Site) -> str | None:
    """An F test of the fit against a flat line."""
    problem = site.problem
    if not problem.curve.model.variables or site.degrees_of_freedom < 1 or site.rss < 0.3 * site.variation:
        return None
    weights = np.ones(problem.n_points) if problem.sigma is None else 1 / problem.sigma
    mean = np.average(problem.y, weights=(weights / weights.max()) ** 2)
    flat = float(np.sum(((problem.y - mean) * weights) ** 2))
    gain = flat - site.rss
    if gain > 0.5 * flat or gain > 2 * max(site.rank - 1, 1) * site.rss / site.degrees_of_freedom:
        return None
    return "The curve explains the data no better than a flat line does." + _extreme_unit(site)


def _extreme_unit(site: Site) -> str:
    for name, x in site.problem.variables.items():
        if x.any() and not 1e-150 < np.abs(x).max() < 1e150:
            return f" {name} is too extreme to square (beyond 1e±150), so try it in another unit."
    return ""


def _pattern(site: Site) -> str | None:
    sample = pilot(site.problem)
    if (name := patterned_variable(site if sample is site.problem else Site(sample, site.values))) is None:
        return None
    along = f" along {name}" if len(site.problem.variables) > 1 else ""
    return f"The residuals have a pattern{along}: the model may be too simple for the data."
