"""What became of each rack, in a game that one player played alone.

Alone, no rival ends a round, so every rack is either solved, passed or kept until time runs out.
That makes these the measurements of a player that depend on nobody else.
"""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from scrabble_ref.game import events
from scrabble_ref.game.result import GameResult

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

    @property
    def solved(self) -> bool:
        return self.outcome == "solved"


def attempts_in(result: GameResult, is_solvable: Callable[[str], bool]) -> list[Attempt]:
    """One attempt for each round. `is_solvable` is asked only about racks that got no board."""
    if len(result.players) != 1:
        raise ValueError(f"a game of one player is needed, not of {len(result.players)}")
    racks = {e.round: e.racks[0] for e in result.events if isinstance(e, events.Dealt)}
    times = {e.round: e.took for e in result.events if isinstance(e, events.Solved)}
    outcomes: dict[int, Outcome] = {}
    for event in result.events:
        match event:
            case events.Go(round=round):
                outcomes[round] = "solved"
            case events.Passed(round=round):
                outcomes[round] = "passed"
            case events.Stalled(round=round, reason="timeout"):
                outcomes[round] = "timeout"
    return [
        Attempt(
            round,
            rack,
            outcomes.get(round, "left"),
            solvable=round in times or is_solvable(rack),
            time=times.get(round),
        )
        for round, rack in racks.items()
    ]


def solved_share(attempts: Iterable[Attempt]) -> float | None:
    """The share of the solvable racks that were solved in time, or None if none was solvable."""
    solved = [attempt.solved for attempt in attempts if attempt.solvable]
    return sum(solved) / len(solved) if solved else None


def median_time(attempts: Iterable[Attempt]) -> float | None:
    """Seconds to a board, over the racks that were solved in time."""
    times = [attempt.time for attempt in attempts if attempt.solved and attempt.time is not None]
    return statistics.median(times) if times else None
