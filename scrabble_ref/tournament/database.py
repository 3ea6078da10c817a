"""The SQLite file: its format, who may open it, and what can go wrong with it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scrabble_ref.errors import ScrabbleError

APPLICATION_ID = int.from_bytes(b"SCRB", "big")
FORMAT = 1

SCHEMA = [
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE word_list (words BLOB NOT NULL)",
    """CREATE TABLE entries (name TEXT PRIMARY KEY, digest TEXT NOT NULL, source TEXT NOT NULL,
        uses_solver INTEGER NOT NULL, set_aside TEXT)""",
    """CREATE TABLE changes (name TEXT NOT NULL, old_digest TEXT NOT NULL,
        after_game INTEGER NOT NULL)""",
    "CREATE TABLE progress (scheduled INTEGER NOT NULL)",
    "INSERT INTO progress VALUES (0)",
    "CREATE TABLE sampled_tables (players TEXT PRIMARY KEY)",
    """CREATE TABLE games (id INTEGER PRIMARY KEY AUTOINCREMENT, players TEXT NOT NULL,
        number INTEGER NOT NULL, summary TEXT NOT NULL, checksum TEXT NOT NULL,
        void INTEGER NOT NULL DEFAULT 0)""",
    # Whatever goes wrong above it, this is what makes each game count once.
    "CREATE UNIQUE INDEX played_once ON games (players, number) WHERE void = 0",
    "CREATE TABLE records (game INTEGER PRIMARY KEY REFERENCES games, events TEXT NOT NULL)",
]

_BUSY_TIMEOUT = 60.0


@contextmanager
def connected(path: Path | None, *, writing: bool) -> Iterator[sqlite3.Connection]:
    """Open a tournament's file, or memory. Any SQLite error inside becomes a clear one."""
    try:
        if path is None:
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
                yield connection
            return
        if path.is_dir() or not (path.parent.is_dir() if writing else path.exists()):
            problem = "is a folder" if path.is_dir() else "does not exist"
            raise ScrabbleError(
                f"{path.parent if writing and not path.is_dir() else path} {problem}. "
                "Give the path of a tournament database, such as results.db."
            )
        # Even a reader asks to write if it may: after a crash, it must roll the journal back.
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if writing else 'rw'}"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=_BUSY_TIMEOUT)
        with closing(connection):
            _check_format(connection, path, writing)
            if writing:
                with _sole_writer(path):
                    yield connection
            else:
                yield connection
    except sqlite3.Error as error:
        raise ScrabbleError(_explained(error, path)) from None


def is_database(path: str) -> bool:
    if not os.path.isfile(path):  # reading would use up a pipe
        return False
    with suppress(OSError), open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def is_new(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:  # commits, or rolls back
        connection.execute("BEGIN IMMEDIATE")
        yield


def _check_format(connection: sqlite3.Connection, path: Path, writing: bool) -> None:
    [owner], [version] = (
        connection.execute(f"PRAGMA {name}").fetchone()
        for name in ("application_id", "user_version")
    )
    # SQLite takes a file of one byte for an empty database.
    if writing and is_new(connection) and not (owner or version or path.stat().st_size):
        return
    if owner != APPLICATION_ID or version < 1:
        raise ScrabbleError(_not_ours(path))
    if version > FORMAT:
        raise ScrabbleError(
            f"{path} has format {version}, from a newer version of scrabble-ref; this one reads "
            f"up to format {FORMAT}. Upgrade scrabble-ref to open it."
        )


@contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    """Hold a lock on a second, empty database: readers stay free, and it dies with us."""
    lock_path = Path(f"{path.resolve()}-lock")
    with closing(sqlite3.connect(lock_path, timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise ScrabbleError(
                f"{path} is in use: another tournament is writing to it. "
                "Wait for that one to end, or choose another --db."
            ) from None
        try:
            yield
        finally:
            with suppress(OSError):
                os.unlink(lock_path)
                if not path.stat().st_size:  # the tournament never began
                    path.unlink()


def _not_ours(path: Path | None) -> str:
    return f"{path} is not a scrabble-ref tournament database. It was left as it is; name another."


def _explained(error: sqlite3.Error, path: Path | None) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return _not_ours(path)
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return (
                f"Cannot write to {path}: the disk is full or failing ({error}). The games stored "
                "so far are safe. Free some space, and run the same command again to resume."
            )
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return f"Cannot use {path}: {error}. Check the permissions on it and on its folder."
        case sqlite3.SQLITE_BUSY:
            return f"{path} is locked by another program. Close that program and try again."
    return f"{path} is damaged: {error}. Restore it from a copy, or start again with another --db."
