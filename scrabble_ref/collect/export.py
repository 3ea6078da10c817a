"""The files of a download, zipped or not. They are listed at once, and read when asked for."""

import os
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scrabble_ref.entries.files import File
from scrabble_ref.entries.unpack import ZIP_DAMAGE, Member, list_folder, list_zip
from scrabble_ref.errors import ScrabbleError

Members = dict[str, Member]
"""By relative path, with `/` between folders."""


class UnreadableExport(ScrabbleError):
    """The download is at fault, and not the student whose file was being read."""


@contextmanager
def open_export(path: Path) -> Iterator[Members]:
    def read(member: Member) -> File:
        with _blaming(path):
            return member.read()

    with ExitStack() as stack:
        with _blaming(path):
            if path.is_dir():
                members = dict(list_folder(path, partial(_own_folder, path)))
            else:
                members = dict(list_zip(stack.enter_context(zipfile.ZipFile(path)), path.name))
        # A Mac writes é as two characters.
        yield {
            unicodedata.normalize("NFC", name): Member(member.size, partial(read, member))
            for name, member in sorted(members.items())
        }


def _own_folder(root: Path, file: Path) -> Path:
    """A link in one student's repository must not bring in another student's file."""
    folders = (root / parent for parent in reversed(file.relative_to(root).parents[:-1]))
    return next((folder for folder in folders if os.path.exists(folder / ".git")), root)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except ZIP_DAMAGE as error:
        message = f"{path.name} cannot be unzipped: {error}. Download it again."
        if isinstance(error, OSError) and error.strerror:
            message = (
                f"{error.filename or path} cannot be read: {error.strerror}. "
                "Give the zip that the course site made, or the folder that it was unzipped to."
            )
        raise UnreadableExport(message) from None
