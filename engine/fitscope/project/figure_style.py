"""How the user wants the exported figure to look."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from fitscope.errors import InputError

LIMITS = {"width": (40, 500), "height": (30, 500), "dpi": (50, 1200), "font_size": (5, 30)}


class LegendPlace(StrEnum):
    AUTO = "automatic"
    """Wherever it hides least."""
    TOP_RIGHT = "top right"
    TOP_LEFT = "top left"
    BOTTOM_RIGHT = "bottom right"
    BOTTOM_LEFT = "bottom left"
    BESIDE = "beside the plot"
    NONE = "none"


@dataclass(frozen=True)
class FigureStyle:
    """The size is in millimetres, and the font's in points."""

    title: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The user's wording, by the text that it replaces on an axis or in the legend."""
    legend: LegendPlace = LegendPlace.AUTO
    residuals: bool = True
    components: bool = False
    parameters: bool = False
    excluded: bool = True
    zoomed: bool = False
    """Whether to show what the window's plot does, rather than all of the data."""
    width: int = 140
    height: int = 100
    dpi: int = 300
    font_size: int = 9

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"The figure's {name.replace('_', ' ')} must be from {low} to {high}.")

    def worded(self, text: str) -> str:
        return self.labels.get(text, text)
