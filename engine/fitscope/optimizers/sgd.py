"""Stochastic gradient descent: θ ← θ − η g, with g taken over a mini-batch of the points.

One step is one batch. An epoch deals out every point once, in a fresh random order. Single steps may go
uphill, so the automatic rate is judged by whole epochs.
"""

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.method import Method, Points, Setting, Settings, number
from fitscope.optimizers.walk import LEARNING_RATE, NO_WAY_DOWN, Walk
from fitscope.problem import Objective


def stochastic_descent(objective: Objective, start: Array, settings: Settings) -> Points:
    walk, count = Walk(objective, start, settings), objective.n_points
    random = np.random.default_rng(int(number(settings, "seed")))
    while walk.goes_on():
        waiting, values_before, rss_before = random.permutation(count), walk.values, walk.here.rss
        while len(waiting) and not walk.reason:
            size = min(count, int(settings["batch_size"] or usual_batch(count)))
            rows, waiting = waiting[:size], waiting[size:]
            _, gradient = objective.loss_and_gradient(walk.values, rows)
            # A short last batch would otherwise give its points more than their share of the say.
            share = len(rows) / size if walk.is_automatic else 1.0
            if walk.attempt(share * walk.downhill(gradient), ceiling=2 * rss_before):
                yield walk.point
            else:
                walk.boldness /= 2
        if walk.is_automatic:
            walk.boldness *= 1.1 if walk.here.rss < rss_before else 0.7
            if walk.boldness < 1e-6 and walk.is_negligible(1e-4 * (walk.values - values_before)):
                return NO_WAY_DOWN
    return walk.reason


def usual_batch(count: int) -> int:
    """32 points, but so that an epoch has from about 4 to 50 batches."""
    return max(1, min(32, count // 4), count // 50)


METHOD = Method(
    "sgd",
    "Stochastic gradient descent",
    "Steps downhill as judged by a few random points at a time.",
    stochastic_descent,
    (
        LEARNING_RATE,
        Setting("batch_size", "Batch size", "The points that each step sees.", None, 1, whole=True),
    ),
    max_steps=20_000,
)
