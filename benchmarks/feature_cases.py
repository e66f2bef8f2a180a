"""The files on which features.py times each feature."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fitscope.problem.weighting import Loss, Weighting
from window import SCRATCH

FOLDER = Path(SCRATCH.name)
GROWTH = "top/(1 + exp(-(x - m)/w)) + slope*x + c"
PEAKS = " + ".join(f"h{i}/(1 + ((x - m{i})/g{i})^2)" for i in range(16)) + " + slope*x + c"


@dataclass(frozen=True)
class Case:
    title: str
    points: int
    formula: str = GROWTH
    weighting: Weighting = field(default_factory=Weighting)
    options: tuple[str, ...] = ()
    """For the command."""
    sets: int = 1

    @property
    def path(self):
        return FOLDER / f"{self.sets}x{self.points}.csv"

    def write(self):
        random = np.random.default_rng(5)
        x = np.sort(random.uniform(300, 700, self.points))
        if self.formula is GROWTH:
            heights = np.linspace(40, 20, self.sets)[:, None]
            y = heights / (1 + np.exp(-(x - 480) / 25))
        else:
            places = np.linspace(320, 680, 16) + random.uniform(-5, 5, 16)
            y = sum(random.uniform(10, 40) / (1 + ((x - m) / random.uniform(1, 4)) ** 2) for m in places)
        y = y + 0.01 * x + random.normal(0, 0.5, (self.sets, self.points))
        if self.weighting.loss is not Loss.SQUARED:
            y[:, ::20] += random.uniform(5, 50, y[:, ::20].shape)
        names = ["signal", *(f"signal{i}" for i in range(2, self.sets + 1))]
        header = ",".join(["wavelength", *names])
        np.savetxt(self.path, np.vstack([x, y]).T, "%.6f", ",", header=header, comments="")


ONE_SET = {
    "small": Case("200 points", 200),
    "long": Case("1,000,000 points", 1_000_000),
    "wide": Case("50 parameters", 3_000, PEAKS),
    "robust": Case(
        "Cauchy loss, 100,000 points", 100_000, GROWTH, Weighting(loss=Loss.CAUCHY), ("--loss", "cauchy")
    ),
}
SETS = {
    "few": Case("20 sets of 64 points", 64, options=("--y", "all"), sets=20),
    "many": Case("1,000 sets of 64 points", 64, options=("--y", "all"), sets=1_000),
}
