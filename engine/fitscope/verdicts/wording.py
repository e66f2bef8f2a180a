"""The words of each verdict, and the cures offered with it."""

from collections.abc import Sequence

import numpy as np

from fitscope.verdicts.freedom import Freedom
from fitscope.verdicts.path import Path
from fitscope.verdicts.site import Site
from fitscope.verdicts.verdict import Cure, Judgement, Remedy, Verdict
from fitscope.words import listed

GO = Cure(Remedy.GO_TO_BETTER, "Go to the better fit")
CONTINUE = Cure(Remedy.CONTINUE, "Continue")
UNCHECKED = "No other minimum was looked for."
SEARCHED = "A wide search found no better fit."
EXACT = "The curve passes through every point."
LOCKED = "No parameter is free, so nothing was fitted."
PROVED = "The model is linear in its parameters, so no better fit exists."


def apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    digits = next((n for n in range(3, 17) if f"{first:.{n - 1}g}" != f"{second:.{n - 1}g}"), 3)
    digits = max(digits, min(6, len(f"{max(abs(first), abs(second)):.0f}")))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def quantity(site: Site) -> str:
    """What is minimised, in words."""
    return "minimised sum" if site.problem.misfit else "sum of squares"


def _fall(here: Site, there: Site) -> str:
    return "from {} to {}".format(*apart(here.rss, there.rss))


def at_minimum(site: Site, reason: str, assurance: str, notes: tuple[str, ...]) -> Judgement:
    evidence = f"The {quantity(site)} is {site.rss:.6g}. {reason} {assurance}".replace("  ", " ")
    if assurance == UNCHECKED:
        return Judgement(Verdict.CONVERGED, "At a minimum.", evidence, (), notes)
    return Judgement(
        Verdict.BEST, "Nothing to fit." if assurance == LOCKED else "Best fit found.", evidence, (), notes
    )


def undetermined(site: Site, freedom: Freedom, assurance: str, notes: tuple[str, ...]) -> Judgement:
    values = dict(zip(site.problem.names, site.values.tolist(), strict=True))
    causes = []
    if len(freedom.redundant) == 1:
        causes.append(f"{freedom.redundant[0]} has no effect on the curve here.")
    elif freedom.redundant:
        causes.append(f"Other values of {listed(freedom.redundant)} give the very same curve.")
    if freedom.runaway:
        causes.append(f"The fit stays as good, within the noise, as {freedom.locks[-1]} runs to infinity.")
    advice = f"Lock {listed(freedom.locks)}, simplify the model or add data."
    if freedom.overflowed:
        causes.append(f"{freedom.overflowed[0]} has reached the limit of a floating-point number.")
        assurance, advice = "", _nearer_origin(site) or advice
    return Judgement(
        Verdict.UNDETERMINED,
        f"The data does not determine {listed(freedom.names)}.",
        " ".join(filter(None, [*causes, assurance, advice])),
        (Cure(Remedy.LOCK, f"Lock {listed(freedom.locks)}", {name: values[name] for name in freedom.locks}),),
        notes,
        freedom.names,
    )


def _nearer_origin(site: Site) -> str | None:
    """Far from x = 0, as in years or Unix time, an exponential needs an amplitude beyond any float."""
    for name in site.problem.curve.model.variables:
        x = site.problem.variables[name]
        if 0 < np.ptp(x) < abs(first := float(x.min())):
            shifted = f"{name} {'-' if first > 0 else '+'} {abs(first):.12g}"
            return f"The data lies far from {name} = 0: write ({shifted}) in place of {name}."
    return None


def local_minimum(here: Site, better: Site, path: Path, reason: str) -> Judgement:
    was, becomes = apart(*path.positions[[0, -1]])
    if path.summit is None:
        headline, between = "Stuck on a plateau.", "but no slope here points that way"
    else:
        headline, between = "Stuck in a local minimum.", "beyond a barrier"
    evidence = (
        f"The {quantity(here)} falls {_fall(here, better)} at {path.name} = {becomes} (now {was}), {between}."
    )
    return Judgement(Verdict.LOCAL_MINIMUM, headline, f"{evidence} {reason} Go to the better fit.", (GO,))


def flat_valley(here: Site, better: Site, path: Path, reason: str, notes: tuple[str, ...]) -> Judgement:
    was, becomes = apart(*path.positions[[0, -1]])
    evidence = (
        f"The curve looks right, but the {quantity(here)} falls {_fall(here, better)}, with no barrier, "
        f"as {path.name} goes from {was} to {becomes} and the others follow. {reason} Go to the better fit."
    )
    return Judgement(Verdict.FLAT_VALLEY, "Stalled in a flat valley.", evidence, (GO,), notes)


def unfinished(
    here: Site, lower: Site, reason: str, cures: tuple[Cure, ...], notes: tuple[str, ...]
) -> Judgement:
    headline = "Not finished." if CONTINUE in cures else "Stalled short of a minimum."
    advice = " or ".join(cure.label[0].lower() + cure.label[1:] for cure in cures)
    evidence = (
        f"{reason} The {quantity(here)} can still fall {_fall(here, lower)}. {advice[0].upper()}{advice[1:]}."
    )
    return Judgement(Verdict.UNFINISHED, headline, evidence, cures, notes)


def unsearched(reason: str) -> Judgement:
    evidence = f"{reason} The search for a better fit had not ended. Continue to finish it."
    return Judgement(Verdict.UNFINISHED, "Not finished.", evidence, (CONTINUE,))


def plateau(names: Sequence[str], reason: str) -> Judgement:
    evidence = (
        f"The loss does not respond to {listed(names)} here, so no slope shows the way. {reason} "
        "Start elsewhere, or use the automatic method."
    )
    return Judgement(Verdict.UNFINISHED, "Stalled on a plateau.", evidence)


def diverged(cause: str, rate: float | None, limit: float | None, retry: float | None) -> Judgement:
    parts, cures = [cause], []
    if rate and limit and rate > limit:
        parts.append(misjudged_rate(rate, limit))
    elif rate and retry:
        parts.append(f"The learning rate, {rate:.5g}, makes steps too long for this model.")
    if retry:
        parts.append(f"Retry at {retry:g}.")
        cures.append(retry_at(retry))
    else:
        parts.append("Start elsewhere, set bounds, or use the automatic method.")
    return Judgement(Verdict.DIVERGED, "Diverged.", " ".join(parts), tuple(cures))


def retry_at(rate: float) -> Cure:
    return Cure(Remedy.RETRY, f"Retry at rate {rate:g}", {"learning_rate": rate})


def misjudged_rate(rate: float, limit: float) -> str:
    side = "above" if rate > limit else "far below"
    return f"The learning rate, {rate:.5g}, is {side} the largest stable one, {limit:.5g}."


def slowness(condition: float) -> str:
    shown = f"{condition:,.0f}" if condition < 1e6 else np.format_float_scientific(condition, 1, trim="-")
    return (
        f"Progress is slow because the problem is badly conditioned (condition number {shown}); "
        "Levenberg-Marquardt copes far better."
    )
