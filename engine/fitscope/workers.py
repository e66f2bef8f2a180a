"""Spreads independent pieces of work over the cores, or over an executor, where that pays."""

import math
import time
from collections.abc import Callable, Sequence
lazy import multiprocessing
lazy from concurrent.futures import Executor, Future, wait

lazy import loky

from fitscope.progress import Progress, portion, unwatched

TRIAL_SECONDS = 0.3
"""Work starts in this process, for long enough to tell how much remains."""
WORTH_PROCESSES_SECONDS = 2.0
_TASK_SECONDS = 0.2
_MOST_TASKS = 1_000
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def each[Item, Answer](
    work: Callable[[Item, Progress], Answer],
    items: Sequence[Item],
    executor: Executor | None,
    progress: Progress,
) -> list[Answer]:
    """`work` on every item, in order. Both must pickle."""
    if executor is not None:
        tasks = _submit(work, items, executor, math.ceil(len(items) / _MOST_TASKS) or 1)
        try:
            return _gather(tasks, progress)
        finally:
            for task in tasks:
                task.cancel()
    answers: list[Answer] = []
    began = time.perf_counter()
    for done, item in enumerate(items):
        spent, left = time.perf_counter() - began, len(items) - done
        is_long = done and spent > TRIAL_SECONDS and spent / done * left > WORTH_PROCESSES_SECONDS
        if is_long and left > 1 and _can_start_processes():
            size = max(1, int(_TASK_SECONDS * done / spent))
            return answers + _on_all_cores(work, items[done:], size, portion(progress, done / len(items), 1))
        progress(done / len(items))
        answers.append(work(item, portion(progress, done / len(items), (done + 1) / len(items))))
    return answers


def _can_start_processes() -> bool:
    return bool(loky.cpu_count() > 1) and not multiprocessing.current_process().daemon


def _on_all_cores[Item, Answer](
    work: Callable[[Item, Progress], Answer], items: Sequence[Item], size: int, progress: Progress
) -> list[Answer]:
    # loky's workers neither fork this process nor import its main script, so any caller is safe.
    # A pool of its own, so that cancelling this work cannot break another thread's.
    pool = loky.ProcessPoolExecutor(min(loky.cpu_count(), math.ceil(len(items) / size)), env=_ONE_THREAD)
    try:
        return _gather(_submit(work, items, pool, size), progress)
    finally:
        pipe = getattr(getattr(pool, "_call_queue", None), "_reader", None)
        pool.shutdown(kill_workers=True)
        if pipe:  # loky leaves it open, and then the thread that feeds the killed workers waits for ever
            pipe.close()


def _submit[Item, Answer](
    work: Callable[[Item, Progress], Answer], items: Sequence[Item], executor: Executor, size: int
) -> list[Future[list[Answer]]]:
    return [executor.submit(_task, work, items[i : i + size]) for i in range(0, len(items), size)]


def _gather[Answer](tasks: list[Future[list[Answer]]], progress: Progress) -> list[Answer]:
    waiting = set(tasks)
    while waiting:
        progress(1 - len(waiting) / len(tasks))
        waiting = wait(waiting, timeout=0.05).not_done
    return [answer for task in tasks for answer in task.result()]


def _task[Item, Answer](work: Callable[[Item, Progress], Answer], items: Sequence[Item]) -> list[Answer]:
    return [work(item, unwatched) for item in items]
