"""Whether a new version of a player is better than the old one, for `scrabble-ref compare`.

The two first race, on a tournament's workers, until a sequential test has its answer. A race says
who wins but little about why, because the loser of each round is interrupted. So each then plays
some deals alone, which shows its own speed and which racks it can solve.
"""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scrabble_ref.authors.sequential import SequentialTest
from scrabble_ref.core.faults import PRINTED, cause_and_output
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.attempts import Attempt, attempts_in
from scrabble_ref.game.events import Fault
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation import capacity
from scrabble_ref.tournament.executors.jobs import Executor, JobResult, SetUpCheck
from scrabble_ref.tournament.executors.local import LocalExecutor
from scrabble_ref.tournament.intake import take_in
from scrabble_ref.tournament.record import Record
from scrabble_ref.tournament.schedule import Fixture, Table
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

OLD, NEW = "OLD", "NEW"
"""The players' names in the games. Their own are often equal."""

DEALS_ALONE = 50
SECONDS_ALONE = 5.0
"""After this much real time, no more games alone are started."""


class FirstFault(NamedTuple):
    fault: Fault
    game: GameResult


@dataclass
class Side:
    name: str
    spec: str
    """The player as it was given."""
    wins: int = 0
    faults: int = 0
    """The races in which it had one."""
    first_fault: FirstFault | None = None
    """In a race or alone."""
    alone: list[list[Attempt]] = field(default_factory=list)
    """One list for each deal. Both sides have the same, unless a game had to be played again."""

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for game in self.alone for attempt in game]

    @property
    def last_round_times(self) -> list[float]:
        last = (game[-1] for game in self.alone)
        return [attempt.time for attempt in last if attempt.solved and attempt.time is not None]

    @property
    def last_round_time(self) -> float | None:
        return statistics.median(times) if (times := self.last_round_times) else None

    def missed(self, rival: "Side") -> list[Attempt]:
        """Its attempts at the racks that only the rival solved, the largest first."""
        both = zip(self.attempts, rival.attempts, strict=False)
        missed = [
            mine
            for mine, theirs in both
            if mine.rack == theirs.rack and theirs.solved and not mine.solved
        ]
        return sorted(missed, key=lambda attempt: -attempt.round)


class Comparison:
    """Its figures can be read at any time, also after `run` was interrupted."""

    def __init__(self, old: str, new: str, dictionary: Dictionary, settings: Settings) -> None:
        self.old, self.new = self.sides = Side(OLD, old), Side(NEW, new)
        self.settings = settings
        self.games = 0
        self.test = SequentialTest()
        self.race_is_over = False
        self._dictionary = dictionary
        intake = take_in(replace(entry_for(side.spec), name=side.name) for side in self.sides)
        self._require_both({name: entry.set_aside for name, entry in intake.entries.items()})
        self._snapshots = intake.snapshots
        self.same_files = intake.entries[OLD].digest == intake.entries[NEW].digest

    @property
    def no_winner(self) -> int:
        return self.games - self.old.wins - self.new.wins

    @property
    def win_rate(self) -> float | None:
        """NEW's share of the games that had a winner."""
        decided = self.old.wins + self.new.wins
        return self.new.wins / decided if decided else None

    def run(self, games: int, workers: int | None, on_progress: Callable[[], object]) -> None:
        """Race at most `games` times. `on_progress` is called after each race, and at their end."""
        workers = workers or _games_at_once(self.settings)
        # Results are used in order, so all but one worker's long batches would lie waiting.
        executor = LocalExecutor(
            self.settings, self._dictionary, self._snapshots, workers, longest_batch=1
        )
        with closing(executor):
            checks = executor.run([SetUpCheck(OLD), SetUpCheck(NEW)])
            self._require_both({c.name: c.problem for c in checks if isinstance(c, SetUpCheck)})
            self._race(executor, games, on_progress)
            self.race_is_over = True
            on_progress()
            self._play_alone(executor, min(games, DEALS_ALONE), workers)

    def _require_both(self, problems: dict[str, str | None]) -> None:
        if lines := [
            f"{side.name} ({side.spec}) does not load. {_without_traceback(problem)}"
            for side in self.sides
            if (problem := problems[side.name]) is not None
        ]:
            raise ScrabbleError("\n".join(lines))

    def _race(self, executor: Executor, games: int, on_progress: Callable[[], object]) -> None:
        fixtures = [Fixture((NEW, OLD), number) for number in range(games)]
        pair: list[str | None] = []
        for result in in_order(fixtures, executor.run(fixtures)):
            self.games += 1
            for side in self.sides:
                side.wins += result.winner == side.name
                side.faults += side.name in result.faults
            self._note_faults(result)
            pair.append(result.winner)
            if len(pair) == 2:
                self.test.add_pair(pair.count(NEW), pair.count(OLD))
                pair.clear()
            on_progress()
            if self.test.verdict != "undecided":
                return

    def _play_alone(self, executor: Executor, deals: int, workers: int) -> None:
        """One game for each worker at a time, so that none is left running when time is up."""
        deadline, step = time.monotonic() + SECONDS_ALONE, (workers + 1) // 2
        for first in range(0, deals, step):
            # The two swap workers at every step, because one core may be busier than another.
            names = (NEW, OLD) if first // step % 2 else (OLD, NEW)
            numbers = range(first, min(first + step, deals))
            fixtures = [Fixture((name,), number) for number in numbers for name in names]
            # A list, so that Ctrl-C does not leave one side with more deals than the other.
            for result in list(in_order(fixtures, executor.run(fixtures))):
                side = self.old if result.players == (OLD,) else self.new
                # A rack that one side solved has a board, and no other is of interest.
                side.alone.append(attempts_in(result, is_solvable=lambda rack: True))
                self._note_faults(result)
            if time.monotonic() > deadline:
                return

    def _note_faults(self, result: GameResult) -> None:
        for side in self.sides:
            if side.first_fault is None and side.name in result.faults:
                side.first_fault = FirstFault(result.faults[side.name], result)


def in_order(fixtures: list[Fixture], results: Iterable[JobResult | None]) -> Iterator[GameResult]:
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


def _games_at_once(settings: Settings) -> int:
    most = capacity.games_at_once(2 * settings.memory)
    # On the wall clock, both players and their referee need a core each for a race to mean much.
    return most if settings.clock == "cpu" else max(1, min(most, capacity.cores() // 3))


def _without_traceback(problem: str) -> str:
    cause, printed = cause_and_output(problem)
    return cause + PRINTED + printed if printed else cause
