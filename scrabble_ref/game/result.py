"""The outcome of a game, read from its events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from scrabble_ref.game.events import Ended, Event, Fault, Faulted, Started


@dataclass(frozen=True)
class GameResult:
    players: tuple[str, ...]
    winner: str | None
    faults: dict[str, Fault]
    seed: int
    events: tuple[Event, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The game as plain JSON values."""
        return {
            "players": self.players,
            "winner": self.winner,
            "seed": str(self.seed),
            "faults": {name: vars(fault) for name, fault in self.faults.items()},
            "events": [event.to_dict() for event in self.events],
        }


def result_of(events: Sequence[Event]) -> GameResult:
    start, end = events[0], events[-1]
    assert isinstance(start, Started) and isinstance(end, Ended)
    faults: dict[str, Fault] = {}
    for event in events:
        if isinstance(event, Faulted):
            faults.setdefault(event.player, event.fault)
    return GameResult(start.players, end.winner, faults, start.seed, tuple(events))
