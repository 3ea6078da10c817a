"""What every executor shares: the jobs, their results, and the runner that does them.

A job is a game to play or a set-up to check. An executor hands jobs to its workers in batches, and
each worker does them with a JobRunner. A runner keeps one referee for all its jobs, so an entry
that it has loaded once starts its next game quickly.
"""

import socket
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.build import BuildFailed
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.running.referee import mode_for
from scrabble_ref.tournament.contest_referee import ContestReferee
from scrabble_ref.tournament.record import Record
from scrabble_ref.tournament.schedule import Fixture
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

TICK = 0.2
"""An executor with no result yields None this often, so that its caller can store games."""
ATTEMPTS = 3
"""How many workers one job may be lost with before the tournament stops."""


class SetUpCheck(NamedTuple):
    """Can this entry be set up at all? When answered, `problem` says why not."""

    name: str
    problem: str | None = None


Job = SetUpCheck | Fixture
JobResult = SetUpCheck | Record


def names_in(jobs: Sequence[Job]) -> set[str]:
    return {
        name for job in jobs for name in (job.table if isinstance(job, Fixture) else [job.name])
    }


class JobRunner:
    def __init__(self, settings: Settings, dictionary: Dictionary, run: str) -> None:
        """`run` is a random name, the same for all of an executor's runners."""
        mode = mode_for(settings.isolation, settings.clock, settings.memory)
        if mode.clock != settings.clock:
            raise ScrabbleError(
                "A worker has no CPU clock. Run workers on Linux, or use --clock wall."
            )
        self._settings = settings
        self._referee = ContestReferee(
            dictionary,
            builds=BuildCache(heartbeat.now, run),
            rules=settings.rules,
            **mode._asdict(),
        )
        self._entries: dict[str, Entry] = {}

    def run(self, jobs: Sequence[Job], snapshots: Mapping[str, Snapshot]) -> Iterator[JobResult]:
        """`snapshots` must hold the entries that these jobs need and no earlier ones brought."""
        for name, snapshot in snapshots.items():
            self._entries.setdefault(name, snapshot)
        for job in jobs:
            if isinstance(job, SetUpCheck):
                yield SetUpCheck(job.name, self._referee.check_set_up(self._entries[job.name]))
            else:
                yield self._play(job)

    def _play(self, fixture: Fixture) -> Record:
        seated = [self._entries[name] for name in fixture.seating()]
        try:
            result = self._referee.play_undisturbed(seated, fixture.seed(self._settings))
        except BuildFailed as failure:
            # It passed its check, on another machine or in an earlier run, so it is not to blame.
            raise ScrabbleError(
                f"{failure.name} has been built before, but not on {socket.gethostname()} now, so "
                "its games cannot be played. Mend that machine or take the entry out, and run "
                f"this again to resume. {failure.reason}"
            ) from None
        return Record.of(fixture, result)

    def close(self) -> None:
        self._referee.close()


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult | None]:
        """Yield exactly one result for each job, in any order."""

    def close(self) -> None: ...


def next_batch(jobs: deque[Job], workers: int, most: int) -> list[Job]:
    """A long batch lets a worker reuse its loaded entries. Short ones at the end keep all busy."""
    size = min(most, max(1, len(jobs) // (3 * workers)), len(jobs))
    return [jobs.popleft() for _ in range(size)]
