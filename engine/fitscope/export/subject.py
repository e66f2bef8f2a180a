"""What an export is made from."""

from functools import cached_property

from fitscope.arrays import Indices
from fitscope.data import Dataset
from fitscope.drawing import Viewport
from fitscope.errors import InputError
from fitscope.inference.summary import Summary
from fitscope.progress import Progress, unwatched
from fitscope.project.document import Document, Fit
from fitscope.project.recording import as_document
lazy from fitscope.library import Component, components


class Subject:
    """A document whose fit is up to date. `zoom` is what the window's plot shows of it."""

    def __init__(
        self, work: Document | Fit, progress: Progress = unwatched, zoom: Viewport | None = None
    ) -> None:
        self.document, self.progress, self.zoom = as_document(work), progress, zoom
        if self.document.fit is None:
            raise InputError("There is no fit to export yet.")
        if self.document.is_stale:
            raise InputError("The data or the model has changed since the fit. Fit again, then export.")
        self.fit: Fit = self.document.fit
        self.result = self.fit.result
        self.dataset: Dataset = self.fit.setup.dataset

    @cached_property
    def summary(self) -> Summary:
        return self.result.summary(self.document.analysis, self.progress)

    @cached_property
    def components(self) -> list[Component]:
        return components(self.result, self.progress)

    @property
    def rows(self) -> Indices:
        """The rows of the data that were fitted."""
        return self.result.problem.rows

    @property
    def warning(self) -> str:
        """The verdict's headline, where the fit must not pass for a good one."""
        return "" if self.result.verdict.is_good else self.result.judgement.headline
