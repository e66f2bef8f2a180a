"""Decides what to chart as the work goes on, changing the picture no more than it must."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fitscope.landscape.chart import Chart
from fitscope.landscape.frame import Frame, Params, choose_frame, trail_of
from fitscope.landscape.survey import best_params, survey
from fitscope.options import AUTO
from fitscope.problem import Problem
from fitscope.problem.robust import prepared
from fitscope.progress import Progress, unwatched
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.step import Step
from fitscope.verdicts.verdict import Verdict


@dataclass(frozen=True)
class Wish:
    """What the user chose. Whatever is left empty is chosen for them."""

    names: tuple[str, ...] = ()
    frame: Frame | None = None
    refit: bool = True


@dataclass(frozen=True)
class Scene:
    """What has happened on the landscape."""

    setup: Setup
    paths: Sequence[Sequence[Step]]
    """The steps of each run of this model; or the start alone."""
    shown: Sequence[Step]
    """The first run, up to the step on show."""
    result: Result | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    setup: Setup
    problem: Problem
    frame: Frame
    here: Params
    best: Params
    refit: bool

    def charts(self, progress: Progress = unwatched) -> Iterator[Chart]:
        return survey(self.problem, self.frame, self.here, self.best, refit=self.refit, progress=progress)

    def suits(self, setup: Setup) -> bool:
        """Whether `setup` has this landscape. Its start and its optimizer play no part in that."""
        return self.setup.asks_the_same_as(replace(setup, options=self.setup.options))


def make_plan(
    scene: Scene, wish: Wish, old: Plan | None, progress: Progress = unwatched, *, reframe: bool = False
) -> Plan:
    """The plan for this scene: `old` itself while its charts still serve."""
    old = old if old and old.suits(scene.setup) else None
    problem = old.problem if old else prepared(scene.setup.problem(), progress)
    here = trail_of(scene.shown)[-1]
    best = _proven_best(scene.result) or (old.best if old else best_params(problem, here, progress))
    # The search hops about, and where it has been says nothing of the landscape.
    trail = [] if scene.setup.options.method == AUTO else [p for path in scene.paths for p in trail_of(path)]
    names = wish.names if set(wish.names) <= set(problem.names) else ()
    names = names or (old.frame.names if old else ())
    if wish.frame and wish.frame.names == names:
        frame = wish.frame
    elif old and not reframe and old.frame.names == names and all(map(old.frame.holds, [best, *trail])):
        frame = old.frame
    else:
        frame = choose_frame(problem, best, trail, names)
    if old and (old.frame, old.refit) == (frame, wish.refit) and frame.confuses(best, old.best):
        held = () if wish.refit else set(problem.names) - set(frame.names)
        if all(here[name] == old.here[name] for name in held):
            return old
    return Plan(scene.setup, problem, frame, here, best, wish.refit)


def _proven_best(result: Result | None) -> Params | None:
    if result and result.better:
        return result.better.params
    return result.params if result and result.verdict in (Verdict.BEST, Verdict.UNDETERMINED) else None
