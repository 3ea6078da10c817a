"""Remembering each entry's build, so that it runs once for each machine.

A lone referee remembers in memory. The workers of one tournament are separate processes, so those
on one machine also share a folder, which no player or build is granted. The first worker to take
an entry's lock there builds, while the others wait. If it dies, the system releases the lock,
nothing has been stored, and the next worker builds.
"""

import hashlib
import os
import pickle
import socket
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from scrabble_ref.entries import folders
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import Snapshot, is_project, take_snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.build import BuildFailed, Outcome, build
from scrabble_ref.isolation.host import explaining
from scrabble_ref.isolation.process import Timer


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
        key = hashlib.sha256(content.encode()).hexdigest()
        if key not in self._outcomes:
            self._outcomes[key] = self._build_once(snapshot, key)
        if isinstance(outcome := self._outcomes[key], Refusal):
            raise BuildFailed(snapshot.name, outcome)
        return replace(snapshot, files=outcome, build=None)

    def _build_once(self, snapshot: Snapshot, key: str) -> Outcome:
        if self._run is None:
            return build(snapshot, self._now)
        from filelock import FileLock  # it is slow to import, and most entries have no build

        folder = _folder_of(self._run)
        stored, unfinished = folder / key, folder / f"{key}.part"
        with explaining(f"Cannot keep a build in {folder.parent}"):
            folder.mkdir(mode=0o700, exist_ok=True)
            if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
                raise ScrabbleError(f"{folder} belongs to another user. Set TMPDIR elsewhere.")
            with FileLock(folder / f"{key}.lock"):
                if stored.exists():
                    outcome: Outcome = pickle.loads(stored.read_bytes())
                else:
                    outcome = build(snapshot, self._now)
                    unfinished.write_bytes(pickle.dumps(outcome))
                    unfinished.replace(stored)
        return outcome


def remove_builds(run: str) -> None:
    """Remove what this machine's workers have shared in that run."""
    folders.remove(_folder_of(run))


def _folder_of(run: str) -> Path:
    """Machines may share a temporary folder, and one machine's workers may be several users'."""
    user = os.getuid() if hasattr(os, "getuid") else ""
    return Path(tempfile.gettempdir(), f"scrabble-ref-builds-{run}-{user}@{socket.gethostname()}")
