"""The Nelder-Mead simplex, with the usual coefficients: reflect 1, expand 2, contract ½ and shrink ½.

Trial points are moved inside the bounds. A simplex can collapse away from a minimum, above all on a bound,
so one that has closed is opened again until that gains nothing.
"""

import math

import numpy as np

from fitscope.arrays import EPS, Array
from fitscope.optimizers.method import Method, Point, Points, Setting, Settings, number
from fitscope.optimizers.walk import UNDEFINED
from fitscope.problem import Objective

_Vertex = tuple[float, Array]


def _vertex(objective: Objective, values: Array) -> _Vertex:
    values = np.clip(values, objective.lower, objective.upper)
    rss = objective.rss(values)
    return (rss if math.isfinite(rss) else math.inf), values


def _opened(objective: Objective, best: _Vertex, size: float) -> list[_Vertex]:
    """A simplex with an edge along each axis: `size` times the value or, if tiny, its natural unit."""
    rss, values = best
    norms = objective.linearize(values).norms
    natural = math.sqrt(rss) / np.where(norms > 0, norms, np.inf)
    edges = size * np.where(np.abs(values) > 1e-6 * natural, values, np.where(natural > 0, natural, 1.0))
    ahead, behind = (np.clip(values + e, objective.lower, objective.upper) - values for e in (edges, -edges))
    edges = np.where(np.abs(ahead) >= np.abs(behind) / 2, ahead, behind)
    simplex = [best, *(_vertex(objective, values + edge) for edge in np.diag(edges))]
    return sorted(simplex, key=lambda vertex: vertex[0])


def _stepped(objective: Objective, simplex: list[_Vertex]) -> list[_Vertex]:
    *kept, worst = simplex
    centre = sum((values for _, values in kept), np.zeros(len(kept))) / len(kept)
    away = centre - worst[1]
    reflected = _vertex(objective, centre + away)
    if reflected[0] < kept[0][0]:
        expanded = _vertex(objective, centre + 2 * away)
        return [*kept, expanded if expanded[0] < reflected[0] else reflected]
    if reflected[0] < kept[-1][0]:
        return [*kept, reflected]
    contracted = _vertex(objective, centre + away / (2 if reflected[0] < worst[0] else -2))
    if contracted[0] <= reflected[0] and contracted[0] < worst[0]:
        return [*kept, contracted]
    return [kept[0], *(_vertex(objective, (kept[0][1] + values) / 2) for _, values in simplex[1:])]


def _blur(objective: Objective, rss: float) -> float:
    """The rounding error of a sum of squares."""
    rounding = 4 * EPS * objective.data_norm
    return 16 * EPS * rss + rounding * (math.sqrt(rss) + rounding)


def _has_closed(objective: Objective, simplex: list[_Vertex]) -> bool:
    (least, best), (most, worst) = simplex[0], simplex[-1]
    return most - least <= _blur(objective, least) or bool((abs(worst - best) <= 4 * EPS * abs(best)).all())


def nelder_mead(objective: Objective, start: Array, settings: Settings) -> Points:
    best = _vertex(objective, start)
    if math.isinf(best[0]):
        return UNDEFINED
    while True:
        before, simplex = best[0], _opened(objective, best, number(settings, "simplex_size"))
        while not _has_closed(objective, simplex):
            simplex = sorted(_stepped(objective, simplex), key=lambda vertex: vertex[0])
            best = simplex[0]
            yield Point(best[1], best[0], candidates=np.array([values for _, values in simplex[1:]]))
        if before - best[0] <= 4 * _blur(objective, before):
            return "The simplex closed on one point, and opening it again found nothing lower."


METHOD = Method(
    "nelder-mead",
    "Nelder-Mead simplex",
    "Tumbles a cluster of trial points downhill, without following any slope.",
    nelder_mead,
    (Setting("simplex_size", "Simplex size", "Its first edges, as a share of each value.", 0.05, 1e-6, 100),),
)
