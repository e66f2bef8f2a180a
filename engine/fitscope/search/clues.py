"""What a fit's residuals and derivatives say about where to look next."""

from functools import cached_property

import numpy as np

from fitscope.arrays import Array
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
    def _runs(self) -> tuple[Array, Array, Array]:
        """Runs of neighbouring points of every length: first, last, and the fall in rss from levelling it."""
        count = len(self.misses)
        lengths = np.unique(np.round(1.6 ** np.arange(np.log(max(count / 2, 2)) / np.log(1.6))).astype(int))
        starts = [np.arange(0, count - length + 1, 1 + length // 4) for length in lengths]
        first = np.concatenate(starts)
        after = first + np.repeat(lengths, [len(row) for row in starts])
        sums, totals = (np.append(0, np.cumsum(a * self._weights)) for a in (self.misses, self._weights))
        total = sums[after] - sums[first]
        gain = np.nan_to_num(total * np.abs(total) / (totals[after] - totals[first]), posinf=0, neginf=0)
        return self._places[first], self._places[after - 1], gain

    @cached_property
    def bumps(self) -> Array:
        """The place and width of the largest separate excursions of the residuals, largest first."""
        first, last, gain = self._runs
        # A missing peak leaves its neighbours overshooting, so each sign is listed separately.
        found = []
        for signed in (gain.copy(), -gain):
            for _ in range(max(_BUMPS, len(self._layout.components))):
                best = int(np.argmax(signed))
                if signed[best] > 0:
                    width = 0.4 * (last[best] - first[best] + self._rung)
                    found.append((signed[best], (first[best] + last[best]) / 2, width))
                    signed[(first <= last[best]) & (last >= first[best])] = 0
        return np.array(sorted(found, reverse=True) or [(0.0, 0.5, 0.25)])[:, 1:]

    @cached_property
    def _noise(self) -> float:
        """The variance of the residuals from one point to the next."""
        return float(np.sum(np.diff(self.misses) ** 2) / 2 / max(len(self.misses) - 1, 1))

    @cached_property
    def has_pattern(self) -> bool:
        """Whether the residuals hold more than noise."""
        count = len(self.misses)
        is_smooth = np.mean(self.misses**2) > self._noise * (1 + 2.5 / np.sqrt(count))
        return bool(is_smooth or np.abs(self._runs[2]).max() > self._noise * (2 * np.log(count) + 5))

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
