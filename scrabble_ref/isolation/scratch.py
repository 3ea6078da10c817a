"""Keeping a player to its total of scratch space, and telling that from a disk that is full.

Only root can give a folder a quota, so the folder is measured now and then. A player that has
passed its total is at fault. One that finds the disk full is not, whoever filled it: no fair result
can come of that game, so the run stops with the cause.
"""

import errno
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from scrabble_ref.entries.folders import is_folder
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault

MB = 2**20
MOST_BYTES = 256 * MB
MOST_FILES = 10_000

_TRIAL_BYTES = 2**14
_ROOMY = 16 * MOST_BYTES
"""With less than this free, other players may have filled the disk a moment ago."""
# As Python, Java, Node and SQLite put it. A program's last words are the only sign of its error.
_NO_SPACE = re.compile(r"No space left|not enough space|quota exceeded|disk is full", re.IGNORECASE)


class ScratchLimit:
    """What the folder holds when this is made is the entry's own, and does not count."""

    def __init__(self, name: str, folder: Path, memory: int) -> None:
        self.most_bytes = min(MOST_BYTES, memory)
        self._name = name
        self._folder = folder
        self._given_size, self._given_files = _usage(folder)

    def check(self, unlinked: int, failure: str | None = None) -> Fault | None:
        """The fault of a player that has passed its total. Raises if the disk is full.

        `unlinked` is the bytes in its files that have no name, as from `tempfile.TemporaryFile`.
        `failure` is what the player said, if it has just failed.
        """
        size, files = _usage(self._folder)
        size, files = size + unlinked - self._given_size, files - self._given_files
        if size >= self.most_bytes:
            return Fault("scratch", f"used up its {self.most_bytes // MB:,} MB of scratch space")
        if files > MOST_FILES:
            return Fault("scratch", f"kept more than {MOST_FILES:,} scratch files")
        if failure is None and size <= 0 and files <= 0:
            return None  # it does not write, so a full disk does it no harm
        if self._disk_is_full() or (_NO_SPACE.search(failure or "") and self._disk_is_small()):
            raise ScrabbleError(
                f"{self._folder.parents[1]} ran out of space while {self._name} had "
                f"{max(0, size) // MB:,} MB there, so this game does not count. Each player may "
                f"use {self.most_bytes // MB:,} MB. Free some space, or set TMPDIR elsewhere."
            )
        return None

    def _disk_is_full(self) -> bool:
        """Tried, because the free space shows neither a user's quota nor a lack of inodes."""
        try:
            with tempfile.TemporaryFile(dir=self._folder.parent) as file:
                file.write(bytes(_TRIAL_BYTES))
        except OSError as error:
            return error.errno in (errno.ENOSPC, errno.EDQUOT)
        return False

    def _disk_is_small(self) -> bool:
        return shutil.disk_usage(self._folder.parent).free < _ROOMY


def _usage(folder: Path) -> tuple[int, int]:
    """Bytes, and files with folders and links. The player may be changing them all meanwhile."""
    size = files = 0
    folders = [str(folder)]
    for parent in folders:
        with suppress(OSError), os.scandir(parent) as items:
            for item in items:
                files += 1
                if files > 2 * MOST_FILES:  # too many, even if half are the entry's own
                    return size, files
                with suppress(OSError):
                    if is_folder(item):
                        folders.append(item.path)
                    else:
                        size += item.stat(follow_symlinks=False).st_size
    return size, files
