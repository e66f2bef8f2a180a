"""The curves on which speed is measured, each as a formula and as the function that a peer is given."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    formula: str
    function: Callable
    truth: dict[str, float]
    start: dict[str, float]

    def data(self, count, curves=None):
        """x, and y with noise of 2% of its range. With `curves`, that many rows of y, all different."""
        random, x = np.random.default_rng(0), np.linspace(0.1, 10, count)
        truth = [
            value if curves is None else value * random.uniform(0.9, 1.1, (curves, 1))
            for value in self.truth.values()
        ]
        y = self.function(x, *truth)
        return x, y + random.normal(0, 0.02 * np.ptp(self.function(x, *self.truth.values())), y.shape)


def _case(formula, function, **values):
    return Case(formula, function, *({name: pair[i] for name, pair in values.items()} for i in (0, 1)))


CASES = {
    "decay": _case(
        "a*exp(-k*x) + c", lambda x, a, k, c: a * np.exp(-k * x) + c, a=(3, 1), k=(0.7, 1), c=(0.5, 0)
    ),
    "peak": _case(
        "h*exp(-(x - m)^2/(2*s^2)) + c",
        lambda x, h, m, s, c: h * np.exp(-((x - m) ** 2) / (2 * s**2)) + c,
        h=(2, 1.5), m=(5, 4.6), s=(0.8, 1.1), c=(0.3, 0),
    ),
    "logistic": _case(
        "L/(1 + exp(-k*(x - m)))",
        lambda x, top, k, m: top / (1 + np.exp(-k * (x - m))),
        L=(4, 3), k=(1.5, 1), m=(5, 4),
    ),
    "saturation": _case("V*x/(K + x)", lambda x, v, k: v * x / (k + x), V=(5, 3), K=(2, 1)),
    "damped sine": _case(
        "a*exp(-g*x)*sin(w*x + p)",
        lambda x, a, g, w, p: a * np.exp(-g * x) * np.sin(w * x + p),
        a=(2, 1.5), g=(0.2, 0.3), w=(3, 2.9), p=(0.5, 0.3),
    ),
    "two peaks": _case(
        "a/(1 + ((x - m)/s)^2) + b/(1 + ((x - n)/t)^2) + c",
        lambda x, a, m, s, b, n, t, c: a / (1 + ((x - m) / s) ** 2) + b / (1 + ((x - n) / t) ** 2) + c,
        a=(3, 2), m=(3, 3.3), s=(0.6, 1), b=(2, 1.5), n=(7, 6.6), t=(0.9, 0.7), c=(0.2, 0),
    ),
}  # fmt: skip
