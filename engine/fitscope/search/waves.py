"""The periodic parts of a formula, and the frequencies that the data suggests for them.

A frequency is counted in cycles across the whole record, which is the same in any units.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node, derivative, evaluate, is_linear, ordered, substitute, symbol
from fitscope.formula.expression import ZERO
from fitscope.problem import Problem
from fitscope.search.structure import addends, factors, varies

PERIODS = {"sin": 2 * math.pi, "cos": 2 * math.pi, "tan": math.pi, "floor": 1.0, "ceil": 1.0}
_PEAKS = 8
_BEYOND_NYQUIST = 8
"""Unevenly spaced points can show frequencies above their mean Nyquist limit: look this much further."""
_ALIAS_HANDICAP = 25.0
"""The fall in chi-square that a frequency above the Nyquist limit must earn; noise alone earns less."""
_QUICK_CYCLES = 5000
_MOST_CYCLES = 2**19


class Lines(NamedTuple):
    """The peaks of a periodogram, strongest first."""

    cycles: Array
    shares: Array
    """Of the variance."""
    faster: float
    """The share of the variance at frequencies beyond those looked at."""


class Axis:
    """What a wave's phase is proportional to: usually x, but also x^2 or log(x)."""

    def __init__(self, carrier: Node, problem: Problem) -> None:
        self._carrier = carrier
        along = self._along(problem)
        gaps = np.diff(along)
        if (gaps < 0).any():
            gaps = np.diff(np.sort(along))
        self._low, self._span = along.min(), np.ptp(along) or 1.0
        gaps = gaps[:: 1 + len(gaps) // 4096 | 1]
        gaps = gaps[gaps > 1e-12 * self._span]
        step = float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else self._span
        self.nyquist = float(self._span / step / 2)
        is_even = bool((np.abs(gaps / step - np.round(gaps / step)) < 0.01).all())
        further = self.nyquist if is_even else min(_BEYOND_NYQUIST * self.nyquist, _QUICK_CYCLES)
        self._highest = min(max(self.nyquist, further), _MOST_CYCLES)

    def _along(self, problem: Problem) -> Array:
        (along,) = evaluate([self._carrier], problem.variables)
        return np.asarray(along if np.isfinite(along).all() else np.nan_to_num(along, posinf=0, neginf=0))

    def survey(self, problem: Problem, misses: Array, wanted: int) -> Lines:
        """As `lines`, up to the highest frequency, unless the `wanted` strongest are plainly all slow."""
        slow = self.lines(problem, misses)
        if self._highest <= _QUICK_CYCLES or slow.shares[:wanted].min(initial=1.0) > slow.faster:
            return slow
        return self.lines(problem, misses, math.inf)

    def lines(self, problem: Problem, misses: Array, highest: float = _QUICK_CYCLES) -> Lines:
        """The strongest frequencies in weighted residuals."""
        highest = min(self._highest, highest)
        # Long records are padded less: their transform would take longer than the fit.
        fineness, padding = (6, 4) if highest <= _QUICK_CYCLES else (2, 1.5)
        cells = max(32, 2 ** math.ceil(math.log2(fineness * highest)))
        cell = ((self._along(problem) - self._low) * (cells / self._span)).astype(np.intp)
        weights = 1.0 if problem.sigma is None else problem.sigma.min() / problem.sigma
        typical = np.mean(weights**2)
        misses = misses - weights * (np.mean(misses * weights) / typical)
        misses *= weights / (np.linalg.norm(misses) or 1.0)
        length = int(padding * cells)
        gridded = np.bincount(cell, misses).astype(np.float32)
        faster = 1 - np.sum(gridded**2 / np.maximum(np.bincount(cell), 1)) / typical
        height = np.abs(np.fft.rfft(gridded, length))[: int(highest * length / cells) + 2]
        # Above the limit a peak must be clearly taller than its alias below to come first.
        beyond = height[int(self.nyquist * length / cells) + 2 :]
        beyond *= np.linspace(0.85, 0.6, len(beyond))
        tops = 1 + np.flatnonzero((height[1:-1] >= height[:-2]) & (height[1:-1] > height[2:]))
        if len(tops) > _PEAKS:
            tops = tops[np.argpartition(-height[tops], _PEAKS)[:_PEAKS]]
        tops = tops[np.argsort(-height[tops])]
        before, top, after = (height[tops + side].astype(np.float64) for side in (-1, 0, 1))
        vertex = tops + 0.5 * (before - after) / (before - 2 * top + after)
        return Lines(vertex * cells / length, 2 * top**2 / (len(misses) * typical), float(faster))

    def folded(self, cycles: Array) -> Array:
        """The lowest alias, were the points evenly spaced."""
        return np.asarray(np.abs(cycles - 2 * self.nyquist * np.round(cycles / (2 * self.nyquist))))


class Waves:
    """Every periodic function in the problem whose frequency is free."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        variables = problem.curve.model.variables
        carriers = {
            node: _carrier(node.args[0], variables)
            for node in ordered([problem.curve.expression])
            if node.op in PERIODS
            and any(varies(p, variables) and varies(p, problem.names) for p, _ in addends(node.args[0]))
        }
        axes = {carrier: Axis(carrier, problem) for carrier in dict.fromkeys(carriers.values())}
        self.axis_of = {node: axes[carrier] for node, carrier in carriers.items()}
        self.axes = list(axes.values())
        self.do_drift = not all(is_linear(node.args[0], variables) for node in carriers)
        """Whether some frequency changes along the record, so that no periodogram shows it."""

    @cached_property
    def in_data(self) -> Mapping[Axis, Lines]:
        problem = self._problem
        weighted = problem.y if problem.sigma is None else problem.y / problem.sigma
        return {axis: axis.survey(problem, weighted, len(self.axis_of)) for axis in self.axes}

    @cached_property
    def _ends(self) -> Mapping[str, Array]:
        return {name: np.array([[x.min()], [x.max()]]) for name, x in self._problem.variables.items()}

    def cycles(self, values: Array) -> Mapping[Node, Array]:
        """The frequency of each wave, for each row of `values`."""
        known = {**self._problem.curve.known(values), **self._ends}
        phases = evaluate([node.args[0] for node in self.axis_of], known)
        pairs = zip(self.axis_of, phases, strict=True)
        return {node: np.abs(phase[1] - phase[0]) / PERIODS[node.op] for node, phase in pairs}

    def handicapped(self, values: Array, rss: Array, n_points: int) -> Array:
        """The rss of each row of `values`, raised for every wave that is above its Nyquist limit."""
        if self.axes:
            handicap = _ALIAS_HANDICAP / max(n_points - values.shape[1], 1)
            for node, cycles in self.cycles(values).items():
                # It grows a little, so that of two aliases above the limit the lower wins.
                excess = np.log(np.fmax(cycles / self.axis_of[node].nyquist, 1.0))
                rss = np.where(excess > 1e-6, rss * (1 + handicap * (1 + excess / 10)), rss)
        return rss


def phases(problem: Problem) -> dict[str, Node]:
    """For each parameter that only shifts waves: how far it must move to shift them by a period."""
    expression, variables = problem.curve.expression, problem.curve.model.variables
    periodic = [n for n in ordered([expression]) if n.op in ("sin", "cos", "tan") and varies(n, variables)]
    if not periodic:
        return {}
    elsewhere = substitute(expression, dict.fromkeys(periodic, symbol(" wave"))).names
    periods: dict[str, Node] = {}
    for node in periodic:
        for name in sorted(node.names.intersection(problem.names) - elsewhere):
            slope = derivative(node.args[0], name)
            if slope is not ZERO and not varies(slope, (*variables, name)):
                periods.setdefault(name, PERIODS[node.op] / slope)
    return periods


def _carrier(phase: Node, variables: tuple[str, ...]) -> Node:
    """The phase without its constant factors and offsets."""
    while not phase.names <= set(variables) or phase.op in ("add", "sub", "mul", "div", "neg"):
        first = next(part for part, _ in addends(phase) if varies(part, variables))
        moving = [(part, power) for part, power in factors(first) if varies(part, variables)]
        part, power = moving[0]
        if power < 0 and len(moving) == 1 and part.names <= set(variables):
            return 1 / part
        if part is phase or len(moving) > 1:
            return symbol(min(phase.names.intersection(variables)))
        phase = part
    return phase
