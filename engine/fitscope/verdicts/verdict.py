"""The verdicts, and the evidence and cures that come with one. Plain data, so a project can save it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    BEST = "best"
    CONVERGED = "converged"
    LOCAL_MINIMUM = "local-minimum"
    FLAT_VALLEY = "flat-valley"
    UNFINISHED = "unfinished"
    DIVERGED = "diverged"
    UNDETERMINED = "undetermined"

    @property
    def is_good(self) -> bool:
        return self in (Verdict.BEST, Verdict.CONVERGED)


class Remedy(StrEnum):
    GO_TO_BETTER = "go-to-better"
    RETRY = "retry"
    """Run again from the same start, with `Cure.values` as settings."""
    CONTINUE = "continue"
    LOCK = "lock"
    """Lock the parameters in `Cure.values` and fit again."""


@dataclass(frozen=True)
class Cure:
    remedy: Remedy
    label: str
    values: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    headline: str
    """A few words, as a sentence: "Stuck in a local minimum."."""
    evidence: str
    """The numbers behind the verdict, and what to do next."""
    cures: tuple[Cure, ...] = ()
    notes: tuple[str, ...] = ()
    """Further findings, each a sentence: a parameter on a bound, a pattern in the residuals."""
    undetermined: tuple[str, ...] = ()
    """The free parameters that the data does not pin down. Their errors are infinite."""

    @property
    def message(self) -> str:
        return " ".join([self.headline, self.evidence, *self.notes])
