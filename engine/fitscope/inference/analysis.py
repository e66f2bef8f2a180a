"""What the user wants read from a result. It changes no fit, so it never makes one stale."""

from dataclasses import dataclass

from fitscope.inference.uncertainty import LEVEL, check_level


@dataclass(frozen=True)
class Analysis:
    level: float = LEVEL
    confidence_band: bool = False
    prediction_band: bool = False
    derived: tuple[str, ...] = ()
    """Such as "half_life = ln(2)/k". Each may use those before it."""
    at_x: tuple[float, ...] = ()
    """Where y is to be read off the curve."""
    at_y: tuple[float, ...] = ()
    """The unknowns, whose x is to be read off the curve."""
    replicates: int = 1
    """How many measurements each of `at_y` is the mean of. Zero means that it is exact."""

    def __post_init__(self) -> None:
        check_level(self.level)
