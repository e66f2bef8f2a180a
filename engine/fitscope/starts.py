"""The kinds of starting point that a run can be given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array
from fitscope.options import DEFAULT_SEED
from fitscope.problem import Problem
from fitscope.progress import Progress, unwatched
lazy from fitscope.search import guess

_DRAWS = 100


@dataclass(frozen=True)
class Start:
    name: str
    label: str
    help: str
    find: Callable[[Problem, int, Progress], Array]

    def values(
        self, problem: Problem, seed: int = DEFAULT_SEED, progress: Progress = unwatched
    ) -> dict[str, float]:
        """A value for each free parameter, inside its bounds. It may take as long as a search."""
        with np.errstate(all="ignore"):
            found = np.clip(self.find(problem, seed, progress), problem.lower, problem.upper)
        return dict(zip(problem.names, found.tolist(), strict=True))


def _guessed(problem: Problem, seed: int, progress: Progress) -> Array:
    return guess(problem, {}, seed, progress)


def _random(problem: Problem, seed: int, progress: Progress) -> Array:
    """Uniform between two bounds, else standard normal, turned back at a bound; redrawn where undefined."""
    random, low, high = np.random.default_rng(seed), problem.lower, problem.upper
    for draw in range(_DRAWS):
        progress(draw / _DRAWS)
        normal = random.standard_normal(len(low))
        turned = np.where(
            normal < low, low + abs(normal), np.where(normal > high, high - abs(normal), normal)
        )
        values = np.where(np.isfinite(high - low), low + (high - low) * random.random(len(low)), turned)
        if np.isfinite(problem.rss(values)):
            break
    return values


STARTS: dict[str, Start] = {
    start.name: start
    for start in (
        Start("guessed", "Guessed", "Values worked out from the data.", _guessed),
        Start("zeros", "Zeros", "Every parameter starts at 0.", lambda p, *_: np.zeros(len(p.names))),
        Start("ones", "Ones", "Every parameter starts at 1.", lambda p, *_: np.ones(len(p.names))),
        Start("random", "Random", "Standard normal values, or uniform ones between two bounds.", _random),
    )
}
