"""What an optimizer sees of a problem."""

from typing import Protocol

from fitscope.arrays import Array, Indices
from fitscope.problem.linearization import Linearization


class Objective(Protocol):
    """A sum of squares over a box of parameters. Outside the model's domain it is NaN or infinite."""

    @property
    def lower(self) -> Array: ...

    @property
    def upper(self) -> Array: ...

    @property
    def n_points(self) -> int: ...

    @property
    def data_norm(self) -> float:
        """The length of the weighted y: eps times this is the rounding error of the residuals."""

    def rss(self, values: Array) -> float: ...

    def loss_and_gradient(self, values: Array, rows: Indices | None = None) -> tuple[float, Array]:
        """The loss rss/(2n) and its gradient, over all points or over a mini-batch."""

    def linearize(self, values: Array) -> Linearization: ...
