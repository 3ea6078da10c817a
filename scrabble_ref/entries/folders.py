"""Removing what a player has left in a folder, whatever it did to the permissions."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_LONGEST_PATH = 200
"""Characters below the top. Systems refuse long paths, so deeper folders are moved to the top."""
_JUNCTION = 0xA0000003
"""Marks a link of Windows that passes for a folder."""


def is_junction(status: os.stat_result) -> bool:
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_folder(item: os.DirEntry[str]) -> bool:
    """False for any link to a folder, as that may lead to somebody else's files."""
    return item.is_dir(follow_symlinks=False) and not is_junction(item.stat(follow_symlinks=False))


def remove_file(path: str) -> None:
    """Or a link. Windows would not remove a file that is read-only."""
    try:
        os.unlink(path)
    except PermissionError:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise
        os.chmod(path, 0o600)
        os.unlink(path)


def remove(folder: Path) -> None:
    """Remove as much of `folder` as can be. No process may still be writing in it."""
    empty(folder)
    with suppress(OSError):
        folder.rmdir()


def remove_if_owner(folder: Path, owner: int) -> None:
    """For a finalizer, which a fork of the process with the id `owner` would run too."""
    if os.getpid() == owner:
        remove(folder)


def empty(folder: Path) -> None:
    found = [folder]
    for parent in found:  # a loop, not recursion, as the depth is the player's choice
        with suppress(OSError):
            parent.chmod(0o700)
            if len(str(parent)) > len(str(folder)) + _LONGEST_PATH:
                found.append(parent.rename(folder / os.urandom(8).hex()))
                continue
            for item in list(os.scandir(parent)):
                with suppress(OSError):
                    if is_folder(item):
                        found.append(Path(item.path))
                    else:
                        remove_file(item.path)
    for inner in reversed(found[1:]):
        with suppress(OSError):
            inner.rmdir()
