"""Verdicts against the truth: seeded runs from random starts, on the reference problems, by every optimizer.

Run `python benchmarks/verdicts.py`. It exits with 1 if any verdict is false.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import fitscope
from fitscope.optimizers import OPTIMIZERS
from fitscope.verdicts.verdict import Verdict

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import reference_data

FOUND = (Verdict.BEST, Verdict.UNDETERMINED)
STUCK = (Verdict.LOCAL_MINIMUM, Verdict.FLAT_VALLEY, Verdict.UNFINISHED, Verdict.DIVERGED)


def random_start(problem: dict[str, Any], random: np.random.Generator) -> dict[str, float]:
    """From near the answer, so that slow methods also arrive, to nowhere near it."""
    spread = random.choice([0.01, 0.1, 0.5, 1.5, np.inf])
    return {
        name: float(random.normal() if np.isinf(spread) else value * np.exp(spread * random.normal()))
        for name, value in problem["params"].items()
    }


def one_run(problem: dict[str, Any], method: str, seed: int, steps: int) -> tuple[fitscope.Result, bool]:
    """The result, and whether its loss is within a millionth of the known best."""
    x, y, sigma = reference_data.load(problem)
    start = random_start(problem, np.random.default_rng(seed))
    cap = steps // 10 if method == "block" else steps
    result = fitscope.fit(
        problem["formula"], x, y, sigma=sigma, start=start, method=method, max_steps=cap, seed=seed
    )
    rounding = max(problem.get("rss_slack", 0.0), 1e-20 * len(y) * float(np.var(y)))
    return result, result.rss <= problem["rss"] * (1 + 1e-6) + rounding


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=676, help="the default is each method on each problem")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=300, help="the cap on each run")
    options = parser.parse_args()
    problems = [p for folder in ("nist", "nist-linear", "field") for p in reference_data.problems(folder)]
    if not problems:
        parser.error("the reference data is absent")
    methods, counts, false = list(OPTIMIZERS), Counter[tuple[Verdict, bool]](), 0
    for seed in range(options.first_seed, options.first_seed + options.runs):
        lap, place = divmod(seed, len(problems))
        problem, method = problems[place], methods[(lap + place) % len(methods)]
        result, at_best = one_run(problem, method, seed, options.steps)
        counts[result.verdict, at_best] += 1
        if result.verdict in (STUCK if at_best else FOUND):
            false += at_best or result.verdict is Verdict.BEST
            print(f"{problem['name']}, {method}, seed {seed}: {result.verdict}", end=" ")
            print(f"at {result.rss:.9g}; the known best is {problem['rss']:.9g}", flush=True)
    print(f"\n{'verdict':<16}{'at the best':>12}{'above it':>12}")
    for verdict in Verdict:
        print(f"{verdict:<16}{counts[verdict, True]:>12}{counts[verdict, False]:>12}")
    print(f"\n{options.runs} runs, {false} called best when above the best or stuck when at it.")
    return int(false > 0)


if __name__ == "__main__":
    sys.exit(main())
