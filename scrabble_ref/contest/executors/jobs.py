"""What every executor shares: the jobs, their results, and the runner that does them.

A job is a game to play, a set-up to check or an entry to search for races. An executor hands jobs
to its workers in batches, and each worker does them with a JobRunner. A runner keeps one referee
for all its jobs, so an entry that it has loaded once starts its next game quickly.
"""

import socket
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple, Protocol

from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation import host
from scrabble_ref.isolation.build import BuildFailed
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.races.finder import Effort, explore_unattended
from scrabble_ref.races.findings import Exploration
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.mode import mode_for
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.running.referee import Referee
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.record import Record
from scrabble_ref.store.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

TICK = 0.2
"""An executor with no result yields None this often, so that its caller can store games."""
ATTEMPTS = 3
"""How often one job may be lost with its worker, or suspended, before the tournament stops."""


class SetUpCheck(NamedTuple):
    """Can this entry be set up at all? When answered, `refusal` says why not."""

    name: str
    refusal: Refusal | None = None


class RaceCheck(NamedTuple):
    """Run the race finder on this entry. When answered, `found` is its result."""

    name: str
    effort: Effort
    found: Exploration | None = None


Job = SetUpCheck | RaceCheck | Fixture
JobResult = SetUpCheck | RaceCheck | Record


def names_in(jobs: Sequence[Job]) -> set[str]:
    return {
        name for job in jobs for name in (job.table if isinstance(job, Fixture) else [job.name])
    }


def require_confinement() -> None:
    """Call on the machine that is to run or build other people's entries, before it does."""
    if why := host.why_files_are_exposed():
        raise ScrabbleError(
            f"Entries cannot be kept from your files here, because {why}. Any of them could read, "
            "change or delete whatever you can, so none has been run. Use Linux with Landlock, or "
            "a container that holds nothing else. Inside one, or if you trust every entry, add "
            "--unconfined."
        )


class Backlog(deque[Job]):
    """The jobs that no worker has."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        super().__init__(jobs)
        self._losses = Counter[object]()

    def take(self, workers: int, most: int) -> list[Job]:
        """A long batch lets a worker reuse loaded entries. Short ones at the end keep all busy."""
        size = min(most, max(1, len(self) // (3 * workers)))
        return [self.popleft() for _ in range(size)]

    def put_back(self, jobs: Sequence[Job]) -> None:
        self.extendleft(reversed(jobs))

    def retry(self, begun: Sequence[Job]) -> bool:
        """Put back what a lost worker may have begun, unless the first has lost too many."""
        key = begun[0].slot if isinstance(begun[0], Fixture) else begun[0]
        self._losses[key] += 1
        if self._losses[key] >= ATTEMPTS:
            return False
        self.put_back([job.again("lost") if isinstance(job, Fixture) else job for job in begun])
        return True


class JobRunner:
    """It is an executor too: one that does its jobs in this process, each when it is asked for."""

    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        snapshots: Mapping[str, Snapshot],
        run: str | None = None,
    ) -> None:
        """`snapshots` may grow. `run` is a random name, the same for all who share their builds."""
        if mode_for(settings.isolation, settings.clock, settings.memory).clock != settings.clock:
            raise ScrabbleError(
                "A worker has no CPU clock. Run workers on Linux, or use --clock wall."
            )
        self._builds = BuildCache(heartbeat.now, run)
        self._held = ExitStack()

        def referee(on_one_core: bool) -> Referee:
            keywords = settings.for_referee(on_one_core=on_one_core)
            return self._held.enter_context(Referee(dictionary, **keywords, builds=self._builds))

        self.referee = referee(on_one_core=False)
        self._on_one_core = (
            referee(on_one_core=True) if settings.measures_speed_up else self.referee
        )
        self._settings = settings
        self._entries = snapshots
        self._raced: str | None = None
        """In a grading, the entry that the loaded rivals have met."""

    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult]:
        for job in jobs:
            if isinstance(job, SetUpCheck):
                yield SetUpCheck(job.name, self.referee.try_set_up(self._entries[job.name]))
            elif isinstance(job, RaceCheck):
                entry, memory = self._entries[job.name], self._settings.memory
                yield job._replace(
                    found=explore_unattended(entry, job.effort, memory, self._builds)
                )
            else:
                yield self._play(job)

    def _play(self, fixture: Fixture) -> Record:
        if self._settings.kind == "grading" and len(fixture.table) > 1:
            # A rival meets every entry on the same deals, so it must remember none of them.
            if self._raced not in (None, fixture.table[0]):
                self.referee.close()  # it keeps its builds
            self._raced = fixture.table[0]
        for _ in range(ATTEMPTS):
            if result := self._attempt(fixture):
                return Record.of(fixture, result)
            fixture = fixture.again("suspended")
        raise ScrabbleError(
            f"A game of {' and '.join(fixture.seating())} was suspended {ATTEMPTS} times, so it "
            "was not stored. Keep the machine awake or try fewer --workers, and run this again."
        )

    def _attempt(self, fixture: Fixture) -> GameResult | None:
        """None if the game was suspended: the little that the clock counts can lose a round."""
        seated = [self._entries[name] for name in fixture.seating()]
        spec = GameSpec(seated, fixture.seed(self._settings), unattended=True)
        before = heartbeat.suspensions()
        try:
            result = (self._on_one_core if fixture.is_on_one_core else self.referee).run(spec)
        except BuildFailed as failure:
            # It passed its check, on another machine or in an earlier run, so it is not to blame.
            raise ScrabbleError(
                f"{failure.name} has been built before, but not on {socket.gethostname()} now, so "
                "its games cannot be played. Mend that machine or take the entry out, and run "
                f"this again to resume. {failure.refusal}"
            ) from None
        return result if heartbeat.suspensions() == before else None

    def close(self) -> None:
        self._held.close()


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult | None]:
        """Yield exactly one result for each job, in any order."""

    def close(self) -> None: ...
