"""The user's work. Undo is the previous Document, and saving writes the current one."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from fitscope.equality import same
from fitscope.inference.analysis import Analysis
from fitscope.many.batch import Batch
from fitscope.options import Options
from fitscope.project.figure_style import FigureStyle
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.step import Step


@dataclass(frozen=True, eq=False)
class Fit:
    """A result, with the setup that it answers and a bounded sample of the steps that led to it."""

    setup: Setup
    result: Result
    history: tuple[Step, ...] = ()
    name: str = ""

    __eq__ = same


@dataclass(frozen=True)
class Rival:
    """A further entrant in a race: the document's setup with other options, or another formula."""

    options: Options
    formula: str = ""


@dataclass(frozen=True)
class View:
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Document:
    setup: Setup = field(default_factory=Setup)
    rivals: tuple[Rival, ...] = ()
    fits: tuple[Fit, ...] = ()
    """What the last run gave: the setup's own fit, then those of its rivals."""
    kept: tuple[Fit, ...] = ()
    view: View = field(default_factory=View)
    analysis: Analysis = field(default_factory=Analysis)
    figure: FigureStyle = field(default_factory=FigureStyle)
    notes: str = ""
    """A few sentences shown above the plot, such as what to watch in a lesson."""
    batch: Batch | None = None

    @property
    def fit(self) -> Fit | None:
        return self.fits[0] if self.fits else None

    @cached_property
    def is_stale(self) -> bool:
        """Whether the data, the model or a setting has changed since the fit."""
        return self.fit is not None and not self.fit.setup.asks_the_same_as(self.setup)

    @property
    def result(self) -> Result | None:
        """The fit's result, unless it is stale."""
        return None if self.fit is None or self.is_stale else self.fit.result

    def entrants(self) -> list[Setup]:
        own = self.setup
        return [
            own,
            *(replace(own, options=r.options, formula=r.formula or own.formula) for r in self.rivals),
        ]
