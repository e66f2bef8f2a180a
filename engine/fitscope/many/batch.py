"""A project's many data sets: which they are, their results, and the one that is on show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fitscope.data import Dataset
from fitscope.data.dataset import ROLES
from fitscope.many.results import ManyResult
from fitscope.many.sets import Entry, Selection, entries
from fitscope.progress import Progress
from fitscope.project.setup import Setup
lazy from fitscope.many.tables import fit_entries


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

    def turned_back(self, setup: Setup) -> Setup:
        """The document's `setup` without what showing one data set did to it, but with the user's edits."""
        entry = None if self.shown is None else self.entries[self.shown]
        if self.shown is None or entry is None or entry.setup is None:
            return setup
        for name in self.results.shared:
            if setup.parameter(name).start == self.results[self.shown].params[name]:
                before = self.setup.parameter(name)
                setup = setup.with_parameter(name, start=before.start, locked=before.locked)
        if setup.not_columns == entry.setup.not_columns:
            setup = replace(setup, not_columns=self.setup.not_columns)
        data, whole = setup.dataset, entry.setup.dataset
        if data.table.source != whole.table.source:
            return setup
        if self.selection.columns and self.setup.dataset.y in data.table.names and data.y == entry.y:
            data = replace(data, y=self.setup.dataset.y)
        if entry.rows is not None and self.selection.group in data.table.names:
            labels, fitted = (d.table.column(self.selection.group).values for d in (data, whole))
            elsewhere = whole.excluded if np.array_equal(labels, fitted, equal_nan=True) else False
            is_shown = labels == fitted[entry.rows[0]]
            excluded = np.where(is_shown, data.excluded, elsewhere)
            data = replace(data, excluded=excluded)
        return replace(setup, dataset=data)

    def brought_up_to_date(self, setup: Setup) -> Self:
        """With the setup and the files as the document now has them. The results may not answer them."""
        setup = self.turned_back(setup)
        selection = self.selection.with_edits(setup.dataset)
        pairs = zip(self.selection.files, selection.files, strict=True)
        if selection.files and all(_roles(old.dataset) == _roles(new.dataset) for old, new in pairs):
            setup = replace(setup, dataset=self.setup.dataset)
        return replace(self, selection=selection, setup=setup)

    def answers(self, setup: Setup) -> bool:
        """Whether the results still hold for the document's `setup`."""
        now = self.brought_up_to_date(setup)
        return now.selection == self.selection and now.setup.asks_the_same_as(self.setup)


def _roles(dataset: Dataset | None) -> list[str | None]:
    return [getattr(dataset, role, None) for role in ROLES]
