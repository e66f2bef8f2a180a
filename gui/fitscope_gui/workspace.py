"""What a feature is given when it installs itself in the window."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.plots.stage import Stage
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner
from fitscope_gui.shell.shell import Shell


@dataclass(frozen=True)
class Workspace:
    session: Session
    jobs: Jobs
    runner: Runner
    preview: Preview
    shell: Shell
    stage: Stage
    openers: dict[str, Callable[[Path], object]] = field(default_factory=dict)
    """By lower-case suffix. The one under "" opens everything else."""
    dialogs: list[Callable[[], object]] = field(default_factory=list)
    """Each builds a dialog once. They are called in an idle moment, so that the dialogs open at once."""

    def open(self, path: Path) -> None:
        self.openers.get(path.suffix.lower(), self.openers[""])(path)
