"""A copy of an entry's files that the entry may change, and that is put back after each game.

Putting it back costs one `lstat` for each file, and rewrites only what has changed.
"""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from scrabble_ref.entries import folders
from scrabble_ref.entries.files import File, Files

_Status = tuple[int, ...]


class WorkingCopy:
    def __init__(self, root: Path, files: Files) -> None:
        """`files` have just been written below `root`."""
        self._root = str(root)
        self._files = {str(root / name): file for name, file in files.items()}
        self._expected: dict[str, _Status] = {}
        """By path, with each folder before what it holds."""
        self._long_ago = time.time() - 60
        self.keep()

    def keep(self) -> None:
        """From now on, put the files back as they are at this moment."""
        before, self._expected = self._expected, {}
        paths = [self._root]
        for path in paths:  # what is appended below is visited in its turn
            status = _status(path)
            if stat.S_ISDIR(status[0]):
                paths += [os.path.join(path, name) for name in os.listdir(path)]
                self._expected[path] = status
            elif stat.S_ISREG(status[0]):
                if path not in self._files or before.get(path, status) != status:
                    self._files[path] = File(Path(path).read_bytes(), bool(status[0] & 0o100))
                self._note_file(path)

    def is_untouched(self) -> bool:
        intact, changed = self._compare()
        return not changed and len(intact) == len(self._expected)

    def restore(self) -> None:
        """Raises OSError if it cannot."""
        intact, changed = self._compare()
        # All removals come first, so that nothing is written through a link that is left.
        for path in changed:
            if not self._can_overwrite(path):
                self._remove(path)
        for path in self._expected:
            if path not in intact:
                self._make(path)

    def _compare(self) -> tuple[set[str], list[str]]:
        """The paths that are as they should be, and those that are changed or new."""
        intact, changed, paths = set(), [], [self._root]
        for path in paths:
            expected, status = self._expected.get(path), _status(path)
            if expected and stat.S_ISDIR(expected[0]) and stat.S_ISDIR(status[0]):
                # The folder itself is kept: it may be a process's current folder.
                with suppress(OSError):
                    if status != expected:
                        os.chmod(path, stat.S_IMODE(expected[0]))
                    paths += [f"{path}{os.sep}{name}" for name in os.listdir(path)]
                intact.add(path)
            elif status == expected:
                intact.add(path)
            elif status[0]:
                changed.append(path)
        return intact, changed

    def _can_overwrite(self, path: str) -> bool:
        """A player in a thread may still have the file open. But a link may lead anywhere."""
        with suppress(OSError, KeyError):
            found = os.lstat(path)
            are_files = stat.S_ISREG(self._expected[path][0]) and stat.S_ISREG(found.st_mode)
            return are_files and found.st_nlink == 1
        return False

    def _remove(self, path: str) -> None:
        if stat.S_ISDIR(_status(path)[0]):
            folders.empty(Path(path))
            os.rmdir(path)
        else:
            folders.remove_file(path)

    def _make(self, path: str) -> None:
        mode = self._expected[path][0]
        if stat.S_ISDIR(mode):
            os.mkdir(path)
            self._expected[path] = _status(path)
            return
        if exists := self._can_overwrite(path):
            os.chmod(path, 0o600)
        with open(path, "wb" if exists else "xb") as stream:
            stream.write(self._files[path].content)
        os.chmod(path, stat.S_IMODE(mode))
        self._note_file(path)

    def _note_file(self, path: str) -> None:
        # A file's clock ticks slowly. With a time in the past, even a write at once will show.
        os.utime(path, (self._long_ago, self._long_ago))
        self._expected[path] = _status(path)


def _status(path: str) -> _Status:
    """The mode, which is 0 if nothing is there, and for a file all that a write would change."""
    try:
        found = os.lstat(path)
    except OSError:
        return (0,)
    if folders.is_junction(found):
        return (stat.S_IFLNK,)
    if stat.S_ISDIR(found.st_mode):
        return (found.st_mode,)
    return (found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
