"""Turns a document to one of its many data sets, so that everything a single fit offers works on it."""

from dataclasses import replace

from fitscope.many.batch import Batch
from fitscope.progress import Progress
from fitscope.project.document import Fit
from fitscope.project.recording import record
from fitscope.project.setup import Setup
from fitscope.words import listed


def fit_of(batch: Batch, index: int, progress: Progress) -> tuple[Setup, Fit]:
    """The data set's setup and its fit. A fit repeats exactly, so only the table needs to be kept."""
    setup, results = batch.setup_of(index), batch.results
    if results.overall is None:
        return setup, record(setup, progress)
    row = results[index]
    options = replace(setup.options, method="lm", settings={}, project=False, max_steps=None)
    fit = record(replace(setup.starting_at(row.params), options=options), progress)
    note = (
        f"The global fit sets the shared {listed(results.shared)}. "
        "The errors here leave out that uncertainty; those in the table of all data sets include it."
    )
    judgement = fit.result.judgement
    if judgement.verdict.is_good and row.verdict and not row.verdict.is_good:
        judgement = results.overall
    result = replace(fit.result, judgement=replace(judgement, notes=(*judgement.notes, note)))
    return setup, replace(fit, setup=setup, result=result)
