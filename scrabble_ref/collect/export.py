"""The files of a download, zipped or not. They are listed at once, and read when asked for."""

import os
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.entries.files import File
from scrabble_ref.entries.listing import Member, Skipped, list_folder, list_zip
from scrabble_ref.entries.unpack import ZIP_DAMAGE, refuse_escapes, ungarbled
from scrabble_ref.errors import ScrabbleError


class Upload(NamedTuple):
    path: str
    """In the download, by which the teacher can find it."""
    size: int
    read: Callable[[], File]


Uploads = dict[str, Upload]
"""By relative path, with `/` between folders."""


class Export(NamedTuple):
    uploads: Uploads
    skipped: Counter[tuple[str, Skipped]]
    """How many files each of the files and folders that were left behind stands for."""


class UnreadableExport(ScrabbleError):
    """The download is at fault, and not the student whose file was being read."""


@contextmanager
def open_export(path: Path) -> Iterator[Export]:
    export = Export({}, Counter())

    def read(name: str, member: Member) -> File:
        with _blaming(path, f" at {name[:200]}"):
            return member.read()

    def skip(name: str, why: Skipped) -> None:
        is_folder = name.endswith("/") and path.is_dir()
        export.skipped[_as_typed(name), why] += _count_files(path / name) if is_folder else 1

    with ExitStack() as stack:
        with _blaming(path):
            if path.is_dir():
                members = dict(list_folder(path, partial(_own_folder, path), skip))
            else:
                archive = stack.enter_context(zipfile.ZipFile(path))
                # Further along a path, a `..` is one student's, and is left behind as hidden.
                refuse_escapes((name for name in archive.namelist() if name[:1] in "./"), path.name)
                members = dict(list_zip(archive, skip))
        for name, member in sorted(members.items()):
            if (typed := _as_typed(name)) in export.uploads:
                export.skipped[typed, "repeated"] += 1
            export.uploads[typed] = Upload(typed, member.size, partial(read, typed, member))
        yield export


def _as_typed(name: str) -> str:
    """A Mac writes é as two characters, and its zips are read in the wrong encoding."""
    return unicodedata.normalize("NFC", "/".join(map(ungarbled, name.split("/"))))


def _count_files(folder: Path) -> int:
    unread, files = [str(folder)], 0
    while unread:
        with suppress(OSError):
            for item in list(os.scandir(unread.pop())):
                if item.is_dir(follow_symlinks=False):
                    unread.append(item.path)
                else:
                    files += 1
    return files


def _own_folder(root: Path, file: Path) -> Path:
    """A link in one student's repository must not bring in another student's file."""
    folders = (root / parent for parent in reversed(file.relative_to(root).parents[:-1]))
    return next((folder for folder in folders if os.path.exists(folder / ".git")), file.parent)


@contextmanager
def _blaming(path: Path, where: str = "") -> Iterator[None]:
    try:
        yield
    except ZIP_DAMAGE as error:
        message = f"{path.name} cannot be unzipped{where}: {error}. Download it again."
        if isinstance(error, OSError) and error.strerror:
            message = (
                f"{error.filename or path} cannot be read: {error.strerror}. "
                "Give the zip that the course site made, or the folder that it was unzipped to."
            )
        raise UnreadableExport(message) from None
