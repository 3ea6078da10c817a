"""One played game, in the form in which it travels from a worker and is stored."""

import hashlib
import json
from dataclasses import dataclass

import msgspec

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rounds import rounds_of
from scrabble_ref.store.fixture import Fixture
from scrabble_ref.store.game_log import events_from
from scrabble_ref.store.migrations import current_summary


@dataclass(frozen=True)
class Summary:
    """What standings need of a game. Times are by player, and in microseconds."""

    winner: str | None
    faults: dict[str, tuple[str, str]]
    """Each one's kind and message."""
    microseconds: dict[str, list[int]]
    rounds: int
    timeouts: int
    last_round: dict[str, int]

    @classmethod
    def of(cls, result: GameResult) -> "Summary":
        rounds = rounds_of(result.events)
        boards = [hand.board for each in rounds for hand in each.hands.values() if hand.board]
        took: dict[str, list[int]] = {name: [] for name in result.players}
        last_round = {}
        for board in sorted(boards, key=lambda board: board.time):
            took[board.player].append(round(board.took * 1e6))
            if board.round == len(rounds):
                last_round[board.player] = took[board.player][-1]
        faults = {name: (fault.kind, fault.message) for name, fault in result.faults.items()}
        timeouts = sum(each.timed_out for each in rounds)
        return cls(result.winner, faults, took, len(rounds), timeouts, last_round)

    @classmethod
    def parse(cls, text: str) -> "Summary":
        return msgspec.convert(current_summary(json.loads(text)), cls)


@dataclass(frozen=True)
class Record:
    """`events` is the truth. `summary` repeats a part of it, so that standings are quick."""

    fixture: Fixture
    summary: str
    events: str

    @classmethod
    def of(cls, fixture: Fixture, result: GameResult) -> "Record":
        plain = [event.to_dict() for event in result.events]
        return cls(fixture, as_json(vars(Summary.of(result))), as_json(plain))

    @property
    def checksum(self) -> str:
        text = "\n".join([as_json(self.fixture.key), self.summary, self.events])
        return hashlib.sha256(text.encode()).hexdigest()

    def result(self) -> GameResult:
        try:
            return result_of(events_from(json.loads(self.events)))
        except (ValueError, RecursionError) as error:
            raise ScrabbleError(f"its events are not JSON ({error})") from None


def as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
