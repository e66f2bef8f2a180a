"""Where autosaves lie. Each window locks its own slot, so a slot with no live lock is abandoned work."""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile, QStandardPaths

from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope.project.atomic import replacing
from fitscope.project.document import Document
from fitscope.project.file import SUFFIX, save_project


def _home() -> Path:
    place = QStandardPaths.StandardLocation.AppLocalDataLocation
    return Path(QStandardPaths.writableLocation(place)) / "autosave"


class Slot:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or _home() / f"{time.time_ns()}-{os.urandom(4).hex()}"
        self.file = self._folder / f"work{SUFFIX}"
        self._about = self._folder / "about.json"
        self._lock = QLockFile(f"{self._folder}.lock")
        self._lock.setStaleLockTime(0)  # only the death of its owner frees it, however long that lives

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def fill(self, document: Document, name: str, origin: Path | None, progress: Progress) -> None:
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            self.claim()
            self._folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self._folder.parent} could not be written. {error.strerror}.") from error
        save_project(document, self.file, progress)
        with replacing(self._about) as file:
            file.write(json.dumps([name, str(origin or "")]).encode())

    def about(self) -> tuple[str, Path | None]:
        """What the work was called, and the project file that it belongs to."""
        with contextlib.suppress(OSError, ValueError, TypeError):
            name, origin = json.loads(self._about.read_bytes())
            return str(name), Path(origin) if origin else None
        return "Untitled", None

    def empty(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.release()


def abandoned() -> Iterator[Slot]:
    """The slots of windows that did not close, newest first. Each is claimed only when it is reached."""
    for folder in sorted(_home().glob("*-*/"), reverse=True):
        if folder.is_dir() and (slot := Slot(folder)).claim():
            if slot.file.exists():
                yield slot
            else:
                slot.empty()
