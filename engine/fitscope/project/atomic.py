"""Writes a file so that a crash, a kill or a full disk leaves either the old one or the new one."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from fitscope.errors import InputError

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Gives a file to write. It takes the place of `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(Path(path).expanduser()))  # a link keeps pointing at the file
    part = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(0, "It is read-only" if target.is_file() else "It is not a file")
        with part.open("xb") as file:
            if target.exists():
                with contextlib.suppress(OSError):  # some file systems have no permissions
                    shutil.copymode(target, part)
            yield file
            file.flush()
            os.fsync(file.fileno())
        part.replace(target)
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError(f"{path} could not be written. {reason}. Nothing on disk was changed.") from error
    finally:
        with contextlib.suppress(OSError):
            part.unlink()
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Makes the new name survive a power cut, where the system lets a folder be opened."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
