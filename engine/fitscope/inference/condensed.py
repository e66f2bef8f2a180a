"""The bootstrap of long data, without a pass over all of it for each resample.

A resample moves the fit through a few sums over its points, the scores. The points that weigh much in those
are drawn one by one, and so are the largest residuals. The sum of all else is normal, and is drawn at once.
A sample of the rows then turns scores into parameters, which brings in the model's bends and bounds. Whether
the scores alone decide a refit is first tried on whole resamples.
"""

from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.formula import evaluate
from fitscope.inference.refits import Refitter, batches
from fitscope.progress import Progress, portion

_ROWS, _ROWS_A_PARAMETER = 1_500, 60
_SAVING = 3
"""The data must be this many times as long as its sample."""
_TRIALS = 8
_AGREEMENT = 5
"""The root mean square of a parameter's discrepancies, in units of the refits' precision."""
_MOST_LEVERAGE = 2e-3


def condensed_refits(
    refitter: Refitter, samples: int, rng: np.random.Generator, progress: Progress
) -> Array | None:
    """None where the data is short, or where whole resamples end elsewhere."""
    problem = refitter.result.problem
    size = max(_ROWS, _ROWS_A_PARAMETER * len(problem.names))
    if problem.n_points < _SAVING * size or not len(refitter.axes):
        return None
    leverage = np.concatenate([(part * part).sum(axis=0) for _, part in refitter.slopes()])
    sample = _Sample(refitter, leverage, size)
    if not _is_faithful(refitter, sample, rng, portion(progress, 0, 0)):
        return None
    scores = _scores(refitter, leverage, samples, rng, portion(progress, 0, 0.5))
    stages = batches(samples, size, portion(progress, 0.5, 1))
    return np.concatenate([sample.refit(scores[members], stage) for members, stage in stages])


class _Sample:
    """Rows picked by their leverage, and weighted to carry the information of all."""

    def __init__(self, refitter: Refitter, leverage: Array, size: int) -> None:
        plain, chance = refitter.plain, leverage + 0.2 * leverage.mean()
        order = np.argsort(next(iter(plain.variables.values())))
        running = np.cumsum(chance[order])
        share = running[-1] / size
        places, repeats = np.unique(
            np.searchsorted(running, (np.arange(size) + 0.5) * share), return_counts=True
        )
        rows = order[places]
        few = plain.subset(rows)
        sigma = np.sqrt(chance[rows] / share / repeats) * (1.0 if few.sigma is None else few.sigma)
        self._refitter, self._problem = refitter, replace(few, y=refitter.noise.curve[rows], sigma=sigma)
        self._tangents = refitter.axes @ self._problem.system(refitter.result.values)[0][:-1] * sigma

    def refit(self, scores: Array, progress: Progress) -> Array:
        moved = replace(self._problem, y=self._problem.y + scores @ self._tangents)
        return self._refitter.refit(moved, scores, progress)


def _is_faithful(refitter: Refitter, sample: _Sample, rng: np.random.Generator, progress: Progress) -> bool:
    """Whether the sample, told only their scores, ends where whole resamples do."""
    result, squares = refitter.result, np.zeros(len(refitter.result.errors))
    curve, errors = result.problem.curve, np.array(list(result.errors.values()))
    errors *= refitter.unit / np.sqrt(result.uncertainty.variances.loss)
    for _ in range(_TRIALS):
        ys = refitter.noise.draw(np.ones((1, 1)), rng)
        scores = refitter.scores(ys)
        ends = refitter.refit(replace(result.problem, y=ys), scores, progress), sample.refit(scores, progress)
        whole, sampled = (evaluate(list(curve.reported.values()), curve.known(end[0])) for end in ends)
        squares += np.where(errors > 0, np.subtract(whole, sampled) / errors, 0.0) ** 2
        if not (squares <= _TRIALS * (_AGREEMENT * refitter.precision) ** 2).all():
            return False
    return True


def _scores(
    refitter: Refitter, leverage: Array, samples: int, rng: np.random.Generator, progress: Progress
) -> Array:
    noise, count = refitter.noise, len(refitter.axes)
    mean, variance, oddness, spikes = noise.law()
    # A skewness of s moves a 95% end by s/2 standard errors, and the light points leave none above this root.
    is_light = (leverage < _MOST_LEVERAGE) & (leverage * oddness < (2 * refitter.precision) ** 2)
    centre, covariance, heavy = np.zeros(count), np.zeros((count, count)), []
    for rows, part in refitter.slopes():
        progress(0.0)
        centre += part @ (mean[rows] * is_light[rows])
        covariance += part * (variance[rows] * is_light[rows]) @ part.T
        heavy.append(part[:, ~is_light[rows]].T)
    spreads, directions = np.linalg.eigh(covariance)
    sizes = noise.sizes(samples, rng)
    scores = rng.standard_normal((samples, count)) * np.sqrt(np.abs(spreads)) @ directions.T
    scores += _spikes(refitter, spikes, np.flatnonzero(is_light), samples, rng, portion(progress, 0, 0))
    scores = sizes * (scores + centre)
    points, slopes = np.flatnonzero(~is_light), np.concatenate(heavy)
    for members, _ in batches(samples, len(points), progress):
        scores[members] += noise.pulls(noise.draw(sizes[members], rng, points), points) @ slopes
    return np.asarray(scores)


def _spikes(
    refitter: Refitter,
    spikes: Array,
    points: Indices,
    samples: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Array:
    """What the spikes add to each resample's scores, where they happen to fall on these points."""
    scores = np.zeros((samples, len(refitter.axes)))
    counts = rng.binomial(len(points), len(spikes) / refitter.plain.n_points, samples)
    for members, _ in batches(samples, 10 * len(spikes), progress):
        if len(owners := np.repeat(np.arange(members.start, members.stop), counts[members])):
            slopes = refitter.slopes_at(rng.choice(points, len(owners)))
            np.add.at(scores, owners, (slopes * rng.choice(spikes, len(owners))).T)
    return scores
