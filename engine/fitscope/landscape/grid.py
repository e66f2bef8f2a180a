"""The sum of squares on a grid over some parameters, with the others held or re-fitted in every cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.landscape.frame import Frame, indices_of
from fitscope.optimizers.batch import damped_steps, descend, grams, solve_linear, unpinned
from fitscope.problem import Problem
from fitscope.progress import Progress, portion

_CHUNK = 60_000
"""Cells times points evaluated between two chances to cancel."""
_STEPS = 12
_TOLERANCE = 1e-3
_NEAR = 0.03
"""Shares of a cell's loss: what a re-fit may leave, and the most that one step is trusted to remove."""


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
            anchors = np.unique(self._anchors, axis=0)
            for count, anchor in enumerate(anchors):
                share = portion(progress, count / len(anchors), (count + 1) / len(anchors))
                self._try(grid, np.broadcast_to(anchor, values.shape), share, screen=False)
            for _ in range(3):
                self._learn_from_neighbours(grid, portion(progress, 1, 1))
        else:
            self._refine(grid, self._last, progress)
        self._last = grid
        return grid

    def _refine(self, grid: Grid, last: Grid, progress: Progress) -> None:
        """Where the last grid is smooth, the floor lies between its cells. Elsewhere valleys compete."""
        places, between = np.linspace(0, len(last.rss) - 1, len(grid.rss)), last.values
        below = np.minimum(places.astype(np.intp), len(last.rss) - 2)
        for axis in range(grid.rss.ndim):
            share = (places - below).reshape(-1, *[1] * (grid.rss.ndim - axis))
            between = between.take(below, axis) * (1 - share) + between.take(below + 1, axis) * share
        self._confirm(grid, between, portion(progress, 0, 0.3))
        is_rough = np.isinf(grid.rss)
        nearest = last.values[np.ix_(*[places.round().astype(np.intp)] * grid.rss.ndim)]
        self._try(grid, nearest, portion(progress, 0.3, 0.7), is_rough)
        beside = [np.roll(is_rough, shift, axis) for axis in range(is_rough.ndim) for shift in (-1, 0, 1)]
        self._learn_from_neighbours(grid, portion(progress, 0.7, 1), np.logical_or.reduce(beside))

    def _confirm(self, grid: Grid, seeds: Array, progress: Progress) -> None:
        """Fills in the cells whose seeds are so near the floor that one step reaches it."""
        values, rss, seeds = self._flat(grid.values), grid.rss.ravel(), self._flat(seeds)
        for chunk, _ in self._chunks(grid, True, progress):
            held, starts = self._holding(values[chunk]), seeds[chunk][:, self._others]
            gram = grams(held, starts)
            step = damped_steps(gram, 1e-9, unpinned(held, starts, gram))
            ends, level = np.clip(starts + step, held.lower, held.upper), gram[:, -1, -1]
            promised = -np.vecdot(step, gram[:, -1, :-1])
            if len(near := np.flatnonzero(promised < _NEAR * level)):
                reached = held.members(near).rss_of_each(ends[near])
                is_kept = np.abs(level[near] - promised[near] - reached) < _TOLERANCE * reached
                cells = chunk[near[is_kept]]
                rss[cells], values[np.ix_(cells, self._others)] = reached[is_kept], ends[near[is_kept]]

    def _learn_from_neighbours(self, grid: Grid, progress: Progress, where: Mask | bool = True) -> None:
        size, count = len(grid.rss), 2 * grid.rss.ndim
        for turn in range(count):
            beside = np.arange(size) + (1 if turn % 2 else -1)
            seeds = grid.values.take(beside, axis=turn // 2, mode="clip")
            self._try(grid, seeds, portion(progress, turn / count, (turn + 1) / count), where)

    def _flat(self, cells: Array) -> Array:
        return cells.reshape(-1, len(self._others))

    def _chunks(
        self, grid: Grid, where: Mask | bool, progress: Progress
    ) -> Iterator[tuple[Indices, Progress]]:
        """The cells among `where` that lie inside the bounds, a few at a time."""
        problem, values = self._problem, self._flat(grid.values)
        inside = ((values >= problem.lower) & (values <= problem.upper))[:, self._spanned].all(axis=1)
        cells, size = np.flatnonzero(inside & np.ravel(where)), max(1, _CHUNK // problem.n_points)
        for first in range(0, len(cells), size):
            done = portion(progress, first / len(cells), first / len(cells))
            done(0.0)
            yield cells[first : first + size], done

    def _try(
        self, grid: Grid, seeds: Array, progress: Progress, where: Mask | bool = True, *, screen: bool = True
    ) -> None:
        """Starts each cell's other parameters from its seed, and keeps what improves on the cell."""
        values, rss, seeds = self._flat(grid.values), grid.rss.ravel(), self._flat(seeds)
        for chunk, done in self._chunks(grid, where, progress):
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
                members,
                starts[hopeful],
                max_steps=_STEPS,
                tolerance=_TOLERANCE,
                project=True,
                progress=progress,
            )
            starts[hopeful], level[hopeful] = batch.values, batch.rss
        return starts, level

    def _holding(self, cells: Array) -> Problem:
        return self._problem.holding({self._problem.names[i]: cells[:, i, None] for i in self._spanned})
