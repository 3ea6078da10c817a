"""The outcome of a game, read from its events."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scrabble_ref.game.events import Ended, Event, Fault, Faulted, Started


@dataclass(frozen=True)
class GameResult:
    players: tuple[str, ...]
    winner: str | None
    faults: dict[str, Fault]
    seed: int
    events: tuple[Event, ...] = field(repr=False)


def result_of(events: Sequence[Event]) -> GameResult:
    start, end = events[0], events[-1]
    assert isinstance(start, Started) and isinstance(end, Ended)
    faults: dict[str, Fault] = {}
    for event in events:
        if isinstance(event, Faulted):
            faults.setdefault(event.player, event.fault)
    return GameResult(start.players, end.winner, faults, start.seed, tuple(events))
