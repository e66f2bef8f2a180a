"""The curves on which speed is measured, each as a formula and as the function that a peer is given."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import erf


class Case(NamedTuple):
    formula: str
    function: Callable
    truth: dict[str, float]
    start: dict[str, float]
    noise: float = 0.02
    """As a fraction of the curve's range."""
    is_sorted: bool = True

    def data(self, count, curves=None):
        """x and y. With `curves`, that many rows of y, all different."""
        random, x = np.random.default_rng(0), np.linspace(0.1, 10, count)
        x = x if self.is_sorted else random.permutation(x)
        truth = [
            value if curves is None else value * random.uniform(0.9, 1.1, (curves, 1))
            for value in self.truth.values()
        ]
        y = self.function(x, *truth)
        return x, y + random.normal(0, self.noise * np.ptp(self.function(x, *self.truth.values())), y.shape)


def _case(formula, function, *rest, **values):
    return Case(formula, function, *({name: pair[i] for name, pair in values.items()} for i in (0, 1)), *rest)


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

HARDER = {
    "two decays": _case(
        "a*exp(-x/t) + b*exp(-x/u)",
        lambda x, a, t, b, u: a * np.exp(-x / t) + b * np.exp(-x / u),
        a=(3, 2.3), t=(0.5, 0.6), b=(1, 1.3), u=(4, 3),
    ),
    "dose response": _case(
        "b + (t - b)/(1 + (m/x)^h)",
        lambda x, b, t, m, h: b + (t - b) / (1 + (m / x) ** h),
        0.05, b=(5, 4), t=(100, 80), m=(2, 2.5), h=(1.4, 1),
    ),
    "power": _case("a*x^b + c", lambda x, a, b, c: a * x**b + c, a=(2, 1.5), b=(0.6, 0.75), c=(1, 1.3)),
    "stretched": _case(
        "a*exp(-(x/t)^b)",
        lambda x, a, t, b: a * np.exp(-((x / t) ** b)),
        a=(2, 2.5), t=(3, 2.3), b=(0.7, 0.9)
    ),
    "rational": _case(
        "(a + b*x)/(1 + c*x + d*x^2)",
        lambda x, a, b, c, d: (a + b * x) / (1 + c * x + d * x**2),
        a=(1, 1.3), b=(2, 1.5), c=(0.3, 0.4), d=(0.2, 0.15),
    ),
    "sine": _case(
        "a*sin(w*x + p) + c",
        lambda x, a, w, p, c: a * np.sin(w * x + p) + c,
        0.1, a=(2, 1.5), w=(2.3, 2.2), p=(0.4, 0.5), c=(0.5, 0.4),
    ),
    "three peaks": _case(
        "a*exp(-((x - m)/s)^2) + b*exp(-((x - n)/t)^2) + c*exp(-((x - o)/u)^2)",
        lambda x, *p: sum(a * np.exp(-(((x - m) / s) ** 2)) for a, m, s in np.reshape(p, (3, 3))),
        0.03, a=(3, 2.3), m=(2.5, 2.6), s=(0.7, 0.9), b=(2, 2.5), n=(5, 4.8), t=(0.9, 0.7),
        c=(4, 3), o=(7.5, 7.8), u=(0.6, 0.75),
    ),
    "narrow peak": _case(
        "a*exp(-((x - m)/s)^2) + b*x + c",
        lambda x, a, m, s, b, c: a * np.exp(-(((x - m) / s) ** 2)) + b * x + c,
        0.03, a=(3, 2.3), m=(5, 5.01), s=(0.03, 0.04), b=(0.1, 0.08), c=(0.5, 0.6),
    ),
    "unsorted": CASES["peak"]._replace(is_sorted=False),
    "clean growth": _case(
        "a*exp(-b*exp(-k*x))",
        lambda x, a, b, k: a * np.exp(-b * np.exp(-k * x)),
        0.001, a=(10, 8), b=(5, 6), k=(0.7, 0.5),
    ),
    "noisy edge": _case(
        "a*erf((x - m)/s) + c",
        lambda x, a, m, s, c: a * erf((x - m) / s) + c,
        0.3, a=(2, 1.5), m=(4, 4.2), s=(1, 1.3), c=(3, 2.3),
    ),
    "noisy decay": CASES["decay"]._replace(noise=0.7),
    "hinge": _case(
        "a + b*max(x - m, 0)",
        lambda x, a, b, m: a + b * np.maximum(x - m, 0),
        0.05, a=(1, 1.3), b=(2, 1.5), m=(4.3, 4.5),
    ),
    "cubic": _case(
        "a + b*x + c*x^2 + d*x^3",
        lambda x, a, b, c, d: a + b * x + c * x**2 + d * x**3,
        0.05, a=(1, 1), b=(2, 1), c=(-0.5, 1), d=(0.04, 1),
    ),
}  # fmt: skip
"""Correlated parameters, kinks, and noise from 0.1% to 70% of the range."""
