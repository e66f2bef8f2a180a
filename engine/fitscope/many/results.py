"""The answers for many data sets, as a table. Plain data, so a project can save it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.equality import same
from fitscope.project.atomic import replacing
from fitscope.result import Result
from fitscope.verdicts.verdict import Judgement, Verdict
from fitscope.words import counted
lazy from fitscope.export.sheets import delimited

FAILED = "failed"
"""What stands in place of the verdict of a data set that could not be fitted."""


@dataclass(frozen=True)
class Row:
    """The answer for one data set. Where it could not be fitted there is no verdict, and a reason."""

    message: str
    verdict: Verdict | None = None
    params: Mapping[str, float] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)
    rss: float = math.nan
    n_points: int = 0

    @classmethod
    def of(cls, result: Result) -> Row:
        points = result.problem.n_points
        return cls(result.message, result.verdict, result.params, result.errors, result.rss, points)

    def numbers(self, names: Sequence[str]) -> list[list[float]]:
        """The values of these parameters, and their errors."""
        return [[found.get(name, math.nan) for name in names] for found in (self.params, self.errors)]


@dataclass(frozen=True, eq=False)
class ManyResult:
    """One entry for each data set, in the order given. A set that could not be fitted has NaNs."""

    labels: tuple[str, ...]
    names: tuple[str, ...]
    values: Array
    """A row for each data set, and a column for each of `names`."""
    standard_errors: Array
    rss: Array
    n_points: Indices
    verdicts: tuple[Verdict | None, ...]
    messages: tuple[str, ...]
    shared: tuple[str, ...] = ()
    overall: Judgement | None = None
    """The verdict on a global fit as a whole."""

    __eq__ = same

    @classmethod
    def of_rows(cls, labels: Sequence[str], names: tuple[str, ...], rows: Sequence[Row]) -> ManyResult:
        numbers = np.reshape([row.numbers(names) for row in rows], (len(rows), 2, len(names)))
        return cls(
            tuple(labels),
            names,
            numbers[:, 0],
            numbers[:, 1],
            np.array([row.rss for row in rows]),
            np.array([row.n_points for row in rows], dtype=np.intp),
            tuple(row.verdict for row in rows),
            tuple(row.message for row in rows),
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> Row:
        params, errors = (
            dict(zip(self.names, table[index].tolist(), strict=True))
            for table in (self.values, self.standard_errors)
        )
        rss, points = float(self.rss[index]), int(self.n_points[index])
        return Row(self.messages[index], self.verdicts[index], params, errors, rss, points)

    def __repr__(self) -> str:
        return f"ManyResult({self.summary})"

    @property
    def params(self) -> dict[str, Array]:
        return dict(zip(self.names, self.values.T, strict=True))

    @property
    def errors(self) -> dict[str, Array]:
        return dict(zip(self.names, self.standard_errors.T, strict=True))

    @property
    def good(self) -> Mask:
        """Which data sets have the verdict `best` or `converged`."""
        return np.array([verdict is not None and verdict.is_good for verdict in self.verdicts], dtype=bool)

    @property
    def label_numbers(self) -> Array | None:
        """The labels as numbers, if all of them are: the concentrations that label groups, say."""
        try:
            return np.array(self.labels, dtype=np.float64)
        except ValueError:
            return None

    @property
    def summary(self) -> str:
        """Such as "12 data sets: 11 best, 1 failed"."""
        counts = ", ".join(f"{n:,} {v or FAILED}" for v, n in Counter(self.verdicts).most_common())
        return f"{counted(len(self), 'data set')}: {counts}"

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Writes `table`, so that no label can become a formula in a spreadsheet."""
        with replacing(path) as file:
            file.write(delimited(self.table()).encode())

    def table(self) -> dict[str, Array | list[str]]:
        """The columns of a table with a line for each data set. No title can be a parameter's name."""
        columns: dict[str, Array | list[str]] = {"data set": list(self.labels)}
        columns["fit verdict"] = [str(verdict or FAILED) for verdict in self.verdicts]
        for name, values, errors in zip(self.names, self.values.T, self.standard_errors.T, strict=True):
            columns |= {name: values, f"error of {name}": errors}
        columns |= {"sum of squares": self.rss, "points used": self.n_points.astype(np.float64)}
        return columns | {"fit message": list(self.messages)}
