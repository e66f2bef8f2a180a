"""The `.fitscope` file: an uncompressed ZIP archive of one JSON text and blocks of numbers."""

import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from fitscope.errors import InputError
from fitscope.progress import Progress, unwatched
from fitscope.project.atomic import PathLike, replacing
from fitscope.project.decoding import Decoder
from fitscope.project.document import Document, Fit
from fitscope.project.encoding import Encoder
from fitscope.project.recording import as_document

SUFFIX = ".fitscope"
VERSION = 1
MAX_FILE_BYTES = 8_000_000_000
MAX_TEXT_BYTES = 500_000_000

_FORMAT = "fitscope"
_TEXT = "project.json"
_BLOCKS = "blocks/"
_DAMAGE = (
    zipfile.BadZipFile,
    ValueError,
    KeyError,
    EOFError,
    OverflowError,
    OSError,
    RuntimeError,  # an encrypted entry, an unknown ZIP feature, or nesting too deep
)


def save_project(work: Document | Fit, path: PathLike, progress: Progress = unwatched) -> None:
    """Writes a document, or one fit as a document. If that fails, a file already at `path` is untouched."""
    document = as_document(work)
    encoder = Encoder(progress)
    content = {"format": _FORMAT, "version": VERSION, "document": encoder.encode(document, Document)}
    text = json.dumps(content | {"shared": encoder.shared}, allow_nan=False, separators=(",", ":")).encode()
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_TEXT), text)
            for done, (name, block) in enumerate(encoder.blocks.items()):
                progress(done / len(encoder.blocks))
                archive.writestr(zipfile.ZipInfo(_BLOCKS + name), block.view("u1").data)
        _check_size(path, file.tell(), len(text))


def open_project(path: PathLike, progress: Progress = unwatched) -> Document:
    """Reads a project. Nothing in it is executed, and nothing is fitted again."""
    file = Path(path).expanduser()
    try:
        size = file.stat().st_size
        if not file.is_file():
            raise OSError(0, "It is not a file")
        stream = file.open("rb")
    except OSError as error:
        raise InputError(f"{path} could not be opened. {error.strerror}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            _check_size(path, size, archive.getinfo(_TEXT).file_size)
            return _read(archive, _content(archive, size, path), progress)
    except _Refusal:
        raise
    except _DAMAGE as error:
        detail = str(error) if isinstance(error, InputError) else "Part of it is missing or altered."
        raise InputError(f"{path} is damaged, or is not a Fitscope project. {detail}") from error


class _Refusal(InputError):
    """A reason other than damage for which a file is not read."""


def _check_size(path: PathLike, size: int, text_size: int) -> None:
    if size > MAX_FILE_BYTES or text_size > MAX_TEXT_BYTES:
        limits = f"{MAX_FILE_BYTES / 1e9:g} GB, of which {MAX_TEXT_BYTES / 1e6:g} MB may be text"
        raise _Refusal(f"{path} is too large: the limit for a project is {limits}.")


def _content(archive: zipfile.ZipFile, size: int, path: PathLike) -> dict[str, Any]:
    entries = archive.infolist()
    # Together these keep a small file from unpacking into a large one.
    if any(entry.compress_type for entry in entries) or sum(entry.compress_size for entry in entries) > size:
        raise InputError("Its entries are compressed, or overlap.")
    match content := json.loads(archive.read(_TEXT)):
        case {"format": "fitscope", "version": int(version)} if version > VERSION:
            raise _Refusal(
                f"{path} was saved by a newer Fitscope, in format {version}. "
                f"This one reads formats up to {VERSION}: update Fitscope to open it."
            )
        case {"format": "fitscope", "version": 1, "document": dict(), "shared": list()}:
            return dict(content)
    raise InputError("It does not state a known format and version.")


def _read(archive: zipfile.ZipFile, content: dict[str, Any], progress: Progress) -> Document:
    @cache
    def block(name: str) -> bytes:
        return archive.read(_BLOCKS + name)

    def report(_: float) -> None:
        progress(block.cache_info().currsize / len(archive.filelist))

    document: Document = Decoder(content["shared"], block, report).decode(content["document"], Document)
    return document
