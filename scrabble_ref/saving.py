"""Saving a file for the user, so that neither a failure nor a second writer spoils it.

The content goes to a temporary file beside the destination, which then takes its name in one
step. A symbolic link is followed, and stays. What cannot be replaced is written in place: a pipe,
a device, an open descriptor such as /dev/stdout, or a file whose folder does not allow it.
"""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from scrabble_ref.errors import ScrabbleError


def check_writable(path: Path) -> None:
    """Refuse an unwritable path before the work is done, and leave it as it is."""
    with _explained(path):
        if not os.path.exists(path):
            path.open("ab").close()
            os.unlink(os.path.realpath(path))
        elif path.is_file() or path.is_dir():  # opening a pipe would end its reader
            path.open("ab").close()


def save(path: Path, content: bytes) -> None:
    with _explained(path):
        if (descriptor := standard_stream_at(path)) is not None:
            # Opening it by name would start at the top, over what has been printed there.
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif not (_is_replaceable(path) and _replace(Path(os.path.realpath(path)), content)):
            path.write_bytes(content)


def save_whole(path: Path, content: bytes) -> None:
    """For a file that is read meanwhile. What would have to be written in place is left alone."""
    with _explained(path):
        if standard_stream_at(path) is None and _is_replaceable(path):
            _replace(Path(os.path.realpath(path)), content)


@contextmanager
def locked(path: Path, busy: str) -> Iterator[None]:
    """Hold the lock file at `path`, or stop with `busy`. The lock dies with us. Raises OSError.

    The lock file is deleted at the end, and that opens a race. B opens the file while A holds it.
    A deletes it and leaves. B locks the deleted file, C creates and locks a new one, and both
    write. Two things together close it: the file is deleted only by its holder, before it lets
    go, and filelock refuses a lock whose file turns out to be deleted. So B is turned away.
    (Before 3.29.5, filelock either missed that or deleted the file again, by then perhaps C's.)

    Windows refuses to delete an open file, and not every filelock deletes it on release. So there
    it is deleted after letting go. That is safe for the same reason: if B has it open, it stays.
    """
    import filelock  # it is slow to import, and readers do not need it

    try:
        held = filelock.FileLock(path, blocking=False).acquire()
    except filelock.Timeout:
        raise ScrabbleError(busy) from None
    with ExitStack() as stack:
        if sys.platform == "win32":
            stack.callback(_delete, path)
        stack.enter_context(held)
        stack.callback(_delete, path)
        yield


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def standard_stream_at(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            status = path.stat()
            # Windows gives every pipe and device the inode number 0.
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _is_replaceable(path: Path) -> bool:
    if os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
        return False
    if path.is_file():
        return os.access(path, os.W_OK)  # renaming would override a file's being read-only
    return not os.path.lexists(os.path.realpath(path)) and not path.exists()


def _replace(path: Path, content: bytes) -> bool:
    """False if the folder does not allow it, or the file is mounted by itself, as in Docker."""
    temporary = path.with_name(f".scrabble-ref-{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(OSError):  # there is no earlier file, or the disk has no permissions
                shutil.copymode(path, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # a network disk may not say that it is full until now
        temporary.replace(path)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY):
            return False
        raise
    finally:
        _delete(temporary)
    return True


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        pass  # the reader, such as `head`, has all that it wants
    except OSError as error:
        advice = "Name a file in a folder that you can write to."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = "Free some space, or name a file on another disk."
        elif error.errno == errno.EACCES and sys.platform == "win32":
            advice = f"If it is open, as in Excel, close it. Or {advice.lower()}"
        raise ScrabbleError(f"{path} cannot be written: {error.strerror}. {advice}") from None
