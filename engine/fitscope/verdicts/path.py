"""The loss on the way from one fit to a better one, which shows a barrier or the lack of one."""

from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array
from fitscope.progress import Progress, portion
from fitscope.verdicts.descent import refit
from fitscope.verdicts.site import PILOT, Site, pilot

# Closer together at the ends, where the rims of narrow basins lie.
_FRACTIONS = (1 - np.cos(np.linspace(0, np.pi, 49))) / 2
_LEADS = 2
_STEPS = 15


@dataclass(frozen=True, eq=False)
class Path:
    name: str
    """The parameter that is moved."""
    positions: Array
    rss: Array
    """At each position; infinite where the model is undefined."""
    refitted: tuple[str, ...]
    """The parameters that are at their best all the way. Any others move in a straight line."""
    summit: int | None
    """The index of the top of the highest barrier, if there is one."""


def trace_path(here: Site, better: Site, progress: Progress) -> Path:
    """Moves one parameter to its better value in small steps, re-fitting the others after each.

    Where that leads elsewhere than to the better fit, all the nonlinear parameters move together.
    """
    problem, target = here.problem, better.values_in(here.problem)
    line = here.values + _FRACTIONS[:, None] * (target - here.values)
    leads = _leads(here, Site(problem, target))
    arrived = []
    for count, lead in enumerate(leads):
        stage = portion(progress, count / (len(leads) + 1), (count + 1) / (len(leads) + 1))
        path = _walk(here, line, lead, [lead], stage)
        if path.rss[-1] <= better.rss + max(_roughness(better), 1e-3 * (here.rss - better.rss)):
            arrived.append(path)
            if path.summit is None or path.rss[0] >= here.rss - here.margin:
                return path
    moved = sorted({leads[0], *np.flatnonzero(~problem.linear).tolist()})
    return arrived[0] if arrived else _walk(here, line, leads[0], moved, portion(progress, 2 / 3, 1))


def trace_outwards(here: Site, name: str, progress: Progress) -> Path:
    """Moves one parameter to several times its size, or to its bound, re-fitting the others."""
    index, target = here.problem.names.index(name), here.values.copy()
    target[index] += 4 * here.reach(index)
    target = np.clip(target, here.problem.lower, here.problem.upper)
    return _walk(here, here.values + _FRACTIONS[:, None] * (target - here.values), index, [index], progress)


def _leads(here: Site, there: Site) -> list[int]:
    """The parameters that move farthest in their natural units, nonlinear ones first."""
    distance = np.abs(there.values - here.values) * there.local.norms
    nonlinear = ~here.problem.linear & (distance > 0)
    # Among near ties, the one whose own value changes most tells the story best.
    change = np.abs(there.values - here.values) / (np.abs(there.values) + np.abs(here.values))
    order = np.argsort(-distance * np.sqrt(np.nan_to_num(change)))
    return list((order[nonlinear[order]][:_LEADS] if nonlinear.any() else order[:1]).tolist())


def _walk(here: Site, line: Array, lead: int, moved: list[int], progress: Progress) -> Path:
    """Long data is re-fitted on a sample, but the loss is that of every point."""
    problem, sample = here.problem, pilot(here.problem)
    free = np.isin(np.arange(len(problem.names)), moved, invert=True)
    values, rss = here.values[free], np.full(len(line), np.inf)
    for i, point in enumerate(line):
        progress(i / len(line))
        stage = portion(progress, i / len(line), (i + 1) / len(line))
        locks = {problem.names[j]: point[j] for j in moved}
        held = sample.holding(locks)
        trial = refit(
            held, values if np.isfinite(held.rss(values)) else point[free], _STEPS, stage, here.floor
        )
        if np.isfinite(level := problem.holding(locks).rss(trial)):
            values, rss[i] = trial, level
    rise = np.nan_to_num(rss - np.minimum.accumulate(rss))
    summit = int(rise.argmax()) if rise.max() > _roughness(here) else None
    return Path(problem.names[lead], line[:, lead], rss, held.names, summit)


def _roughness(site: Site) -> float:
    """How far a path's loss may wobble without that meaning anything."""
    sampling = 3 * len(site.values) / PILOT if site.problem.n_points > PILOT else 0.0
    return site.margin + sampling * site.rss
