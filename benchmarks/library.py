"""The library on its own noisy data: is each model recovered with no start, and does Suggest find it?

python benchmarks/library.py [--draws N] [--points N] [--noise FRACTION] [--no-suggest] [WORDS]
"""

import argparse
import sys
import time

import numpy as np

import fitscope
from fitscope.library import models


def noisy_data(model, seed, points, noise):
    x, y = model.example_curve(points)
    rng = np.random.default_rng([seed, *model.name.encode()])
    return x, y + rng.normal(0, noise * (np.ptp(y) or abs(y[0])), points)


def is_recovered(model, x, y):
    """Whether it is as good as a fit started at the truth, and whether it has the true values."""
    found = fitscope.fit(model.name, x, y)
    informed = fitscope.fit(model.name, x, y, start=model.example, method="lm", check=False)
    same_curve = found.rss <= informed.rss * (1 + 1e-6)
    spacing = x[1] - x[0]  # all that the data say of where a step lies
    reach = {n: 5 * error if np.isfinite(error) else spacing for n, error in informed.errors.items()}
    swapped = {n.translate(str.maketrans("12", "21")): value for n, value in found.params.items()}
    return same_curve, any(
        all(abs(params.get(n, np.inf) - true) <= reach[n] for n, true in model.example.items())
        for params in (found.params, swapped)  # two terms of one shape may come in either order
    )


def is_equivalent(model, other):
    """Whether `other`, with no more parameters, gives the true curve exactly."""
    x, y = model.example_curve()
    if len(other.meanings) > len(model.meanings):
        return False
    try:
        return fitscope.fit(other.formula, x, y).rss <= 1e-20 * (y @ y)
    except fitscope.InputError:
        return False


def place_in_suggestions(model, x, y):
    suggestions = fitscope.suggest(x, y)
    places = (
        place
        for place, s in enumerate(suggestions, 1)
        if model.name in (s.model.name, *s.also) or (place <= 3 and is_equivalent(model, s.model))
    )
    return next(places, 99), [s.model.name for s in suggestions[:3]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--points", type=int, default=100)
    parser.add_argument("--noise", type=float, default=0.02, help="as a fraction of the curve's range")
    parser.add_argument("--no-suggest", action="store_true")
    given = parser.parse_args()
    recovered, places, seconds = [], [], []
    for model in models(given.words):
        for seed in range(given.draws if not model.is_own else 0):
            x, y = noisy_data(model, seed, given.points, given.noise)
            recovered.append(is_recovered(model, x, y))
            if not all(recovered[-1]):
                print(f"{model.name}, draw {seed}: {'other values' if recovered[-1][0] else 'NOT RECOVERED'}")
            if not given.no_suggest:
                began = time.perf_counter()
                place, leaders = place_in_suggestions(model, x, y)
                seconds.append(time.perf_counter() - began)
                places.append(place)
                if place > 3:
                    print(f"{model.name}, draw {seed}: behind {', '.join(leaders)}", flush=True)
    curves, values = np.sum(recovered, axis=0)
    print(f"Best fit with no start: {curves} of {len(recovered)}; with the example's own values: {values}")
    in_top_three = np.mean(np.array(places or [1]) <= 3)
    if places:
        print(f"Suggest: first {np.mean(np.array(places) == 1):.1%}, top three {in_top_three:.1%}", end=" ")
        print(f"of {len(places)}; median {np.median(seconds):.1f} s")
    return 0 if curves == len(recovered) and in_top_three >= 0.9 else 1


if __name__ == "__main__":
    sys.exit(main())
