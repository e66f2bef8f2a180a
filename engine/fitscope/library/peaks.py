"""Measures a peak of any formula: its centre, height, width and area, from the curve alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitscope.arrays import EPS, Array, Mask
from fitscope.formula import Node, derivative, evaluate
from fitscope.formula.tape import Value

_SIDES = np.array([-1.0, 1.0])[:, None, None]
_LADDER = np.append(0.0, 2.0 ** np.arange(-50, 20, 0.5))
_PANELS = np.concatenate([[0.0], 2.0 ** np.arange(-8, 12, 0.125), 2.0 ** np.arange(12, 100)])
"""The edges of the quadrature, in half widths from the centre."""
_NUDGE = 1e-4
"""A difference quotient moves the curve by this fraction of its height."""


@dataclass(frozen=True)
class Profile:
    """A term as a function of one variable. `known` holds numbers, or columns for a batch of curves."""

    term: Node
    variable: str
    known: Mapping[str, Value]
    floor: float = -np.inf
    """Below it, as outside the term's domain, the term counts as zero."""

    def __call__(self, x: Array, by: str = "") -> Array:
        """The term at `x`, or its derivative by a name."""
        (y,) = evaluate([derivative(self.term, by) if by else self.term], {**self.known, self.variable: x})
        return np.asarray(np.where(np.isnan(y) | (x < self.floor), 0.0, y))


@np.errstate(all="ignore")
def measure_peak(profile: Profile, x: Array, free: tuple[str, ...]) -> tuple[Array, Array] | None:
    """Centre, height, FWHM and area, and their gradients by `free` as rows. None if it is no peak.

    A term such as x*exp(-x) is a peak only from zero on, which counts where the data has no negative x.
    """
    low, high = float(x.min()), float(x.max())
    span = high - low
    # A peak too narrow for the grid is still met at the parameter that places it.
    grid = np.concatenate([np.linspace(low - span, high + span, 3001), [*profile.known.values()]])
    for floor in (-np.inf, 0.0)[: 1 + (low >= 0)]:
        profile = replace(profile, floor=floor)
        top = float(grid[np.argmax(np.abs(profile(grid)))])
        measures, is_peak = _measure(profile, np.full((1, 1), top), span)
        if is_peak:
            return measures[:, 0], _gradients(profile, measures[:, 0], span, free)
    return None


def _boundary(holds: Callable[[Array], Mask], inside: Array, outside: Array) -> Array:
    """Where `holds` first fails on the way from `inside` to `outside`, to the last digit."""
    for _ in range(9):
        inside, outside = _bracket(holds, inside + (outside - inside) * np.linspace(0, 1, 65))
    return (inside + outside) / 2


def _bracket(holds: Callable[[Array], Mask], path: Array) -> tuple[Array, Array]:
    held = holds(path)
    held[..., 0], held[..., -1] = True, False
    first = np.argmin(held, axis=-1, keepdims=True)
    return np.take_along_axis(path, first - 1, -1), np.take_along_axis(path, first, -1)


def _half_points(profile: Profile, top: Array, span: float) -> Array:
    """Where the curve has fallen to half its value at `top`: on the left, and on the right."""
    height = profile(top)

    def above(x: Array) -> Mask:
        return profile(x) / height > 0.5

    return _boundary(above, *_bracket(above, top + _SIDES * span * _LADDER))


def _measure(profile: Profile, top: Array, span: float) -> tuple[Array, bool]:
    left, right = _half_points(profile, top, span)
    sign = np.sign(profile(top))
    centre = _boundary(lambda x: sign * profile(x, profile.variable) > 0, left, right)
    centre[np.abs(centre) < 8 * EPS * (right - left)] = 0.0
    height, halves = profile(centre), _half_points(profile, centre, span)
    edges = np.maximum(centre + (halves - centre) * _PANELS, profile.floor)
    nodes, weights = np.polynomial.legendre.leggauss(8)
    lengths = np.diff(edges)
    shape = np.array([profile(edges[..., :-1] + lengths * (1 + node) / 2) / height for node in nodes])
    panels = np.tensordot(weights / 2, shape, 1) * np.abs(lengths)
    # What is left of a power-law tail is a geometric series, which need not converge.
    ratio = np.nan_to_num(panels[..., -1] / panels[..., -2])
    beyond = np.where(ratio < 0.999, panels[..., -1] * ratio / (1 - ratio), np.inf)
    area = (panels.sum(-1) + beyond).sum(0)
    fwhm = (halves[1] - halves[0])[:, 0]
    is_peak = (
        np.allclose(profile(halves) / height, 0.5, rtol=1e-2, atol=0)  # no cliff, as at a domain's edge
        and shape.min() > -1e-6
        and shape[..., _PANELS[:-1] > 1.1].max() < 0.5
        and shape[..., -1].max() < 1e-3
        and fwhm.min() > 1e-11 * span  # no pole
    )
    return np.array([centre[:, 0], height[:, 0], fwhm, area * height[:, 0]]), bool(is_peak)


def _gradients(profile: Profile, measures: Array, span: float, free: tuple[str, ...]) -> Array:
    """By central differences, which unlike implicit derivatives also hold at a cusp."""
    centre, height, fwhm, area = measures
    gradients = np.zeros((len(measures), len(free)))
    own = [name for name in free if name in profile.term.names]
    if not own:
        return gradients
    near = centre + fwhm * np.linspace(-2, 2, 40)
    values = np.array([profile.known[name] for name in own])
    steps = _NUDGE * abs(height) / np.array([np.abs(profile(near, name)).max() for name in own])
    steps = np.where(values == 0, np.nan_to_num(steps, posinf=1.0), np.minimum(steps, np.abs(values) / 2))
    moved = values + np.concatenate([np.diag(steps), -np.diag(steps)])
    known = {**profile.known, **{name: moved[:, [i]] for i, name in enumerate(own)}}
    found, _ = _measure(replace(profile, known=known), np.full((len(moved), 1), centre), span)
    changes = found[:, : len(own)] - found[:, len(own) :]
    # Rounding must not give a locked centre an error, or let an undetermined parameter touch it.
    rounding = EPS * (1e3 + 4 * abs(centre) / fwhm) * np.abs([fwhm, height, fwhm, area])
    changes[np.abs(changes) < rounding[:, None]] = 0.0
    gradients[:, [free.index(name) for name in own]] = changes / np.diag(
        moved[: len(own)] - moved[len(own) :]
    )
    return gradients
