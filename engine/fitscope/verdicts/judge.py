"""Gives a finished run its verdict."""

from fitscope.options import Options
from fitscope.progress import Progress
from fitscope.result import Result
from fitscope.step import Ending, Outcome
from fitscope.verdicts.verdict import Judgement, Verdict


def judge(outcome: Outcome, options: Options, progress: Progress) -> Result:
    verdict, headline = {
        Ending.SETTLED: (Verdict.CONVERGED, "Converged."),
        Ending.BLEW_UP: (Verdict.DIVERGED, "Diverged."),
    }.get(outcome.ending, (Verdict.UNFINISHED, "Not finished."))
    return Result(outcome.last, options.method, Judgement(verdict, headline, outcome.reason))
