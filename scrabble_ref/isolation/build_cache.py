"""Remembering each entry's build, so that it runs once for each machine.

A lone referee remembers in memory. The workers of one tournament are separate processes, so those
on one machine also share a folder, which no player or build is granted. It has a small SQLite
database for each entry, as that is both a lock and an atomic write on every platform:

    take the lock -> is there an outcome? -> if not, build and store it -> release the lock

The first worker builds while the others wait for the lock. If it dies, the system releases the
lock, nothing has been stored, and the next worker builds.
"""

import hashlib
import os
import pickle
import socket
import sqlite3
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrabble_ref.entries import folders
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.files import Files
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import Snapshot, is_project, take_snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.build import BuildFailed, build
from scrabble_ref.isolation.host import explained
from scrabble_ref.isolation.process import Timer

Outcome = Files | Refusal
"""The entry's files after its build, or why that failed."""

_LONGEST_WAIT = 24 * 3600
"""For another worker's build, which has a time limit of its own."""


class BuildCache:
    def __init__(self, now: Timer, run: str | None = None) -> None:
        """Caches that are given the same `run`, a random name, share their builds."""
        self._now = now
        self._run = run
        self._entries: dict[Entry, Entry] = {}
        self._outcomes: dict[str, Outcome] = {}  # by content: an entry may sit under two names
        self._lock = threading.Lock()

    def built(self, entry: Entry) -> Entry:
        """The entry as it plays: itself, unless it has a build. Raises `BuildFailed`."""
        if not (entry.build if isinstance(entry, Snapshot) else is_project(entry)):
            return entry
        with self._lock:
            if entry not in self._entries:
                snapshot = take_snapshot(entry)
                self._entries[entry] = self._after_build(snapshot) if snapshot.build else entry
            return self._entries[entry]

    def _after_build(self, snapshot: Snapshot) -> Snapshot:
        # Entries with one digest may still differ in their empty folders, or in what they may read.
        content = ascii([snapshot.digest, snapshot.policy, *sorted(snapshot.files)])
        digest = hashlib.sha256(content.encode()).hexdigest()
        if digest not in self._outcomes:
            work = partial(self._outcome_of, snapshot)
            self._outcomes[digest] = _once(self._run, digest, work) if self._run else work()
        if isinstance(outcome := self._outcomes[digest], Refusal):
            raise BuildFailed(snapshot.name, outcome)
        return replace(snapshot, files=outcome, build=None)

    def _outcome_of(self, snapshot: Snapshot) -> Outcome:
        try:
            return build(snapshot, self._now)
        except BuildFailed as failure:
            return failure.refusal


def _once(run: str, digest: str, work: Callable[[], Outcome]) -> Outcome:
    folder = _folder_of(run)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ScrabbleError(f"Cannot keep a build in {folder.parent}: {explained(error)}") from None
    if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
        raise ScrabbleError(f"{folder} belongs to another user. Set TMPDIR elsewhere.")
    try:
        connection = sqlite3.connect(folder / digest, _LONGEST_WAIT, isolation_level=None)
        with closing(connection) as db:
            db.execute("PRAGMA synchronous = OFF")  # it need not outlive the machine
            db.execute("BEGIN IMMEDIATE")
            db.execute("CREATE TABLE IF NOT EXISTS build (outcome BLOB)")
            if row := db.execute("SELECT outcome FROM build").fetchone():
                stored: Outcome = pickle.loads(row[0])
                return stored
            outcome = work()
            db.execute("INSERT INTO build VALUES (?)", [pickle.dumps(outcome)])
            db.execute("COMMIT")
            return outcome
    except sqlite3.Error as error:
        raise ScrabbleError(
            f"Cannot keep a build in {folder.parent}: {error}. "
            "Free some space there, or set TMPDIR elsewhere."
        ) from None


def remove_builds(run: str) -> None:
    """Remove what this machine's workers have shared in that run."""
    folders.remove(_folder_of(run))


def _folder_of(run: str) -> Path:
    """Machines may share a temporary folder, and one machine's workers may be several users'."""
    user = os.getuid() if hasattr(os, "getuid") else ""
    return Path(tempfile.gettempdir(), f"scrabble-ref-builds-{run}-{user}@{socket.gethostname()}")
