"""How often 95% intervals and bands hold the truth, in seeded simulations. The target is 93 to 97%.

python benchmarks/coverage.py [--runs 1000] [--slow] [CASE ...]
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

import fitscope
from fitscope.formula import evaluate, parse

DECAY = "a*exp(-k*x) + c", {"a": 100.0, "k": 0.8, "c": 10.0}
PEAK = "h*exp(-(x - m)^2/(2*s^2)) + b", {"h": 60.0, "m": 2.5, "s": 0.6, "b": 2.0}
LINE = "a*x + b", {"a": 20.0, "b": 5.0}


@dataclass
class Case:
    model: tuple[str, dict[str, float]]
    noise: object
    """(rng, x, curve) -> y."""
    keywords: dict = field(default_factory=dict)
    points: int = 30
    x_sigma: float = 0.0

    def curve(self, x):
        return evaluate([parse(self.model[0]).expression], {**self.model[1], "x": x})[0]

    def measure(self, rng, x):
        """y at a nominal x, which the true one misses by its own error."""
        return self.noise(rng, x, self.curve(x + self.x_sigma * rng.standard_normal(len(x))))


def normal(rng, x, curve):
    return rng.normal(curve, 2.0)


def growing_sigma(x):
    return 0.5 + 0.6 * x


def uneven(rng, x, curve):
    return rng.normal(curve, growing_sigma(x))


def counts(rng, x, curve):
    return rng.poisson(curve)


def outliers(rng, x, curve):
    return rng.normal(curve, np.where(rng.random(len(x)) < 0.08, 30.0, 2.0))


CASES = {
    "line, 6 points": Case(LINE, normal, points=6),
    "decay": Case(DECAY, normal),
    "peak": Case(PEAK, normal),
    "sigma": Case(DECAY, uneven, {"sigma": growing_sigma}),
    "sigma, rescaled": Case(DECAY, uneven, {"sigma": lambda x: 7 * growing_sigma(x), "scale_errors": True}),
    "relative": Case(DECAY, lambda rng, x, curve: rng.normal(curve, 0.05 * curve), {"weights": "relative"}),
    "poisson decay": Case(DECAY, counts, {"weights": "poisson"}),
    "poisson peak": Case(PEAK, counts, {"weights": "poisson"}, points=60),
    "x errors": Case(DECAY, normal, {"sigma": 2.0, "x_sigma": 0.03}, x_sigma=0.03),
    "huber": Case(DECAY, normal, {"loss": "huber"}, points=60),
    "soft-l1, outliers": Case(DECAY, outliers, {"loss": "soft-l1"}, points=60),
    "cauchy, outliers": Case(DECAY, outliers, {"loss": "cauchy"}, points=60),
}


def trial(case, rng, slow, readings):
    """Whether each kind of interval held its truth, for one simulated data set."""
    (formula, truth), x = case.model, np.linspace(0, 5, case.points)
    keywords = {name: value(x) if callable(value) else value for name, value in case.keywords.items()}
    result = fitscope.fit(formula, x, case.measure(rng, x), start=truth, method="lm", check=False, **keywords)
    first, second = list(truth)[:2]
    ratio, probes = result.derive(f"{first}/{second}"), rng.uniform(0, 5, 8)
    band = result.band(probes)
    held = {
        "parameters": [low <= truth[name] <= high for name, (low, high) in result.intervals().items()],
        "derived": [ratio.low <= truth[first] / truth[second] <= ratio.high],
        "band": (band.low <= case.curve(probes)) & (case.curve(probes) <= band.high),
    }
    if case.noise is not outliers:
        wide, new = result.band(probes, prediction=True), case.measure(rng, probes)
        held["prediction"] = (wide.low <= new) & (new <= wide.high)
    if case.noise is not outliers and readings:
        unknown = rng.uniform(1.5, 1.8, 1)
        found = result.x_at(case.measure(rng, unknown))
        held["x at y"] = [any(reading.low <= unknown[0] <= reading.high for reading in found)]
    if slow:
        held["profile"] = [p.low <= truth[name] <= p.high for name, p in result.profile().items()]
        intervals = result.bootstrap(199, seed=int(rng.integers(2**31))).intervals
        held["bootstrap"] = [low <= truth[name] <= high for name, (low, high) in intervals.items()]
    return held


def coverage(case, runs, slow=False, readings=True):
    rng, held = np.random.default_rng(1), defaultdict(list)
    for run in range(runs):
        for kind, flags in trial(case, rng, slow and run % 2, readings).items():
            held[kind].extend(flags)
    return {kind: 100 * float(np.mean(flags)) for kind, flags in held.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="; ".join(CASES))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--slow", action="store_true", help="also profile and bootstrap, on every other run")
    arguments = parser.parse_args()
    misses = 0
    for name in arguments.cases or CASES:
        found = coverage(CASES[name], arguments.runs, arguments.slow)
        misses += sum(not 93 <= share <= 97 for share in found.values())
        print(f"{name:18}", "  ".join(f"{kind} {share:.1f}" for kind, share in found.items()), flush=True)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
