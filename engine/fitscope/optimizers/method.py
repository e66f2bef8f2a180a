"""The stepping interface that every optimizer implements."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fitscope.arrays import Array
from fitscope.problem import Linearization, Objective, Problem


class Point(NamedTuple):
    """Where one step ended. `values` is never changed afterwards."""

    values: Array
    rss: float | None
    """None where the optimizer did not need it; it is then computed if anybody asks."""
    linearization: Linearization | None = None
    candidates: Array | None = None
    """Other values still in the running, one to a row, for the window to show."""
    problem: Problem | None = None
    """The problem that `values` belongs to, where the optimizer recast the one it was given."""


Points = Generator[Point, None, str]
"""An optimizer yields one Point a step, and returns a sentence on why it stopped."""

Settings = Mapping[str, float | None]
"""An optimizer reads these afresh at each step, since the user may change them in mid-run."""


def number(settings: Settings, name: str) -> float:
    """A setting that has a default, and so is never automatic."""
    value = settings[name]
    assert value is not None
    return value


@dataclass(frozen=True)
class Setting:
    """A knob of an optimizer. The window builds its controls from this."""

    name: str
    label: str
    help: str
    default: float | None
    """None means chosen automatically."""
    lowest: float = 0.0
    highest: float = float("inf")
    whole: bool = False
    positive: bool = False
    """Whether zero itself is refused."""


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    help: str
    run: Callable[[Objective, Array, Settings], Points]
    settings: tuple[Setting, ...] = ()
    max_steps: int = 10_000
