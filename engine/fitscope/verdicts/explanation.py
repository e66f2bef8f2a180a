"""The answer to "Why?": the loss along one parameter, with a caption."""

from dataclasses import dataclass

import numpy as np

from fitscope.errors import InputError
from fitscope.progress import Progress, unwatched
from fitscope.result import Result
from fitscope.verdicts.path import Path, trace_outwards, trace_path
from fitscope.verdicts.site import Site
from fitscope.verdicts.verdict import Remedy
from fitscope.verdicts.wording import apart, quantity
from fitscope.words import listed


@dataclass(frozen=True)
class Explanation:
    path: Path
    title: str
    caption: str
    quantity: str
    """The name of what is plotted."""
    span: tuple[float, float]
    """The heights that a plot should show."""

    @property
    def is_logarithmic(self) -> bool:
        return 0 < 100 * self.span[0] < self.span[1]


def can_explain(result: Result) -> bool:
    has_loss = bool(np.isfinite(result.rss))
    return has_loss and (result.better is not None or bool(result.judgement.undetermined))


@np.errstate(all="ignore")
def explain(result: Result, progress: Progress = unwatched) -> Explanation:
    """The way to the better fit or, where there is none, along an undetermined parameter."""
    if not can_explain(result):
        raise InputError("There is no better fit, and no undetermined parameter, to show the way to.")
    here = Site.of(result.step)
    if result.better is None:
        lock = next(cure for cure in result.judgement.cures if cure.remedy is Remedy.LOCK)
        path = trace_outwards(here, list(lock.values)[-1], progress)
        title = f"The loss hardly depends on {path.name}."
        finding = f"One standard error would raise the loss by {here.variance:.3g}."
        top = here.rss + 4 * here.variance
    else:
        path = trace_path(here, Site.of(result.better.step), progress)
        title, finding = _describe(path)
        top = here.rss
    seen = np.append(path.rss[np.isfinite(path.rss)], here.rss)
    lowest = seen[seen > 0].min(initial=top)
    span = float(lowest), float(max(seen.max(), top))
    return Explanation(path, title, f"{_method(path, here.problem.names)} {finding}", quantity(here), span)


def _describe(path: Path) -> tuple[str, str]:
    first, last = apart(*path.rss[[0, -1]])
    if path.summit is None:
        finding = f"The loss goes from {first} to {last} and never rises."
        return "No barrier lies between here and the better fit.", finding
    top, place = path.rss[path.summit], f"{path.name} = {path.positions[path.summit]:.4g}"
    if np.isinf(top):
        finding = f"The model is undefined at {place}, which a descent cannot cross."
    else:
        foot, top = apart(path.rss[: path.summit].min(), top)
        finding = f"The loss must climb from {foot} to {top} at {place}, before it falls to {last}."
    return "A barrier lies between here and the better fit.", finding


def _method(path: Path, names: tuple[str, ...]) -> str:
    together = [name for name in names if name not in path.refitted]
    moved = f"{listed(together)} {'move together' if len(together) > 1 else 'moves'} in small steps"
    return f"{moved}, with {listed(path.refitted)} re-fitted after each." if path.refitted else f"{moved}."
