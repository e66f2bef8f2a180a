"""Applies a verdict's cure to a document, and picks the winner of a race."""

from dataclasses import replace

from fitscope.optimizers.method import Point
from fitscope.project.document import Document, Fit, Rival
from fitscope.project.setup import Setup
from fitscope.step import Step
from fitscope.verdicts.verdict import Cure, Remedy


def at_better(fit: Fit) -> Fit:
    """The better fit that the search found, as one last step of the run."""
    better = fit.result.better
    assert better is not None
    jump = Step(better.problem, fit.result.n_steps + 1, Point(better.values, better.step.rss))
    return replace(
        fit, setup=fit.setup.starting_at(better.params), result=better, history=(*fit.history, jump)
    )


def cured(setup: Setup, cure: Cure) -> Setup:
    """The setup to run again, for a cure that retries or locks."""
    if cure.remedy is Remedy.RETRY:
        return replace(
            setup, options=replace(setup.options, settings={**setup.options.settings, **cure.values})
        )
    for name, value in cure.values.items():
        setup = setup.with_parameter(name, start=value, locked=True, tie="")
    return setup


def promoted(document: Document, index: int) -> Document:
    """With entrant `index` of a race as the document's own fit, and that one as a rival in its place."""
    entrants, fits = document.entrants(), list(document.fits)
    entrants[0], entrants[index] = entrants[index], entrants[0]
    if index < len(fits):
        fits[0], fits[index] = fits[index], fits[0]
    own, *others = entrants
    rivals = tuple(Rival(s.options, "" if s.formula == own.formula else s.formula) for s in others)
    return replace(document, setup=own, rivals=rivals, fits=tuple(fits))
