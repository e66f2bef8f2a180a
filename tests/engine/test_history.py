import numpy as np

import fitscope
from fitscope.history import CAPACITY, History
from fitscope.optimizers.method import Point
from fitscope.step import Step


def test_a_long_run_keeps_its_start_its_end_and_an_even_sample():
    first = next(fitscope.steps("a*x", [1, 2], [2, 4], start={"a": 0}))
    history = History(first)
    for iteration in range(1, 200_002):
        history.add(Step(first.problem, iteration, Point(np.array([iteration], dtype=float), 1.0)))
    trace = history.trace()
    assert CAPACITY / 2 < len(trace.steps) <= CAPACITY
    assert list(trace.iterations[:300]) == list(range(300))
    assert trace.iterations[-1] == 200_001
    assert len(set(np.diff(trace.iterations[301:-1]))) == 1
    assert list(trace.params[:, 0]) == [step.iteration for step in trace.steps]
    assert trace.until(7).steps[-1].iteration == 7
