"""Fitscope beside curve_fit and lmfit on the reference data: correct digits, and fits with no start.

python benchmarks/accuracy.py [TABLE...]
"""

import argparse
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

import lmfit
import numpy as np
from scipy.optimize import curve_fit

import fitscope
from fitscope.formula import parse
from fitscope.formula.tape import Tape

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from reference_data import digits, load, problems

SEEDS = range(10)
RANDOM_STARTS = 100


class Task:
    """One problem, and each program's way of fitting it: they all return parameters and errors by name."""

    def __init__(self, problem, data=None):
        self.problem, self.names = problem, list(problem["params"])
        self.x, self.y, self.sigma = data or load(problem)
        self._tape = Tape([parse(problem["formula"], self.x).expression], [*self.names, *self.x])
        self.ones = dict.fromkeys(self.names, 1.0)
        self._failed = (dict.fromkeys(self.names, np.nan),) * 2

    def curve(self, values):
        return self._tape.run([*map(np.float64, values), *self.x.values()])[0]

    def misses(self, values):
        return (self.curve(values) - self.y) / (1.0 if self.sigma is None else self.sigma)

    def rss(self, answer):
        return np.fmin(np.sum(self.misses(answer[0][name] for name in self.names) ** 2), np.inf)

    def is_best(self, answer):
        rounding = 1e-26 * np.sum(self.y**2) * (self.sigma is None)
        return self.rss(answer) <= self.problem["rss"] * (1 + 1e-6) + self.problem.get("rss_slack", rounding)

    def digits(self, answer):
        return max(0.0, digits(answer[0], self.problem["params"]))

    def fitscope(self, start=None, seed=0):
        result = fitscope.fit(
            self.problem["formula"], self.x, self.y, sigma=self.sigma, start=start, seed=seed
        )
        return result.params, result.errors

    def curve_fit(self, start):
        with suppress(RuntimeError, ValueError):
            first = [start[name] for name in self.names]
            values, covariance = curve_fit(lambda _, *v: self.curve(v), None, self.y, first, self.sigma)
            errors = np.sqrt(np.diag(covariance))
            return dict(zip(self.names, values, strict=True)), dict(zip(self.names, errors, strict=True))
        return self._failed

    def lmfit(self, start):
        with suppress(ValueError):
            first = lmfit.create_params(**{name: start[name] for name in self.names})
            found = lmfit.minimize(lambda p: self.misses(p.valuesdict().values()), first).params
            return found.valuesdict(), {name: found[name].stderr or np.nan for name in self.names}
        return self._failed

    def random_starts(self):
        rng, shape = np.random.default_rng(0), (RANDOM_STARTS, len(self.names))
        starts = rng.choice([-1, 1], shape) * 10 ** rng.uniform(-3, 3, shape)
        return min((self.curve_fit(dict(zip(self.names, row, strict=True))) for row in starts), key=self.rss)

    def programs(self):
        return self.fitscope, self.curve_fit, self.lmfit


def show(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, *rows):
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"{next(cells):30}" + "".join(f"{cell:>14}" for cell in cells))


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), 1e3 * (time.process_time() - began)


def from_starts():
    rows, error_digits = [], []
    for task in map(Task, problems("nist")):
        for number, start in enumerate(task.problem["starts"], 1):
            answers = [program(start) for program in task.programs()]
            rows.append([f"{task.problem['name']} {number}", *map(task.digits, answers)])
            if task.problem["name"] != "Lanczos1":
                error_digits.append([digits(errors, task.problem["errors"]) for _, errors in answers])
    found = np.array([row[1:] for row in rows])
    rows.append([f"10 digits, of {len(found)}", *(found >= 10).sum(axis=0)])
    rows.append([f"errors to 8 digits, of {len(error_digits)}", *(np.array(error_digits) >= 8).sum(axis=0)])
    show("NIST from both starts: correct digits", ["", "Fitscope", "curve_fit", "lmfit"], rows)


def no_start(folder):
    rows, by_seed = [], []
    for task in map(Task, problems(folder)):
        ours, our_times = zip(*(timed(task.fitscope, None, seed) for seed in SEEDS), strict=True)
        theirs, their_time = timed(task.random_starts)
        by_seed.append([task.is_best(answer) for answer in ours])
        peers = [
            int(task.is_best(answer)) for answer in (task.curve_fit(task.ones), task.lmfit(task.ones), theirs)
        ]
        rows.append([task.problem["name"], int(all(by_seed[-1])), *peers, np.mean(our_times), their_time])
    columns = list(zip(*rows, strict=True))
    rows.append(
        [f"of {len(rows)}; geometric mean", *map(sum, columns[1:5]), *map(geometric_mean, columns[5:])]
    )
    title = (
        f"{folder} with no start: 1 for the best fit. Fitscope must find it with each of {len(SEEDS)} seeds."
    )
    show(title, ["", "Fitscope", "curve_fit", "lmfit", "100 starts", "Fitscope ms", "100 starts ms"], rows)


def linear():
    rows = []
    for task in map(Task, problems("nist-linear")):
        # Ones, the peers' default start, are the very answer to some of these.
        twos = dict.fromkeys(task.names, 2.0)
        answers = [task.fitscope(), task.curve_fit(twos), task.lmfit(twos)]
        if "x" in task.x:
            fitted = task.x["x"], task.y, len(task.names) - 1
            for values in (np.polyfit(*fitted)[::-1], np.polynomial.Polynomial.fit(*fitted).convert().coef):
                answers.append([dict(zip(task.names, values, strict=True))])
        rows.append([task.problem["name"], *map(task.digits, answers)])
    show("NIST linear: correct digits", ["", "Fitscope", "curve_fit", "lmfit", "polyfit", "Polynomial"], rows)


def valley():
    problem = {
        "formula": "t3/sqrt(t2 + x) - t4/sqrt(t1 + x)",
        "params": {"t1": 2.4, "t2": 2.9, "t3": 0.8, "t4": 0.2},
    }
    x = np.linspace(5, 9, 41)
    task = Task(problem, ({"x": x}, 0.8 / np.sqrt(2.9 + x) - 0.2 / np.sqrt(2.4 + x), None))
    row = ["from (1, 1, 1, 1)", *(task.digits(program(task.ones)) for program in task.programs())]
    show("The flat valley: correct digits", ["", "Fitscope", "curve_fit", "lmfit"], [row])


TABLES = {
    "starts": from_starts,
    "nist": lambda: no_start("nist"),
    "field": lambda: no_start("field"),
    "linear": linear,
    "valley": valley,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    chosen = parser.parse_args().tables or list(TABLES)
    if not set(chosen) <= TABLES.keys():
        parser.error(f"the tables are {', '.join(TABLES)}")
    if chosen != ["valley"] and not problems("nist"):
        parser.error("the reference data is absent; only the table `valley` can do without it")
    warnings.simplefilter("ignore")
    for name in chosen:
        TABLES[name]()


if __name__ == "__main__":
    main()
