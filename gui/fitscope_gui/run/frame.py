"""What the plots show at one moment. Frames are frozen, so they cross threads safely."""

from dataclasses import dataclass, replace

from fitscope.history import Trace
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.step import Step


@dataclass(frozen=True, eq=False)
class Track:
    """One entrant's run so far."""

    setup: Setup
    trace: Trace
    seconds: float = 0.0
    marks: tuple[tuple[int, str], ...] = ()
    """The iterations at which a setting was changed, and to what."""
    result: Result | None = None

    @property
    def step(self) -> Step:
        return self.trace.steps[-1]


@dataclass(frozen=True, eq=False)
class Frame:
    tracks: tuple[Track, ...] = ()
    """The document's own fit, then its rivals. Each is drawn in the series colour of its index."""
    is_live: bool = False
    """Whether more frames follow at once, so that drawing must be cheap."""

    @property
    def longest(self) -> Trace | None:
        return max((t.trace for t in self.tracks), key=lambda trace: trace.steps[-1].iteration, default=None)

    @property
    def last_iteration(self) -> int:
        return max((track.step.iteration for track in self.tracks), default=0)

    def until(self, iteration: int) -> Frame:
        return replace(self, tracks=tuple(replace(t, trace=t.trace.until(iteration)) for t in self.tracks))
