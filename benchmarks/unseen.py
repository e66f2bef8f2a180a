"""Fits generated problems with no start, and counts those that reach the loss of a local fit from the truth.

python benchmarks/unseen.py [--first SEED] [--count N] [--family NAME]
"""

import argparse
import time
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from fitscope.formula import evaluate, parse
from fitscope.problem import build_problem
from fitscope.search import best_fit


@dataclass
class Case:
    family: str
    formula: str
    x: np.ndarray
    y: np.ndarray
    sigma: np.ndarray | None
    truth: dict[str, float]


class Writer:
    """Writes a formula term by term. Shapes are chosen on x from 0 to 1, then put into random units."""

    def __init__(self, rng):
        self.rng, self.truth = rng, {}
        self.span, self.height = 10 ** rng.uniform(-9, 9, 2)
        self.origin = 0.0

    def move_origin(self):
        self.origin = self.span * self.pick(0, 0, -0.5, self.between(0.1, 10), self.between(10, 1e4))

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def between(self, low, high):
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def name(self, value):
        name = f"p{len(self.truth)}"
        self.truth[name] = float(value)
        return name

    def amplitude(self, low=0.2, signed=False):
        return self.name(self.height * self.between(low, 1) * (self.pick(1, -1) if signed else 1))

    def place(self, fraction):
        return self.name(self.origin + self.span * fraction)

    def over(self, text, width):
        """`text` divided by a length, written as a length or as a rate."""
        length = width * self.span
        return f"{text}/{self.name(length)}" if self.pick(0, 1) else f"{self.name(1 / length)}*{text}"

    def baseline(self, most=2):
        degree = self.rng.integers(most + 1)
        text = f" + {self.amplitude(0.05, True)}"
        if degree and abs(self.origin) < 20 * self.span:
            reach = self.span + abs(self.origin)
            for power in range(1, degree + 1):
                text += f" + {self.name(self.height * self.rng.normal(0, 0.2) / reach**power)}*x^{power}"
        return text

    def peak(self, centre, width):
        d, size = f"(x - {self.place(centre)})", self.height * self.between(0.15, 1)
        length, form = width * self.span, self.rng.integers(7)
        if form == 0:
            return f"{self.name(size)}*exp(-{d}^2/(2*{self.name(length)}^2))"
        if form == 1:
            return f"{self.name(size)}*exp(-4*log(2)*({d}/{self.name(2.355 * length)})^2)"
        if form == 2:
            return f"{self.name(size)}/(1 + ({self.over(d, width)})^2)"
        if form == 3:
            return f"{self.name(size)}/cosh({self.over(d, width)})^2"
        w = self.name(length)
        if form == 4:
            return f"{self.name(2.5 * size * length)}/({w}*sqrt(2*pi))*exp(-0.5*({d}/{w})^2)"
        if form == 5:
            return f"{self.name(3 * size * length)}/pi*{w}/({d}^2 + {w}^2)"
        mix = self.name(self.rng.uniform(0.2, 0.8))
        return f"{self.name(size)}*({mix}/(1 + ({d}/{w})^2) + (1 - {mix})*exp(-log(2)*({d}/{w})^2))"

    def wave(self, cycles):
        frequency, phase = cycles / self.span, self.rng.uniform(-np.pi, np.pi)
        angle = self.pick(
            lambda: f"{self.name(2 * np.pi * frequency)}*x",
            lambda: f"2*pi*{self.name(frequency)}*x",
            lambda: f"2*pi*x/{self.name(1 / frequency)}",
        )()
        if self.pick(0, 0, 1):
            return f"({self.amplitude(0.2, True)}*sin({angle}) + {self.amplitude(0.2, True)}*cos({angle}))"
        return f"{self.amplitude()}*{self.pick('sin', 'cos')}({angle} + {self.name(phase)})"


def peaks(w, n):
    w.move_origin()
    count = w.rng.integers(1, 6)
    widths = np.array([w.between(0.5, 1.5) for _ in range(count)])
    centres = np.cumsum(widths * [w.between(1.5, 8) for _ in widths])
    scale = w.rng.uniform(0.3, 0.75) / max(np.ptp(centres), 8)
    centres = (centres - centres[0]) * scale
    centres += w.rng.uniform(0.12, 0.88 - centres[-1])
    parts = [w.peak(centres[i], max(widths[i] * scale, 2 / n)) for i in w.rng.permutation(count)]
    return " + ".join(parts) + w.baseline()


def frequencies(w, n):
    w.move_origin()
    cycles = [w.between(1.5, n / 5) for _ in range(w.pick(2, 3))]
    return " + ".join(w.wave(count) for count in cycles) + w.baseline(1)


def ring_downs(w, n):
    parts = [
        f"exp(-{w.over('x', w.between(0.1, 1))})*{w.wave(w.between(3, n / 6))}"
        for _ in range(w.pick(1, 1, 2))
    ]
    return " + ".join(parts) + w.baseline(0)


def steps(w, n):
    w.move_origin()
    parts = []
    for centre in w.rng.permutation([0.2, 0.4, 0.6, 0.8])[: w.pick(1, 2, 3)] + w.rng.uniform(-0.07, 0.07):
        width = w.between(0.008, 0.08)
        form = w.pick(
            "{a}/(1 + exp(-{u}))", "{a}*tanh({u})", "{a}*erf({u})", "{a}*atan({u})", "{a}/(1 + 10^({u}))"
        )
        if w.pick(0, 0, 0, 1):
            u = f"({w.name(1 / (width * w.span))}*x + {w.name(-(w.origin / w.span + centre) / width)})"
        else:
            u = w.over(f"(x - {w.place(centre)})", width)
        parts.append(form.format(a=w.amplitude(0.3, True), u=u))
    return " + ".join(parts) + w.baseline(1)


def exponentials(w, n):
    times = w.between(0.2, 0.8) / np.cumprod([1, w.between(3, 8), w.between(3, 6)])
    if w.pick(0, 1):
        parts = [f"{w.amplitude(0.3, True)}*exp(-{w.over('x', t)})" for t in times[: w.pick(2, 3)]]
    else:
        parts = [f"{w.amplitude()}*exp(-({w.over('x', times[1])})^{w.name(w.between(0.4, 2.5))})"]
        parts += [f"{w.amplitude()}*exp(-{w.over('x', times[0])})"] * w.pick(0, 1)
    return " + ".join(parts) + w.baseline(0) * w.pick(0, 1)


def rationals(w, n):
    degree = w.pick(1, 2, 2, 3)
    roots = [-w.between(0.05, 2)] * (degree % 2)
    if degree > 1:
        root = complex(w.rng.uniform(-0.3, 1), w.between(0.08, 0.6))
        roots += [root, root.conjugate()]
    below = np.polynomial.polynomial.polyfromroots(roots).real
    below /= below[0]
    above = w.rng.normal(size=degree + w.pick(0, 1)) * w.height
    above *= np.abs(below[: len(above)])
    top = " + ".join(f"{w.name(c / w.span**k)}*x^{k}" for k, c in enumerate(above))
    bottom = " + ".join(f"{w.name(c / w.span**k)}*x^{k}" for k, c in enumerate(below) if k)
    return f"({top})/(1 + {bottom})"


def piecewise(w, n):
    w.move_origin()
    knot, form = w.place(w.rng.uniform(0.15, 0.5)), w.rng.integers(6)

    def slope():
        return w.name(w.height / w.span * w.between(0.5, 3) * w.pick(1, -1))

    if form == 0:
        return f"{w.amplitude()} + if(x < {knot}, {slope()}*(x - {knot}), {slope()}*(x - {knot}))"
    if form == 1:
        second = w.place(w.rng.uniform(0.6, 0.85))
        return f"{w.amplitude()} + {slope()}*max(x - {knot}, 0) + {slope()}*max(x - {second}, 0)"
    if form == 2:
        decay = w.over(f"(x - {knot})", w.between(0.05, 0.4))
        return f"if(x < {knot}, 0, {w.amplitude()}*(1 - exp(-{decay})))" + w.baseline(0)
    if form == 3:
        second = w.place(w.rng.uniform(0.6, 0.85))
        return (
            f"{w.amplitude()}*heaviside(x - {knot}) + {w.amplitude(0.3, True)}*(x > {second})" + w.baseline(1)
        )
    if form == 4:
        return (
            f"{w.amplitude()}*abs({w.over(f'(x - {knot})', 0.5)})^{w.name(w.between(0.5, 2))}" + w.baseline(0)
        )
    return f"if(x < {knot}, {w.amplitude()} + {slope()}*(x - {knot}), {w.amplitude(0.3, True)})"


def laws(w, n):
    """Closed forms from the sciences, in which one parameter often plays several parts."""
    a, scale = w.amplitude(), w.name(w.span * w.rng.uniform(0.15, 0.7))

    def length(low, high):
        return w.name(w.span * w.between(low, high))

    def number(low, high):
        return w.name(w.between(low, high))

    def skewed_peak():
        s, t = length(0.02, 0.06), length(0.04, 0.2)
        return f"{a}*exp({s}^2/(2*{t}^2) - (x - {scale})/{t})*erfc(({s}/{t} - (x - {scale})/{s})/sqrt(2))"

    def hill():
        power = number(0.7, 5)
        return f"{a}*x^{power}/({scale}^{power} + x^{power})" + w.baseline(0)

    def fano():
        e = f"(x - {scale})/{length(0.01, 0.08)}"
        return f"{a}*({number(0.5, 3)} + {e})^2/(1 + ({e})^2)" + w.baseline(0)

    return w.pick(
        skewed_peak,
        hill,
        fano,
        lambda: f"{a}*{scale}^2/sqrt((x^2 - {scale}^2)^2 + ({length(0.01, 0.2)}*x)^2)",
        lambda: f"{a}*exp(-exp(-{w.over(f'(x - {scale})', w.between(0.03, 0.2))}))",
        lambda: f"{a}*exp(-log(x/{scale})^2/(2*{number(0.1, 0.8)}^2))" + w.baseline(0),
        lambda: f"{a}*(x/{scale})^{number(1, 5)}*exp(-x/{length(0.05, 0.3)})",
        lambda: f"{a}*x/({scale} + x + x^2/{length(0.1, 1)})",
        lambda: f"{a}*sinc((x - {scale})/{length(0.015, 0.08)})^2" + w.baseline(0),
        lambda: f"{a}*{scale}*voigt(x - {scale}, {length(0.01, 0.06)}, {length(0.01, 0.06)})" + w.baseline(1),
        lambda: f"{a}/(1 + exp(-(x - {scale})/{length(0.02, 0.1)}))^{number(0.3, 3)}",
        lambda: (
            f"{a}*exp(-((x - {scale})/{length(0.08, 0.2)})^2)*cos(x/{length(0.008, 0.03)} + {number(0.1, 3)})"
        ),
    )()


FAMILIES = {
    f.__name__: f for f in (peaks, frequencies, ring_downs, steps, exponentials, rationals, piecewise, laws)
}


def curve(formula, x, params):
    return evaluate([parse(formula).expression], {**params, "x": x})[0]


def generate(seed, family=None):
    rng = np.random.default_rng(seed)
    family = family or list(FAMILIES)[seed % len(FAMILIES)]
    w = Writer(rng)
    n = int(w.between(120 if family == "peaks" else 60, 1500))
    formula = FAMILIES[family](w, n)
    even = (np.arange(n) + 0.5) / n
    fractions = w.pick(even, even + rng.uniform(-0.4, 0.4, n) / n, rng.random(n), even**1.5)
    x = w.origin + w.span * fractions
    exact = curve(formula, x, w.truth)
    noise = np.ptp(exact) * w.between(0.001, 0.05)
    sigma = w.pick(None, None, noise * rng.uniform(0.5, 2, n))
    y = exact + rng.normal(size=n) * (noise if sigma is None else sigma)
    return Case(family, formula, x, y, sigma, {name: w.truth[name] for name in parse(formula).parameters})


def loss_from_the_truth(case):
    """By MINPACK, which shares nothing with the search but the evaluation of the formula."""
    sigma = np.ptp(case.y) if case.sigma is None else case.sigma
    problem = build_problem(case.formula, case.x, case.y, sigma=sigma)
    truth = np.array([case.truth[name] for name in problem.names])
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda ratios: np.nan_to_num(
                problem.residuals(ratios * truth), nan=1e50, posinf=1e50, neginf=1e50
            ),
            np.ones(len(truth)),
            lambda ratios: problem.system(ratios * truth)[0][:-1].T * truth,
            method="lm",
            x_scale="jac",
            ftol=1e-12,
            xtol=1e-14,
            max_nfev=300,
        )
    return 2 * found.cost * (sigma**2 if case.sigma is None else 1)


def attempt(case):
    """The search's rss as a multiple of the one to reach, and the seconds that it took."""
    began = time.process_time()
    rss = best_fit(build_problem(case.formula, case.x, case.y, sigma=case.sigma), {}, 0).rss
    seconds = time.process_time() - began
    return rss / loss_from_the_truth(case), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=100_000, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--family", choices=FAMILIES)
    args = parser.parse_args()
    tally = defaultdict(list)
    for seed in range(args.first, args.first + args.count):
        case = generate(seed, args.family)
        ratio, seconds = attempt(case)
        for row in (case.family, "all"):
            tally[row].append((ratio <= 1 + 1e-6, seconds))
        if not ratio <= 1 + 1e-6:
            print(f"missed {seed} by {ratio - 1:.2g} ({len(case.x)} points): {case.formula}", flush=True)
    print(f"\n{'Family':14}{'Reached':>14}{'Median ms':>11}{'Most ms':>9}")
    for family in sorted(tally, key="all".__eq__):
        reached, seconds = np.array(tally[family]).T
        share = f"{int(reached.sum())} of {len(reached)}"
        print(f"{family:14}{share:>14}{1e3 * np.median(seconds):11.0f}{1e3 * seconds.max():9.0f}")


if __name__ == "__main__":
    main()
