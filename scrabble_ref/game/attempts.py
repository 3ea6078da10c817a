"""What became of each rack, in a game that one player played alone.

Alone, no rival ends a round, so every rack is either solved, passed or kept until time runs out.
That makes these the measurements of a player that depend on nobody else.
"""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rounds import rounds_of

Outcome = Literal["solved", "passed", "timeout", "left"]
"""A rack is "left" if the player had a fault or returned, in that round or before it."""


@dataclass(frozen=True)
class Attempt:
    round: int
    rack: str
    outcome: Outcome
    solvable: bool
    time: float | None = None
    """Seconds to its legal board. After a timeout, there is one if the board came late."""
    was_illegal: bool = False
    """Whether it handed in an illegal board."""

    @property
    def solved(self) -> bool:
        return self.outcome == "solved"


def attempts_in(result: GameResult, is_solvable: Callable[[str], bool]) -> list[Attempt]:
    """One attempt for each round. `is_solvable` is asked only about racks that got no board."""
    [player], attempts = result.players, []
    for round in rounds_of(result.events):
        hand = round.hands[player]
        outcome: Outcome = "solved" if round.go else "timeout" if round.timed_out else "left"
        attempts.append(
            Attempt(
                round.number,
                hand.rack,
                "passed" if hand.passed else outcome,
                solvable=hand.board is not None or is_solvable(hand.rack),
                time=hand.board.took if hand.board else None,
                was_illegal=bool(hand.illegal),
            )
        )
    return attempts


def solved_share(attempts: Iterable[Attempt]) -> float | None:
    """The share of the solvable racks that were solved in time, or None if none was solvable."""
    solved = [attempt.solved for attempt in attempts if attempt.solvable]
    return sum(solved) / len(solved) if solved else None


def board_times(attempts: Iterable[Attempt]) -> list[float]:
    """Seconds to a board, for the racks that were solved in time."""
    return [attempt.time for attempt in attempts if attempt.solved and attempt.time is not None]


def median_time(attempts: Iterable[Attempt]) -> float | None:
    return statistics.median(times) if (times := board_times(attempts)) else None
