"""Whether a new version of a player is better than the old one, for `scrabble-ref compare`.

The two first race, on a tournament's workers, until a sequential test has its answer. A race says
who wins but little about why, because the loser of each round is interrupted. So each then plays
some deals alone, which shows its own speed and which racks it can solve.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scrabble_ref.authors.sequential import SequentialTest
from scrabble_ref.contest.contest import Contest
from scrabble_ref.contest.intake import take_in
from scrabble_ref.contest.terms import Machines, Terms
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.attempts import Attempt, attempts_in, board_times
from scrabble_ref.game.events import Fault
from scrabble_ref.game.result import GameResult
from scrabble_ref.store.fixture import Fixture

GAMES = 400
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
        return board_times(game[-1] for game in self.alone)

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

    def __init__(self, old: str, new: str, terms: Terms, workers: int | None = None) -> None:
        self.old, self.new = self.sides = Side(OLD, old), Side(NEW, new)
        self.games = 0
        self.test = SequentialTest()
        self.race_is_over = False
        intake = take_in(replace(entry_for(side.spec), name=side.name) for side in self.sides)
        self._contest = Contest("comparison", 2, intake, terms, Machines(workers))
        self._require_both()
        self.settings = self._contest.settings
        self.same_files = intake.entries[OLD].digest == intake.entries[NEW].digest

    @property
    def no_winner(self) -> int:
        return self.games - self.old.wins - self.new.wins

    @property
    def win_rate(self) -> float | None:
        """NEW's share of the games that had a winner."""
        decided = self.old.wins + self.new.wins
        return self.new.wins / decided if decided else None

    def run(self, games: int = GAMES, on_progress: Callable[[], object] = lambda: None) -> None:
        """Race at most `games` times. `on_progress` is called after each race, and at their end."""
        with self._contest.started():
            self._require_both()
            self._race(games, on_progress)
            self.race_is_over = True
            on_progress()
            self._play_alone(min(games, DEALS_ALONE))

    def _require_both(self) -> None:
        if lines := [
            f"{side.name} ({side.spec}) does not load. {replace(refusal, traceback='')}"
            for side in self.sides
            if (refusal := self._contest.entries[side.name].set_aside)
        ]:
            raise ScrabbleError("\n".join(lines))

    def _race(self, games: int, on_progress: Callable[[], object]) -> None:
        fixtures = [Fixture((NEW, OLD), number) for number in range(games)]
        pair: list[str | None] = []
        for result in self._contest.play(fixtures):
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

    def _play_alone(self, deals: int) -> None:
        """One game for each worker at a time, so that none is left running when time is up."""
        deadline, step = time.monotonic() + SECONDS_ALONE, (self._contest.workers + 1) // 2
        for first in range(0, deals, step):
            # The two swap workers at every step, because one core may be busier than another.
            names = (NEW, OLD) if first // step % 2 else (OLD, NEW)
            numbers = range(first, min(first + step, deals))
            fixtures = [Fixture((name,), number) for number in numbers for name in names]
            # A list, so that Ctrl-C does not leave one side with more deals than the other.
            for result in list(self._contest.play(fixtures)):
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
