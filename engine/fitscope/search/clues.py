"""What a fit's residuals and derivatives say about where to look next."""

from functools import cached_property

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.search.layout import Layout

_BUMPS = 6


class Clues:
    """Places and widths are fractions of the way through the distinct values of the first variable."""

    def __init__(self, layout: Layout, values: Array | None) -> None:
        """With no `values`, the clues are those of the data itself."""
        self._layout, sample = layout, layout.sample
        self._weights = (
            np.ones(sample.n_points) if sample.sigma is None else sample.sigma.min() / sample.sigma
        )
        if values is None:
            misses = sample.y - np.median(sample.y)
            self.misses = misses if sample.sigma is None else misses / sample.sigma
        else:
            self._values, (self._system, self._gram) = values, sample.system(values)
            self.misses = -self._system[-1]
        x, ladder = next(iter(sample.variables.values())), next(iter(layout.ladders.values()))
        self._rung = 1 / max(len(ladder) - 1, 1)
        self._places = np.searchsorted(ladder, x) * self._rung

    @cached_property
    def _runs(self) -> tuple[Indices, Indices]:
        """Runs of neighbouring points, of every length: the first of each, and the one after its last."""
        count = len(self.misses)
        lengths = np.unique(np.round(1.5 ** np.arange(np.log(max(count / 2, 2)) / np.log(1.5))).astype(int))
        starts = [np.arange(0, count - length + 1, 1 + length // 4) for length in lengths]
        first = np.concatenate(starts)
        return first, first + np.repeat(lengths, [len(row) for row in starts])

    def _levels(self, first: Indices, after: Indices) -> tuple[Array, Array]:
        """The mean residual of each run, and its variance."""
        first, after = np.maximum(first, 0), np.minimum(after, len(self.misses))
        sums, totals = (np.append(0, np.cumsum(a * self._weights)) for a in (self.misses, self._weights))
        variance = 1 / (totals[after] - totals[first])
        return (sums[after] - sums[first]) * variance, variance

    @cached_property
    def _gains(self) -> Array:
        """The fall in rss from levelling each run, with the sign of its residuals."""
        level, variance = self._levels(*self._runs)
        return np.asarray(np.nan_to_num(level * np.abs(level) / variance, posinf=0, neginf=0))

    @cached_property
    def bumps(self) -> Array:
        """The place and width of the largest separate excursions of the residuals, largest first."""
        # A missing peak leaves its neighbours overshooting, so each sign is listed separately.
        found = np.vstack([self._largest(self._gains), self._largest(-self._gains)])
        return found[np.argsort(-found[:, 0]), 1:]

    @cached_property
    def crests(self) -> tuple[Array, Array]:
        """As `bumps`, but above, or below, both of their flanks: that tells overlapping peaks apart."""
        first, after = self._runs
        reach = (after - first + 1) // 2
        level, variance = self._levels(first, after)
        left, right = self._levels(first - reach, first)[0], self._levels(after, after + reach)[0]
        above, below = (np.nan_to_num(np.minimum(s * (level - left), s * (level - right))) for s in (1, -1))
        return (
            self._largest(above * np.abs(above) / variance)[:, 1:],
            self._largest(below * np.abs(below) / variance)[:, 1:],
        )

    @cached_property
    def leaning(self) -> float:
        """1 if the residuals stand out from a smooth background upwards, -1 if downwards."""
        background = np.polynomial.chebyshev.chebvander(2 * self._places - 1, 2) * self._weights[:, None]
        rest = self.misses - background @ np.linalg.lstsq(background, self.misses)[0]
        return 1.0 if np.sum((rest / np.abs(rest).max()) ** 3) >= 0 else -1.0

    def _largest(self, gains: Array) -> Array:
        """The gain, place and width of the best runs that do not overlap."""
        (first, after), gains, found = self._runs, gains.copy(), []
        for _ in range(max(_BUMPS, len(self._layout.components))):
            best = int(np.argmax(gains))
            if gains[best] > 0:
                low, high = self._places[first[best]], self._places[after[best] - 1]
                found.append((gains[best], (low + high) / 2, 0.4 * (high - low + self._rung)))
                gains[(first < after[best]) & (after > first[best])] = 0
        return np.array(found or [(0.0, 0.5, 0.25)])

    @cached_property
    def _noise(self) -> float:
        """The variance of the residuals from one point to the next."""
        return float(np.sum(np.diff(self.misses) ** 2) / 2 / max(len(self.misses) - 1, 1))

    @cached_property
    def has_pattern(self) -> bool:
        """Whether the residuals hold more than noise."""
        count = len(self.misses)
        is_smooth = np.mean(self.misses**2) > self._noise * (1 + 2.5 / np.sqrt(count))
        return bool(is_smooth or np.abs(self._gains).max() > self._noise * (2 * np.log(count) + 5))

    @cached_property
    def is_poor(self) -> bool:
        """Whether the curve misses a good part of what the data does."""
        sample = self._layout.sample
        centred = sample.y - np.average(sample.y, weights=self._weights**2)
        spread = np.mean((centred if sample.sigma is None else centred / sample.sigma) ** 2)
        missed = np.mean(self.misses**2)
        return bool(missed > 0.5 * spread or (self.has_pattern and missed - self._noise > 0.02 * spread))

    @cached_property
    def footprints(self) -> Array:
        """The place and width of the stretch of data that each component's shape affects."""
        squares = np.nan_to_num(self._system[:-1] ** 2 / self._gram.diagonal()[:-1, None], posinf=0)
        found = []
        for component in self._layout.components:
            running = np.cumsum(self._layout.mask(component.shaping & set(component.own)) @ squares)
            low, high = np.interp(np.array([0.2, 0.8]) * running[-1], running, self._places)
            found.append(((low + high) / 2, max(0.4 * (high - low), self._rung / 2)))
        return np.array(found)

    @cached_property
    def weakest_first(self) -> list[int]:
        """The components, by how little the rss would rise without them."""
        layout = self._layout
        gram = self._gram[:-1, :-1][np.ix_(layout.linear, layout.linear)]
        norms = np.sqrt(gram.diagonal())
        scaled = np.nan_to_num(gram / norms / norms[:, None], posinf=0, neginf=0)
        np.fill_diagonal(scaled, 1 + 1e-9)
        rises = np.nan_to_num((self._values[layout.linear] * norms) ** 2 / np.linalg.inv(scaled).diagonal())
        worth = [rises[layout.mask(part.own)[layout.linear]].sum() for part in layout.components]
        return list(np.argsort(worth, kind="stable").tolist())
