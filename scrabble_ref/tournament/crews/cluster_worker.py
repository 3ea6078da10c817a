"""What a dask worker keeps between batches: the cargo that it was sent, and warm venues."""

import pickle
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from scrabble_ref.isolation import machine
from scrabble_ref.tournament.crews.venue import Job, Outcome, Venue, names_in

SLICE = 2.0
"""Outcomes travel only when a task ends, so after this many seconds it starts no further job."""
IDLE = 60.0
"""An organiser that has sent nothing for this many seconds may have been killed."""

Label = str | None
"""What a piece of cargo is: an entry's name, or None for the settings and the dictionary."""


class Reply(NamedTuple):
    outcomes: list[Outcome]
    """Of the batch's first jobs. There are none if cargo was missing."""
    held: frozenset[Label]
    shortcomings: str | None


def labels_for(jobs: Sequence[Job]) -> set[Label]:
    return {None, *names_in(jobs)}


class _Visit:
    """One run's stay on this worker. Each dask thread borrows a venue for itself."""

    def __init__(self) -> None:
        self.over = False
        self._cargo: dict[Label, Any] = {}
        self._idle: list[Venue] = []
        self._busy = 0
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def work(self, jobs: Sequence[Job], sent: dict[Label, bytes]) -> Reply:
        with self._lock:
            self._busy += 1
            venue = self._idle.pop() if self._idle else None
        outcomes = []
        try:
            for label in sent.keys() - set(self._cargo):
                self._cargo[label] = pickle.loads(sent[label])
            if not self.over and labels_for(jobs) <= set(self._cargo):
                venue = venue or Venue(*self._cargo[None])
                deadline = time.monotonic() + SLICE
                for outcome in venue.work(jobs, {n: self._cargo[n] for n in names_in(jobs)}):
                    outcomes.append(outcome)
                    if self.over or time.monotonic() > deadline:
                        break
            return Reply(outcomes, frozenset(self._cargo), machine.shortcomings())
        finally:
            self._give_back(venue)

    def _give_back(self, venue: Venue | None) -> None:
        with self._lock:
            self._busy -= 1
            if venue is not None:
                self._idle.append(venue)
            if self._timer is not None:
                self._timer.cancel()
            self._timer = threading.Timer(IDLE, self.clear)
            self._timer.daemon = True
            self._timer.start()
        if self.over:
            self.clear()

    def clear(self) -> None:
        """Let go of all that is not in use. A run that does go on sends its cargo again."""
        with self._lock:
            venues, self._idle = self._idle, []
            if not self._busy:
                self._cargo.clear()
                if self._timer is not None:
                    self._timer.cancel()
        for venue in venues:
            venue.close()


# An ended visit stays here, empty, to turn away a batch that was already on its way.
_visits: dict[str, _Visit] = {}


def work(run: str, order: bytes, *cargo: bytes) -> bytes:
    jobs, labels = pickle.loads(order)
    visit = _visits.setdefault(run, _Visit())
    return pickle.dumps(visit.work(jobs, dict(zip(labels, cargo, strict=True))))


def end(run: str) -> None:
    """A venue that is in mid-game closes when that game is over."""
    visit = _visits.setdefault(run, _Visit())
    visit.over = True
    visit.clear()
