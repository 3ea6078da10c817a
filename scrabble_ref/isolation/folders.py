"""Removing what a player has left in a folder, whatever it did to the permissions."""

import os
from contextlib import suppress
from pathlib import Path


def remove(folder: Path) -> None:
    """Remove as much of `folder` as can be. No process may still be writing in it."""
    empty(folder)
    with suppress(OSError):
        folder.rmdir()


def empty(folder: Path) -> None:
    found = [folder]
    for parent in found:  # a loop, not recursion, as the depth is the player's choice
        with suppress(OSError):
            parent.chmod(0o700)
            for item in list(os.scandir(parent)):
                if item.is_dir(follow_symlinks=False):
                    found.append(Path(item.path))
                else:
                    os.unlink(item.path)
    for inner in reversed(found[1:]):
        with suppress(OSError):
            inner.rmdir()
