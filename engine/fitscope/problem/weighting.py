"""The choices of how much each point counts."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from fitscope.errors import InputError
lazy from fitscope.data import Dataset


class Weights(StrEnum):
    AUTO = "auto"
    """By sigma where there is one, and otherwise none."""
    NONE = "none"
    SIGMA = "sigma"
    RELATIVE = "relative"
    POISSON = "poisson"


class Loss(StrEnum):
    SQUARED = "squared"
    HUBER = "huber"
    SOFT_L1 = "soft-l1"
    CAUCHY = "cauchy"

    @property
    def label(self) -> str:
        return "soft L1" if self is Loss.SOFT_L1 else self.value.capitalize()


def as_choice[Choice: (Weights, Loss)](what: str, choices: type[Choice], given: object) -> Choice:
    if isinstance(given, choices):
        return given
    if not isinstance(given, str):
        raise InputError(f"{what} must be one of {', '.join(choices)}. Give each point's error as sigma.")
    try:
        return choices(given.lower().replace("_", "-"))
    except ValueError:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {given!r}.") from None


@dataclass(frozen=True)
class Weighting:
    weights: Weights = Weights.AUTO
    loss: Loss = Loss.SQUARED
    loss_scale: float | None = None
    """The residual at which a robust loss starts to discount. None means estimated from the data."""
    scale_errors: bool = False

    def keywords(self, dataset: Dataset) -> dict[str, Any]:
        """The keywords of `fit` that weight this data so. Those at their defaults are left out."""
        stated = {name: value for name, value in vars(self).items() if value != getattr(Weighting, name)}
        if self.loss == Loss.SQUARED:
            stated.pop("loss_scale", None)
        if self.weights in (Weights.AUTO, Weights.SIGMA):
            columns = {"sigma": dataset.sigma_values, "x_sigma": dataset.x_sigma_values}
            stated |= {name: column for name, column in columns.items() if column is not None}
        return stated
