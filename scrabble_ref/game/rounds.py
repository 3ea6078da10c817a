"""A game's events, sorted into rounds. Whatever measures or explains a game starts from these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from scrabble_ref.game import events


@dataclass
class Hand:
    """One player's part in one round."""

    rack: str
    board: events.Solved | None = None
    """Its go, or a legal board that came late."""
    illegal: list[events.Illegal] = field(default_factory=list)
    passed: bool = False
    out: events.Left | events.Faulted | None = None
    """How it dropped out, if it did before this round had ended."""


@dataclass
class Round:
    number: int
    began: float
    hands: dict[str, Hand]
    ended: float = math.inf
    go: events.Go | None = None
    timed_out: bool = False


def rounds_of(game: Sequence[events.Event]) -> list[Round]:
    """Raises KeyError if an event is of a round that has not been dealt."""
    start = game[0]
    assert isinstance(start, events.Started)
    rounds: dict[int, Round] = {}
    out: dict[str, events.Left | events.Faulted] = {}
    for event in game:
        match event:
            case events.Dealt():
                racks = zip(start.players, event.racks, strict=True)
                hands = {name: Hand(rack, out=out.get(name)) for name, rack in racks}
                rounds[event.round] = Round(event.round, event.time, hands)
            case events.Solved():
                rounds[event.round].hands[event.player].board = event
                if isinstance(event, events.Go):
                    rounds[event.round].ended, rounds[event.round].go = event.time, event
            case events.Stalled():
                rounds[event.round].ended = event.time
                rounds[event.round].timed_out = event.reason == "timeout"
            case events.Illegal():
                rounds[event.round].hands[event.player].illegal.append(event)
            case events.Passed():
                rounds[event.round].hands[event.player].passed = True
            case events.Left() | events.Faulted() if rounds[len(rounds)].ended == math.inf:
                rounds[len(rounds)].hands[event.player].out = out.setdefault(event.player, event)
    return list(rounds.values())
