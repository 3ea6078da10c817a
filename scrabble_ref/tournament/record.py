"""One played game, in the form in which it travels from a worker and is stored."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.game.game_log import events_from
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rules import rack_sizes
from scrabble_ref.tournament.schedule import SHARED_BY_ALL_TABLES, Fixture


@dataclass(frozen=True)
class Record:
    """`events` is the truth. `summary` repeats what standings need, so that they are quick."""

    fixture: Fixture
    summary: str
    events: str

    @classmethod
    def of(cls, fixture: Fixture, result: GameResult) -> "Record":
        plain = [event.to_dict() for event in result.events]
        return cls(fixture, as_json(summary_of(result)), as_json(plain))

    @property
    def checksum(self) -> str:
        fixture = self.fixture
        key = fixture.slot if fixture.cohort == SHARED_BY_ALL_TABLES else fixture
        text = "\n".join([as_json(key), self.summary, self.events])
        return hashlib.sha256(text.encode()).hexdigest()

    def result(self) -> GameResult:
        try:
            return result_of(events_from(json.loads(self.events)))
        except (ValueError, RecursionError) as error:
            raise ScrabbleError(f"its events are not JSON ({error})") from None


def as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def summary_of(result: GameResult) -> dict[str, Any]:
    took: dict[str, list[int]] = {name: [] for name in result.players}
    last_round: dict[str, int] = {}
    rounds = timeouts = 0
    start = result.events[0]
    assert isinstance(start, events.Started)
    last = len(rack_sizes(start.rules))
    for event in result.events:
        match event:
            case events.Solved():
                took[event.player].append(round(event.took * 1e6))
                if event.round == last:
                    last_round[event.player] = took[event.player][-1]
            case events.Dealt():
                rounds += 1
            case events.Stalled(reason="timeout"):
                timeouts += 1
    return {
        "winner": result.winner,
        "faults": {name: [fault.kind, fault.message] for name, fault in result.faults.items()},
        "microseconds": took,
        "rounds": rounds,
        "timeouts": timeouts,
        "last_round": last_round,
    }


def summary_from(text: str) -> dict[str, Any]:
    """A stored summary, as `summary_of` would give it today."""
    summary: dict[str, Any] = json.loads(text)
    if "last_round" not in summary:  # format 1, in which only the winner has a last board
        winner = summary["winner"]
        times = summary["microseconds"].get(winner)
        summary["last_round"] = {winner: times[-1]} if times else {}
    return summary
