"""The files of a download, zipped or not. They are listed at once, and read when asked for."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrabble_ref.entries.files import (
    ZIP_DAMAGE,
    File,
    Files,
    placeholders,
    read_file,
    read_member,
    walk,
    wanted_members,
)
from scrabble_ref.errors import ScrabbleError


class Member(NamedTuple):
    size: int
    read: Callable[[], File]


Members = dict[str, Member]
"""By relative path, with `/` between folders."""


@contextmanager
def open_export(path: Path) -> Iterator[Members]:
    """Clutter, virtual environments and links that lead out are left out, as from an entry."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                members = _in_folder(path)
            else:
                members = _in_zip(stack.enter_context(zipfile.ZipFile(path)), path)
        except ZIP_DAMAGE as error:
            raise _unreadable(path, error) from None
        # A Mac writes é as two characters.
        yield {unicodedata.normalize("NFC", name): members[name] for name in sorted(members)}


def _in_zip(archive: zipfile.ZipFile, path: Path) -> Members:
    files, empty = wanted_members(archive, path.name)
    members = {
        name: Member(member.file_size, partial(_read, path, partial(read_member, archive, member)))
        for name, member in files.items()
    }
    return _with_empty_folders(members, empty)


def _with_empty_folders(members: Members, empty: Files) -> Members:
    """An entry may need one, and an empty repository is somebody's hand-in too."""
    return members | dict.fromkeys(empty, Member(0, lambda: File(b"")))


def _in_folder(root: Path) -> Members:
    members, folders = {}, []
    for folder, paths in walk(root):
        folders.append(folder)
        for path in paths:
            relative = path.relative_to(root)
            # A link in one student's repository must not bring in another student's file.
            if path.resolve().is_relative_to(_own_folder(root, relative)):
                read = partial(_read, path, partial(read_file, path))
                members[relative.as_posix()] = Member(path.stat().st_size, read)
    return _with_empty_folders(members, placeholders(folders, members))


def _own_folder(root: Path, file: Path) -> Path:
    """The outermost repository that holds the file, or else the whole export."""
    folders = (root / parent for parent in reversed(file.parents[:-1]))
    return next((f for f in folders if os.path.exists(f / ".git")), root).resolve()


def _read(path: Path, read: Callable[[], File]) -> File:
    try:
        return read()
    except ZIP_DAMAGE as error:
        raise _unreadable(path, error) from None


class UnreadableExport(ScrabbleError):
    """The download is at fault, and not the student whose file was being read."""


def _unreadable(path: Path, error: BaseException) -> UnreadableExport:
    if isinstance(error, OSError) and error.strerror:
        return UnreadableExport(
            f"{error.filename or path} cannot be read: {error.strerror}. "
            "Give the zip that the course site made, or the folder that it was unzipped to."
        )
    return UnreadableExport(f"{path.name} cannot be unzipped: {error}. Download it again.")
