"""Remembers a run of any length in bounded memory."""

from fitscope.step import Step

CAPACITY = 2_000
_KEPT_WHOLE = 300
"""The first steps, where most happens, are never thinned."""


class History:
    """The first steps, the latest one, and between them an even sample that thins as the run grows."""

    def __init__(self) -> None:
        self._kept: list[Step] = []
        self._stride = 1
        self._latest: Step | None = None

    def add(self, step: Step) -> None:
        if self._latest is not None:
            self._latest.linearization = None  # it can hold a whole Jacobian
        self._latest = step
        if step.iteration < _KEPT_WHOLE or step.iteration % self._stride == 0:
            self._kept.append(step)
        if len(self._kept) >= CAPACITY:
            self._stride *= 2
            self._kept[_KEPT_WHOLE:] = [
                s for s in self._kept[_KEPT_WHOLE:] if s.iteration % self._stride == 0
            ]

    def steps(self) -> tuple[Step, ...]:
        if self._latest is None or self._kept[-1] is self._latest:
            return tuple(self._kept)
        return (*self._kept, self._latest)
