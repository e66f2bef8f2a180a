"""The sum of squares on a grid over some parameters, with the others held or re-fitted in every cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.landscape.frame import Frame, indices_of
from fitscope.optimizers.batch import descend, solve_linear
from fitscope.problem import Problem
from fitscope.progress import Progress, portion

_CHUNK = 60_000
"""Cells times points evaluated between two chances to cancel."""
_STEPS = 12


@dataclass(frozen=True, eq=False)
class Grid:
    axes: tuple[Array, ...]
    values: Array
    """All the free parameters in each cell. Its first axes follow `axes`."""
    rss: Array
    """Infinite where the model is undefined or a bound is crossed."""


class Surveyor:
    """Makes ever finer grids. Re-fits start from the anchors, the last grid and each cell's neighbours."""

    def __init__(self, problem: Problem, frame: Frame, anchors: Sequence[Array], refit: bool) -> None:
        self._problem, self._frame, self._anchors = problem, frame, anchors
        self._spanned = indices_of(problem, frame.names)
        self._others = np.isin(np.arange(len(problem.names)), self._spanned, invert=True)
        self._refit = refit and bool(self._others.any())
        self._last: Grid | None = None

    @property
    def is_iterative(self) -> bool:
        """Whether each cell takes a descent, rather than one evaluation or one linear solve."""
        return self._refit and not self._holding(self._anchors[0][None]).linear.all()

    @np.errstate(all="ignore")
    def grid(self, size: int, progress: Progress) -> Grid:
        axes = tuple(np.linspace(low, high, size) for low, high in self._frame.spans)
        places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        values = np.tile(self._anchors[0], (*places.shape[:-1], 1))
        values[..., self._spanned] = places
        grid = Grid(axes, values, np.full(places.shape[:-1], np.inf))
        if not self.is_iterative:
            self._try(grid, values.copy(), progress)
        elif self._last is None:
            for count, anchor in enumerate(self._anchors):
                share = portion(progress, count / len(self._anchors), (count + 1) / len(self._anchors))
                self._try(grid, np.broadcast_to(anchor, values.shape), share, screen=False)
            for _ in range(3):
                self._learn_from_neighbours(grid, portion(progress, 1, 1))
        else:
            nearest = np.linspace(0, len(self._last.rss) - 1, size).round().astype(np.intp)
            self._try(grid, self._last.values[np.ix_(*[nearest] * len(axes))], portion(progress, 0, 0.6))
            self._learn_from_neighbours(grid, portion(progress, 0.6, 1))
        self._last = grid
        return grid

    def _learn_from_neighbours(self, grid: Grid, progress: Progress) -> None:
        size, count = len(grid.rss), 2 * grid.rss.ndim
        for turn in range(count):
            beside = np.arange(size) + (1 if turn % 2 else -1)
            seeds = grid.values.take(beside, axis=turn // 2, mode="clip")
            self._try(grid, seeds, portion(progress, turn / count, (turn + 1) / count))

    def _try(self, grid: Grid, seeds: Array, progress: Progress, *, screen: bool = True) -> None:
        """Starts each cell's other parameters from its seed, and keeps what improves on the cell."""
        problem, width = self._problem, len(self._others)
        values, rss, seeds = grid.values.reshape(-1, width), grid.rss.ravel(), seeds.reshape(-1, width)
        inside = ((values >= problem.lower) & (values <= problem.upper))[:, self._spanned].all(axis=1)
        cells = np.flatnonzero(inside)
        size = max(1, _CHUNK // problem.n_points)
        for first in range(0, len(cells), size):
            done = portion(progress, first / len(cells), first / len(cells))
            done(0.0)
            chunk = cells[first : first + size]
            starts = seeds[chunk][:, self._others]
            found, level = self._settle(values[chunk], starts, rss[chunk] if screen else np.inf, done)
            better: Indices = np.flatnonzero(level < rss[chunk])
            rss[chunk[better]] = level[better]
            values[np.ix_(chunk[better], np.flatnonzero(self._others))] = found[better]

    def _settle(
        self, cells: Array, starts: Array, to_beat: Array | float, progress: Progress
    ) -> tuple[Array, Array]:
        held = self._holding(cells)
        if self._refit:
            starts = solve_linear(held, starts)
        level = held.rss_of_each(starts)
        if self.is_iterative and len(hopeful := np.flatnonzero(level < 0.99 * to_beat)):
            members = held.members(hopeful)
            batch = descend(
                members, starts[hopeful], max_steps=_STEPS, tolerance=1e-3, project=True, progress=progress
            )
            starts[hopeful], level[hopeful] = batch.values, batch.rss
        return starts, level

    def _holding(self, cells: Array) -> Problem:
        return self._problem.holding({self._problem.names[i]: cells[:, i, None] for i in self._spanned})
