"""What every kind of contest shares: entries are taken in, tried, and then play their fixtures.

A check, a comparison, a grading and a tournament differ in which fixtures they play, and in what
they make of the results. The first two keep these in memory:

    with contest.started():
        for result in contest.play(fixtures): ...

The other two keep them in a database, through `stored.StoredContest`.
"""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from scrabble_ref.contest.executors.jobs import (
    Executor,
    JobResult,
    RaceCheck,
    SetUpCheck,
    require_confinement,
)
from scrabble_ref.contest.executors.local import LocalExecutor
from scrabble_ref.contest.intake import Intake, refused
from scrabble_ref.contest.terms import Machines, Terms
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import count
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.isolation import access, capacity, host
from scrabble_ref.races.finder import Effort
from scrabble_ref.races.findings import Exploration
from scrabble_ref.running.mode import mode_for
from scrabble_ref.store.fixture import Fixture, Table
from scrabble_ref.store.record import Record
from scrabble_ref.store.settings import Kind, Settings
from scrabble_ref.words.dictionary import provenance_of

_log = logging.getLogger("scrabble_ref")


class Contest:
    def __init__(
        self, kind: Kind, table: int, intake: Intake, terms: Terms, machines: Machines
    ) -> None:
        if machines.cluster is not None and (machines.workers or terms.isolation != "process"):
            raise ScrabbleError(
                "--cluster plays in processes, on the workers that the cluster has. "
                "Leave out --workers and --isolation.",
                settings=["isolation"],
            )
        if machines.cluster is not None and terms.cores is not None:
            raise ScrabbleError(
                "--cluster cannot give a player cores of its own, as a cluster's workers share "
                "theirs. Leave out --cluster, or --cores.",
                settings=["cores"],
            )
        mode = mode_for(terms.isolation, terms.clock, terms.memory, terms.cores)
        if mode.cores and (machines.workers or 1) > (most := capacity.cores() // mode.cores):
            raise ScrabbleError(
                f"With --cores {mode.cores}, the {count(capacity.cores(), 'core')} here can hold "
                f"{count(most, 'game')} at once, not {machines.workers}. Leave out --workers.",
                settings=["cores"],
            )
        if machines.cluster is not None:  # it is the workers' machines that need the clock
            mode = mode._replace(clock=terms.clock or "cpu")
        words, seed = terms.dictionary, seed_or_new(terms.seed)
        self.settings = Settings(
            kind,
            terms.rules,
            words.digest,
            words.language,
            *mode,
            table,
            seed,
            provenance_of(words),
        )
        self.terms = terms
        self.intake = intake
        self.entries = dict(intake.entries)
        """Once the contest has started, those whose set-up failed are set aside here too."""
        self.workers = machines.workers or self._games_at_once()
        self.executor: Executor
        self._cluster = machines.cluster
        self._must_confine = bool(intake.folders) and not machines.unconfined

    def require_safety(self, db: str | os.PathLike[str] | None) -> None:
        """Refuse, or warn of, what this machine cannot hide from a player's process."""
        if self._cluster is not None:  # each worker sees to that
            return
        if self._must_confine:
            require_confinement()
        if self.settings.isolation != "process":
            return
        if warning := host.warning():
            host.say_once(warning)
        if host.why_files_are_exposed():
            return
        private = [entry.source for entry in self.entries.values() if os.path.isabs(entry.source)]
        for path in map(Path, [*private[:1], *([db] if db else [])]):
            if access.is_readable_by_all(path):
                problem = f"Every player can read {path}, as it lies among installed software."
                if self._must_confine:
                    raise ScrabbleError(f"{problem} Keep it elsewhere, or add --unconfined.")
                _log.warning(problem)

    @contextmanager
    def started(
        self, proven: Collection[str] = (), executor: Executor | None = None
    ) -> Iterator[None]:
        """Start the workers, and try the set-up of each entry that is not `proven`."""
        self.executor = executor or self._new_executor()
        with closing(self.executor):
            self.entries = dict(self.intake.entries)
            checks = [SetUpCheck(name) for name in self.intake.snapshots if name not in proven]
            for check in self.executor.run(checks):
                if isinstance(check, SetUpCheck) and check.refusal is not None:
                    self.entries[check.name] = refused(self.entries[check.name], check.refusal)
            yield

    def play(self, fixtures: Sequence[Fixture]) -> Iterator[GameResult]:
        """Play these games and store nothing. The caller may stop at any result."""
        return in_order(fixtures, self.executor.run(fixtures))

    def explore(self, names: Iterable[str], effort: Effort) -> Iterator[tuple[str, Exploration]]:
        """Run the race finder on each of these entries, and yield the results as they come."""
        for check in self.executor.run([RaceCheck(name, effort) for name in names]):
            if isinstance(check, RaceCheck) and check.found is not None:
                yield check.name, check.found

    def _games_at_once(self) -> int:
        settings = self.settings
        memory = (settings.table + bool(self.intake.rivals)) * settings.memory
        most = capacity.games_at_once(memory, settings.cores or 1)
        if settings.clock == "cpu":
            return most
        # On the wall clock, games side by side race one another for the cores. An author who waits
        # for an answer can put up with that, if both players and their referee have a core each.
        return max(1, min(most, capacity.cores() // 3)) if settings.kind == "comparison" else 1

    def _new_executor(self) -> Executor:
        shared = (self.settings, self.terms.dictionary, self.intake.snapshots)
        if self._cluster is None:
            return LocalExecutor(*shared, self.workers)
        from scrabble_ref.contest.executors.cluster import ClusterExecutor

        return ClusterExecutor(*shared, self._cluster, self._must_confine)


def in_order(
    fixtures: Sequence[Fixture], results: Iterable[JobResult | None]
) -> Iterator[GameResult]:
    """The results of `fixtures`, in their order. Any other, left from an earlier run, is dropped.

    Short games come back first, and who wins may depend on how long a game is. A test that took
    the games as they came, and stopped early, would favour whoever wins the short ones.
    """
    arrived: dict[tuple[Table, int], Record] = {}
    due = 0
    for record in results:
        if isinstance(record, Record):
            arrived[record.fixture.slot] = record
        while due < len(fixtures) and fixtures[due].slot in arrived:
            yield arrived.pop(fixtures[due].slot).result()
            due += 1
