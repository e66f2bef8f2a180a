"""Weighting and further analysis as options of a command."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, dataclass
from typing import Any

from fitscope.errors import InputError
from fitscope.inference.analysis import Analysis
from fitscope.inference.bootstrap import SAMPLES
from fitscope.inference.estimates import derived_estimates
from fitscope.inference.profile import why_no_intervals
from fitscope.inference.rounding import significant, span
from fitscope.inference.summary import Summary
from fitscope.inference.uncertainty import LEVEL, Interval
from fitscope.options import DEFAULT_SEED
from fitscope.problem.inputs import numbers_in
from fitscope.problem.weighting import Loss, Weighting, Weights, as_choice
from fitscope.result import Result


def add_inference_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("weighting")
    add = group.add_argument
    add("--weights", default=Weights.AUTO, metavar="KIND", help="none, sigma, relative or poisson")
    add("--scale-errors", action="store_true", help="rescale the errors by the reduced chi-square")
    add("--loss", default=Loss.SQUARED, metavar="NAME", help="a robust loss: huber, soft-l1 or cauchy")
    add("--loss-scale", type=float, metavar="SIZE", help="the residual at which it starts to discount")
    add = parser.add_argument_group("further results").add_argument
    add("--level", type=float, default=LEVEL, metavar="P", help=f"of every interval (default {LEVEL})")
    add("--profile", action="store_true", help="profile-likelihood intervals")
    add("--bootstrap", action="store_true", help="bootstrap intervals")
    add("--resamples", type=int, default=SAMPLES, metavar="N", help=f"for the bootstrap (default {SAMPLES})")
    add("--derive", action="append", default=[], metavar="FORMULA", help="such as 'half_life = ln(2)/k'")
    add("--y-at", action="append", default=[], metavar="X,...", help="read y off the curve at these x")
    add("--x-at", action="append", default=[], metavar="Y,...", help="read x off the curve at these y")
    add("--replicates", type=int, default=1, metavar="N", help="measurements behind each such y; 0 if exact")


def weighting_of(arguments: Namespace) -> Weighting:
    weights, loss = (
        as_choice("--weights", Weights, arguments.weights),
        as_choice("--loss", Loss, arguments.loss),
    )
    if arguments.loss_scale is not None and loss == Loss.SQUARED:
        raise InputError("--loss-scale belongs to a robust loss. Add --loss huber, soft-l1 or cauchy.")
    if weights not in (Weights.AUTO, Weights.SIGMA) and getattr(arguments, "sigma", None):
        raise InputError(f"Both --sigma and --weights {weights} are given. Choose one.")
    return Weighting(weights, loss, arguments.loss_scale, arguments.scale_errors)


def analysis_of(arguments: Namespace) -> Analysis:
    at_x, at_y = (numbers_in(" ".join(texts).replace(",", " ")) for texts in (arguments.y_at, arguments.x_at))
    return Analysis(
        arguments.level,
        derived=tuple(arguments.derive),
        at_x=at_x,
        at_y=at_y,
        replicates=arguments.replicates,
    )


@dataclass(frozen=True)
class Findings:
    """A result's summary, with the intervals that were asked for by method."""

    summary: Summary
    intervals: dict[str, dict[str, Interval]]
    notes: tuple[str, ...]

    def record(self) -> dict[str, Any]:
        """For JSON. Numbers may be infinite or NaN."""
        summary = self.summary
        return {
            "level": summary.level,
            "intervals": {e.name: [e.low, e.high] for e in summary.parameters},
            **{
                method: {name: list(ends) for name, ends in found.items()}
                for method, found in self.intervals.items()
            },
            "statistics": {figure.key: figure.value for figure in summary.statistics},
            "weighting": summary.weighting,
            "notes": list(self.notes),
            **{
                key: [asdict(row) for row in rows]
                for key in ("derived", "y_at_x", "x_at_y")
                if (rows := getattr(summary, key))
            },
        }

    def tables(self) -> list[list[list[str]]]:
        """Rows of text, each table with its heading first."""
        summary, label = self.summary, self.summary.interval_label
        estimates = [["Parameter", "Value", label, *(method.capitalize() for method in self.intervals), ""]]
        for e in summary.parameters + summary.derived:
            further = [
                span(e.value, *found[e.name]) if e.name in found else "" for found in self.intervals.values()
            ]
            estimates.append([e.name, e.text, e.interval_text, *further, e.note])
        tables = [estimates, [["Statistic", "Value"], *([f.label, f.text] for f in summary.statistics)]]
        for names, readings in ((("x", "y"), summary.y_at_x), (("y", "x"), summary.x_at_y)):
            if readings:
                rows = [[significant(r.given, 12), r.text, r.interval_text, r.note] for r in readings]
                tables.append([[f"At {names[0]}", names[1], label, ""], *rows])
        return tables


def findings_of(arguments: Namespace, result: Result) -> Findings:
    analysis, intervals = analysis_of(arguments), {}
    level = analysis.level
    derived_estimates(result, analysis.derived, level, strict=True)
    summary = result.summary(analysis)
    notes = summary.notes
    if reason := (arguments.profile or arguments.bootstrap) and why_no_intervals(result):
        return Findings(summary, {}, (*notes, reason))
    if arguments.profile:
        intervals["profile"] = {n: Interval(p.low, p.high) for n, p in result.profile(level=level).items()}
    if arguments.bootstrap:
        seed = getattr(arguments, "seed", None) or DEFAULT_SEED
        intervals["bootstrap"] = result.bootstrap(arguments.resamples, level=level, seed=seed).intervals
    return Findings(summary, intervals, notes)
