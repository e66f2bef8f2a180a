"""A project's many data sets: which they are, their results, and the one that is on show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from fitscope.many.results import ManyResult
from fitscope.many.sets import Entry, Selection, entries, fit_entries
from fitscope.progress import Progress
from fitscope.project.setup import Setup


@dataclass(frozen=True)
class Batch:
    selection: Selection
    setup: Setup
    """What was asked of every data set."""
    results: ManyResult
    shown: int | None = None
    """The data set that the document's own setup has been turned to."""

    @classmethod
    def fitted(cls, setup: Setup, selection: Selection, progress: Progress) -> Self:
        return cls(selection, setup, fit_entries(entries(setup, selection), selection.shared, progress))

    @cached_property
    def entries(self) -> list[Entry]:
        return entries(self.setup, self.selection)

    def setup_of(self, index: int) -> Setup:
        """The setup of one data set alone, with the shared parameters locked at their fitted values."""
        setup, params = self.entries[index].whole(), self.results[index].params
        for name in self.results.shared:
            setup = setup.with_parameter(name, start=params[name], locked=True)
        return setup
