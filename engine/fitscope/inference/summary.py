"""A result as plain data. The window, the command and the reports all show this."""

import math
from dataclasses import dataclass

from fitscope.errors import InputError
from fitscope.inference.analysis import Analysis
from fitscope.inference.calibration import Reading
from fitscope.inference.description import discounted_sentence
from fitscope.inference.estimates import Estimate, derived_estimates, parameter_estimates
from fitscope.inference.profile import untrustworthy, why_no_intervals
from fitscope.inference.rounding import near_one, significant
from fitscope.progress import Progress, portion
lazy from fitscope.result import Result

_EXPLANATIONS = {
    "rss": (
        "RSS",
        "The sum of squared residuals, each divided by its sigma if there is one. Lower is closer.",
    ),
    "r_squared": (
        "R²",
        "The share of y's variance that the curve explains. A wrong model can also come near 1.",
    ),
    "rmse": ("RMSE", "The typical miss, in y's unit: the root of the squared misses per degree of freedom."),
    "reduced_chi_square": (
        "Reduced χ²",
        "Weighted squared residuals per degree of freedom. Near 1 if the model and the sigmas are right.",
    ),
    "adjusted_r_squared": ("Adjusted R²", "R² with a penalty for each parameter."),
    "aicc": (
        "AICc",
        "Misfit plus a penalty for parameters. Among fits of the same data, the lowest predicts best.",
    ),
    "bic": ("BIC", "Like AICc, but stricter on extra parameters. Lower is better."),
    "n_points": ("Points", "The rows that the fit used."),
    "degrees_of_freedom": ("Degrees of freedom", "The points, less the parameters that they determine."),
}


@dataclass(frozen=True)
class Figure:
    key: str
    """Its name in `Result.statistics`."""
    label: str
    value: float
    text: str
    explanation: str


@dataclass(frozen=True)
class Summary:
    level: float
    parameters: tuple[Estimate, ...]
    statistics: tuple[Figure, ...]
    weighting: str
    notes: tuple[str, ...]
    """What to know before quoting the errors, beyond what the verdict's message says."""
    derived: tuple[Estimate, ...]
    y_at_x: tuple[Reading, ...]
    x_at_y: tuple[Reading, ...]

    @property
    def interval_label(self) -> str:
        return f"{100 * self.level:g}% interval"


def summarize(result: Result, analysis: Analysis, progress: Progress) -> Summary:
    level = analysis.level
    notes = [
        _caution(result, level, portion(progress, 0.0, 0.0)),
        discounted_sentence(result.uncertainty.scatter),
    ]
    try:
        y_at_x = result.y_at(analysis.at_x, level=level) if analysis.at_x else []
        asked = analysis.at_y
        x_at_y = (
            result.x_at(asked, level=level, replicates=analysis.replicates, progress=progress)
            if asked
            else []
        )
    except InputError as error:
        y_at_x, x_at_y = [], []
        notes.append(str(error))
    return Summary(
        level,
        tuple(parameter_estimates(result, level)),
        tuple(_figure(key, getattr(result.statistics, key)) for key in _EXPLANATIONS),
        result.weighting,
        tuple(filter(None, notes)),
        tuple(derived_estimates(result, analysis.derived, level, strict=False)),
        tuple(y_at_x),
        tuple(x_at_y),
    )


def _figure(key: str, value: float) -> Figure:
    label, explanation = _EXPLANATIONS[key]
    if isinstance(value, int):
        text = f"{value:,}"
    elif key in ("aicc", "bic") and abs(value) < 1e9:
        text = f"{value:.2f}"
    else:
        text = near_one(value) if key.endswith("r_squared") else significant(value, 5)
    return Figure(key, label, value, text, explanation)


def _caution(result: Result, level: float, progress: Progress) -> str | None:
    if not result.verdict.is_good and result.verdict != "undetermined":
        return "These errors describe where the run ended, which is not the best fit. Do not quote them."
    if names := untrustworthy(result, level, progress):
        return (
            f"The ± errors mislead for {', '.join(names)}: the loss is lopsided there, or a bound is near. "
            "Quote profile or bootstrap intervals instead."
        )
    if math.inf in result.errors.values() and not why_no_intervals(result):
        return "A profile interval may still limit a parameter whose error is infinite."
    return None
