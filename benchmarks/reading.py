"""How fast a million rows are read, against numpy.loadtxt. Run: python benchmarks/reading.py [ROWS]"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from fitscope.data import read_table

FORMS = {
    "commas, full precision": ("%.17g", ","),
    "commas, 6 decimals": ("%.6f", ","),
    "tabs, exponents": ("%.8e", "\t"),
    "single spaces": ("%.18e", " "),
    "aligned with spaces": ("%14.6f", " "),
}


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main(rows: int) -> None:
    values = np.random.default_rng(0).normal(size=(rows, 3)) * 100
    print(f"{rows:,} rows of 3 columns\n{'form':26}{'read_table':>12}{'loadtxt':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.txt"
        for form, (number, separator) in FORMS.items():
            np.savetxt(path, values, number, separator, header=separator.join("xyz"), comments="")
            theirs = partial(np.loadtxt, path, delimiter=separator.strip(" ") or None, skiprows=1)
            assert np.array_equal(np.column_stack(list(read_table(path).columns.values())), theirs())
            ours_time, theirs_time = best_time(partial(read_table, path)), best_time(theirs)
            print(f"{form:26}{ours_time:10.2f} s{theirs_time:8.2f} s{theirs_time / ours_time:7.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
