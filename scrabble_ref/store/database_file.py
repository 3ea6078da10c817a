"""Opening a database's file: who may write to it, and what to say when it cannot be used.

One tournament at a time writes to a file, and anyone may read it meanwhile.
"""

import itertools
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.saving import locked

_BUSY_TIMEOUT = 60.0


@contextmanager
def connect(file: Path | None, writing: bool) -> Iterator[sqlite3.Connection]:
    """With no file, the database is in memory. Any SQLite error inside becomes a clear one."""
    try:
        with ExitStack() as stack:
            uri = ":memory:"
            if file is not None:
                _check_path(file, writing)
                if writing:
                    stack.enter_context(_write_lock(file))
                # Even a reader asks to write if it may: after a crash, it must roll the
                # journal back.
                uri = f"{_uri(file)}?mode={'rwc' if writing else 'rw'}"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=_BUSY_TIMEOUT)
            stack.callback(connection.close)
            yield connection
    except sqlite3.Error as error:
        raise ScrabbleError(_explained(error, file)) from None


def _uri(path: Path) -> str:
    """`Path.as_uri` makes a network share's server the URI's host, which SQLite refuses."""
    return "file:" + quote(os.fsencode(path.absolute()), safe="")


def new_database(stem: str) -> str:
    """A name, with the time in it, that no file in the current folder has."""
    stem += time.strftime("-%Y%m%d-%H%M%S")
    names = (f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in itertools.count(1))
    return next(name for name in names if not os.path.exists(name))


def is_database(path: str) -> bool:
    if not os.path.isfile(path):  # reading would use up a pipe
        return False
    with suppress(OSError), open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _check_path(path: Path, writing: bool) -> None:
    advice = "Give the path of the database of a tournament or a grading, such as results.db."
    if path.is_dir():
        raise ScrabbleError(f"{path} is a folder. {advice}")
    if not (path.parent.is_dir() if writing else path.exists()):
        raise ScrabbleError(f"{path.parent if writing else path} does not exist. {advice}")


@contextmanager
def _write_lock(path: Path) -> Iterator[None]:
    """Be the only writer. Readers stay free, as the lock is on a second file.

    An empty database is deleted. It is therefore opened only under the lock, and deleted before
    the lock is let go, or the next writer could store its games in a deleted file.
    """
    busy = (
        f"{path} is in use: another tournament is writing to it. "
        "Wait for that one to end, or choose another --db."
    )
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(Path(f"{path.resolve()}-lock"), busy))
        except OSError as error:
            raise ScrabbleError(_unusable(path, error.strerror)) from None
        try:
            yield
        finally:
            with suppress(OSError):
                if not path.stat().st_size:  # the tournament never began
                    path.unlink()


def _unusable(path: Path | None, cause: object) -> str:
    return f"Cannot use {path}: {cause}. Check the permissions on it and on its folder."


def not_ours(path: Path | None) -> str:
    return f"{path} is not a scrabble-ref tournament database. It was left as it is; name another."


def _explained(error: sqlite3.Error, path: Path | None) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return not_ours(path)
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return (
                f"Cannot write to {path}: the disk is full or failing ({error}). The games stored "
                "so far are safe. Free some space, and run the same command again to resume."
            )
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return _unusable(path, error)
        case sqlite3.SQLITE_BUSY:
            return f"{path} is locked by another program. Close that program and try again."
    return f"{path} is damaged: {error}. Restore it from a copy, or start again with another --db."
