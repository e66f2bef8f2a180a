"""Times Fitscope beside its peers, and prints the ratios. Above 1, Fitscope is the faster.

    python benchmarks/speed.py [ROW...] [--cpu]

Run it on a quiet machine. Each time is the best of a few, in turns with the peer's. An answer that is worse
than the peer's is flagged, since its speed does not count. The NIST rows need the reference data.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from inspect import Parameter, Signature
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import lmfit
import numpy as np
from scipy.optimize import curve_fit, leastsq

import fitscope
from fitscope.formula import parse
from fitscope.formula.tape import Tape
from speed_cases import CASES, HARDER

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from reference_data import load, problems

QUICK = {"method": "lm", "check": False}
KINDS = {f"{len(CASES)} common models": CASES, f"{len(HARDER)} harder": HARDER}
PEER_SCRIPT = """import sys, numpy as np
from scipy.optimize import curve_fit
x, y = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
print(curve_fit(lambda x, a, k, c: a * np.exp(-k * x) + c, x, y))"""
clock = time.perf_counter


class Row(NamedTuple):
    work: str
    target: str
    measured: str
    detail: str = ""


def race(*rivals, rounds=5):
    """Each rival's best time, and its answer."""
    times, answers = [[] for _ in rivals], [None] * len(rivals)
    for _ in range(rounds):
        for i, rival in enumerate(rivals):
            began = clock()
            answers[i] = rival()
            times[i].append(clock() - began)
    return list(map(min, times)), answers


def fit_with_errors(*arguments, **keywords):
    """The peers return a covariance, so the errors are part of the work."""
    result = fitscope.fit(*arguments, **keywords)
    return result if result.errors else None


def against_curve_fit(case, count, keywords, rounds):
    x, y = case.data(count)
    (ours, theirs), (result, (values, _)) = race(
        lambda: fit_with_errors(case.formula, x, y, **keywords),
        lambda: curve_fit(case.function, x, y, list(case.start.values())),
        rounds=rounds,
    )
    their_rss, our_rss = (
        np.sum((curve - y) ** 2) for curve in (case.function(x, *values), result.predict(x))
    )
    return theirs / ours, our_rss <= their_rss * (1 + 1e-12) and result.verdict.is_good


def summed_up(work, target, found):
    ranked = [f"{ratio:.1f} ({name})" for name, (ratio, _) in sorted(found.items(), key=lambda item: item[1])]
    detail = f"from {ranked[0]} to {ranked[-1]}"
    detail += "".join(f"; {name} is WORSE" for name, (_, is_good) in found.items() if not is_good)
    return Row(work, target, f"{geometric_mean(ratio for ratio, _ in found.values()):.1f}x", detail)


def long_data():
    for count, target, rounds in ((10_000, "2x", 15), (100_000, "5x", 5), (1_000_000, "10x", 3)):
        for kind, cases in KINDS.items():
            found = {
                n: against_curve_fit(c, count, {**QUICK, "start": c.start}, rounds) for n, c in cases.items()
            }
            yield summed_up(f"lm against curve_fit, {count:,} points, {kind}", target, found)


def no_start():
    for kind, cases in KINDS.items():
        found = {name: against_curve_fit(case, 1_000_000, {}, 2) for name, case in cases.items()}
        yield summed_up(f"no start against curve_fit with one, 1,000,000 points, {kind}", "1x", found)


def nist_problems():
    """Each with a function for the peers. It is the formula as plain numpy, as a user would write it."""
    for problem in problems("nist"):
        x, y, _ = load(problem)
        names = list(problem["params"])
        tape = Tape([parse(problem["formula"], x).expression], [*names, *x])
        yield problem, x, y, lambda values, tape=tape, x=x: tape.run([*values, *x.values()])[0]


def nist_from_start(problem, x, y, curve, start):
    names = list(problem["params"])
    first = {name: start[name] for name in names}

    def by_name(x, **values):
        return curve([values[name] for name in names])

    def by_parameters(parameters):
        return curve(parameters.valuesdict().values()) - y

    by_name.__signature__ = Signature(
        [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in ("x", *names)]
    )
    model = lmfit.Model(by_name, nan_policy="propagate")
    return race(
        lambda: fit_with_errors(problem["formula"], x, y, start=start, **QUICK),
        lambda: model.fit(y, lmfit.create_params(**first), x=y),
        lambda: lmfit.minimize(by_parameters, lmfit.create_params(**first), nan_policy="propagate"),
        lambda: curve_fit(lambda _, *values: curve(values), None, y, list(first.values()), maxfev=100_000),
    )[0]


def nist():
    times = [nist_from_start(*each, start) for each in nist_problems() for start in each[0]["starts"]]
    means = [geometric_mean(column) * 1e3 for column in zip(*times, strict=True)]
    peers = [("lmfit.Model", "2x"), ("lmfit.minimize", "2x"), ("curve_fit", "toward 1x")]
    for (peer, target), theirs in zip(peers, means[1:], strict=False):
        detail = f"{means[0]:.2f} and {theirs:.2f} ms"
        yield Row(f"lm against {peer}, NIST", target, f"{theirs / means[0]:.2f}x", detail)


def nist_without_start(problem, x, y, curve):
    def random_starts():
        random, shape = np.random.default_rng(0), (100, len(problem["params"]))
        starts = random.choice([-1, 1], shape) * 10 ** random.uniform(-3, 3, shape)
        ends = [leastsq(lambda values: curve(values) - y, start)[0] for start in starts]
        return np.nanmin([np.sum((curve(end) - y) ** 2) for end in ends])

    times, answers = race(lambda: fit_with_errors(problem["formula"], x, y).rss, random_starts, rounds=2)
    best = np.sum((curve(problem["params"].values()) - y) ** 2)
    return times[1] / times[0], *(rss <= best * (1 + 1e-6) for rss in answers)


def nist_search():
    if found := [nist_without_start(*each) for each in nist_problems()]:
        ratios, ours, theirs = zip(*found, strict=True)
        detail = f"best fit found on {sum(ours)} and {sum(theirs)} of {len(found)}"
        yield Row(
            "no start against 100 starts of MINPACK, NIST", "2x", f"{geometric_mean(ratios):.1f}x", detail
        )


def many_against_loop(case):
    x, ys = case.data(64, curves=10_000)
    (ours, theirs), (found, fits) = race(
        lambda: fitscope.fit_many(case.formula, x, ys, start=case.start, **QUICK),
        lambda: [curve_fit(case.function, x, y, list(case.start.values()))[0] for y in ys],
        rounds=2,
    )
    their_rss = np.sum((case.function(x, *np.transpose(fits)[..., None]) - ys) ** 2, axis=1)
    return theirs / ours, bool(np.all(found.rss <= their_rss * (1 + 1e-9)))


def many():
    found = {name: many_against_loop(CASES[name]) for name in ("decay", "peak", "logistic", "saturation")}
    yield summed_up("fit_many against a curve_fit loop, 10,000 curves of 64", "10x", found)


def intervals_against_peers(case, count):
    """The ratios for profiles and for 1,000 resamples, each with whether the two answers agree."""
    x, y = case.data(count)
    result = fitscope.fit(case.formula, x, y, start=case.start, **QUICK)
    best, errors = list(result.params.values()), np.array(list(result.errors.values()))
    minimizer = lmfit.Minimizer(
        lambda values: case.function(x, *values.valuesdict().values()) - y,
        lmfit.create_params(**result.params),
    )
    found, curve = minimizer.leastsq(), case.function(x, *best)

    def resampled():
        random, misses = np.random.default_rng(0), y - curve - np.mean(y - curve)
        ys = (curve + random.choice(misses, count) for _ in range(1_000))
        return np.quantile(
            [curve_fit(case.function, x, each, best)[0] for each in ys], [0.025, 0.975], axis=0
        ).T

    def agree(ours, theirs, slack):
        return bool((np.abs(np.subtract(ours, theirs)) <= slack * errors[:, None]).all())

    (ours, theirs), (profiles, ends) = race(
        result.profile, lambda: lmfit.conf_interval(minimizer, found, sigmas=[0.95]), rounds=2
    )
    pairs = [(p.low, p.high) for p in profiles.values()], [(ends[n][0][1], ends[n][2][1]) for n in profiles]
    profiled = theirs / ours, agree(*pairs, 0.02)
    (ours, theirs), (drawn, ends) = race(result.bootstrap, resampled, rounds=1)
    # Chance alone puts the ends of two bootstraps 0.12 errors apart.
    return profiled, (theirs / ours, agree(list(drawn.intervals.values()), ends, 0.5))


def intervals():
    for count in (100, 3_000):
        found = {name: intervals_against_peers(case, count) for name, case in CASES.items()}
        for i, work in enumerate(
            ("profiles against lmfit.conf_interval", "bootstrap against a curve_fit loop")
        ):
            yield summed_up(
                f"{work}, {count:,} points", "2x", {name: both[i] for name, both in found.items()}
            )


def global_fit():
    case, times = CASES["decay"], []
    for count in (100, 1000):
        x, ys = case.data(64, curves=count)
        times += race(lambda x=x, ys=ys: fitscope.fit_many(case.formula, x, ys, shared=["k"]), rounds=1)[0]
    detail = f"{times[0]:.2f} and {times[1]:.2f} s"
    yield Row("global fit, time for 1,000 sets over that for 100", "10", f"{times[1] / times[0]:.1f}", detail)


def command():
    def run(*words):
        return lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True, env=env)

    with tempfile.TemporaryDirectory() as folder:
        # Both run from compiled bytecode, as installed packages do.
        env = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        path = str(Path(folder) / "decay.csv")
        np.savetxt(path, np.transpose(CASES["decay"].data(100)), delimiter=",", header="t,v", comments="")
        ours = run("-m", "fitscope.cli", path, "--model", CASES["decay"].formula)
        (ours, theirs), _ = race(ours, run("-c", PEER_SCRIPT, path), rounds=7)
    yield Row(
        "fitscope-fit against a script", "1x", f"{theirs / ours:.2f}x", f"{ours:.2f} and {theirs:.2f} s"
    )


def memory():
    case = CASES["peak"]
    for title, keywords in (("lm", {**QUICK, "start": case.start}), ("no start", {})):
        times, peaks = [], []
        for count in (1_000_000, 10_000_000):
            x, y = case.data(count)
            times += race(lambda x=x, y=y, k=keywords: fit_with_errors(case.formula, x, y, **k), rounds=2)[0]
            tracemalloc.start()
            fit_with_errors(case.formula, x, y, **keywords)
            peaks.append(1 + tracemalloc.get_traced_memory()[1] / (x.nbytes + y.nbytes))
            tracemalloc.stop()
        detail = f"the data included; 10 times the points take {times[1] / times[0]:.1f} times as long"
        yield Row(
            f"peak memory over the data's size, {title}, 1M and 10M", "under 4", f"{max(peaks):.2f}", detail
        )


def cpu_time():
    import resource

    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    global clock
    rows = (long_data, nist, many, no_start, nist_search, intervals, global_fit, command, memory)
    by_name = {row.__name__: row for row in rows}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(by_name))
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    clock = cpu_time if arguments.cpu else clock
    warnings.simplefilter("ignore")
    print("| Work | Target | Measured | Detail |\n|---|---|---|---|")
    for name in arguments.rows or by_name:
        for row in by_name[name]():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
