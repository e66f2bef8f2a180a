"""What a run shows of itself: its steps, and how it ended."""

from dataclasses import dataclass
from enum import StrEnum

from fitscope.arrays import Array
from fitscope.optimizers.method import Point
from fitscope.problem import Problem


class Step:
    """One step of a run. Iteration 0 is the start."""

    __slots__ = ("_rss", "candidates", "evaluations", "iteration", "linearization", "problem", "values")

    def __init__(self, problem: Problem, iteration: int, point: Point, evaluations: int = 0) -> None:
        self.problem = point.problem or problem
        self.iteration = iteration
        self.values: Array = point.values
        self.candidates = point.candidates
        self.linearization = point.linearization
        self.evaluations = evaluations
        self._rss = point.rss

    @property
    def rss(self) -> float:
        if self._rss is None:
            self._rss = self.problem.rss(self.values)
        return self._rss

    @property
    def loss(self) -> float:
        return self.rss / (2 * self.problem.n_points)

    @property
    def params(self) -> dict[str, float]:
        return self.problem.curve.params(self.values)

    @property
    def essence(self) -> tuple[object, ...]:
        """What two steps share if they are the same."""
        return self.iteration, self.values, self.problem.curve.expression, self.rss, self.candidates

    def __repr__(self) -> str:
        return f"Step(iteration={self.iteration}, loss={self.loss:.6g}, params={self.params})"


class Ending(StrEnum):
    SETTLED = "settled"
    """The optimizer stopped by itself. That alone does not show that it is at a minimum."""
    STEP_LIMIT = "step-limit"
    STOPPED = "stopped"
    BLEW_UP = "blew-up"


@dataclass(frozen=True)
class Outcome:
    """A finished run, as the verdict needs to know it."""

    first: Step
    last: Step
    ending: Ending
    reason: str
    """Why it stopped, as a sentence."""
