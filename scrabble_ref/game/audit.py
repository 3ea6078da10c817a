"""Checking a finished game again, by playing its recorded moves through the state machine.

The seed gives the tiles for a new `Game`. A recorded event that stands for a move, such as a go or
a pass, is made as that move, and the game answers with the events that must come next. The record
has to hold exactly those, in that order, before its next move.
"""

from collections.abc import Sequence

from scrabble_ref.game import events
from scrabble_ref.game.checker import Verdict, judge
from scrabble_ref.game.events import Event
from scrabble_ref.game.moves import IllegalSubmission, Leave, Pass, Submission
from scrabble_ref.game.state import Game
from scrabble_ref.game.tiles import deal, draws
from scrabble_ref.game.timeline import DEAL_DELAY
from scrabble_ref.words.dictionary import Dictionary

# What is reported of each player once the game is over. No move causes these, or a SetUp.
_REPORTS = (events.Faulted, events.Lagged, events.Abandoned, events.Printed)


class Discrepancy(Exception):
    """A record says something that cannot have happened."""


def audit(record: Sequence[Event], dictionary: Dictionary) -> None:
    """Raise `Discrepancy` unless the seed and the moves lead to just these events."""
    start = record[0]
    assert isinstance(start, events.Started)
    replay = _Replay(start, dictionary)
    expected = replay.game.start()
    for event in record[1:-1]:
        if isinstance(event, events.SetUp) or (replay.game.over and isinstance(event, _REPORTS)):
            continue
        expected = expected or replay.apply(event)
        if not expected:
            raise Discrepancy(f"{_described(event)} cannot have happened then")
        if (due := expected.pop(0)) != event:
            raise Discrepancy(_difference(event, due))
    if expected:
        raise Discrepancy(f"{_described(expected[0])} is missing")
    if not replay.game.over:
        raise Discrepancy(f"{_described(record[-1])} cannot have happened then")
    if (due := replay.game.end()) != record[-1]:
        raise Discrepancy(_difference(record[-1], due))


class _Replay:
    def __init__(self, start: events.Started, dictionary: Dictionary) -> None:
        tiles = deal(start.rules, dictionary.language, len(start.players), start.seed)
        self._timed_exactly = start.clock == "cpu"
        self.game = Game(start.players, tiles, start.rules, DEAL_DELAY * self._timed_exactly)
        self._draws = [draws(seat, start.rules) for seat in tiles]
        self._dictionary = dictionary
        self._rules = start.rules

    def apply(self, event: Event) -> list[Event]:
        """Make the move that `event` stands for, and return the events that it causes."""
        game = self.game
        if self._timed_exactly and event.time > game.deadline:
            raise Discrepancy(f"{_described(event)} comes after the round's time had run out")
        if isinstance(event, events.Stalled):
            return game.time_out(event.time) if event.time >= game.deadline else []
        if not hasattr(event, "player"):
            return []
        seat = game.players.index(event.player)
        match event:
            case events.Solved():
                if not (verdict := self._judge(seat, event)):
                    raise Discrepancy(f"{_described(event)} has an illegal board. {verdict}")
                return game.apply(Submission(seat, event.time, event.round, event.board))
            case events.Illegal():
                if self._judge(seat, event):
                    raise Discrepancy(f"{event.player}'s board in round {event.round} was legal")
                verdict = Verdict(event.reason, event.squares, event.message)
                return game.apply(
                    IllegalSubmission(seat, event.time, event.round, event.board, verdict)
                )
            case events.Passed():
                return game.apply(Pass(seat, event.time, event.round))
            case events.Left():
                return game.apply(Leave(seat, event.time, game.round))
            case events.Faulted():
                return game.apply(Leave(seat, event.time, game.round, event.fault))
        return []

    def _judge(self, seat: int, event: events.Solved | events.Illegal) -> Verdict:
        if not 1 <= event.round <= self.game.round:
            raise Discrepancy(f"{_described(event)} is for a round that had not been dealt")
        rack = self._draws[seat][event.round - 1].tiles
        return judge(event.board, rack, self._dictionary, self._rules)


def _described(event: Event) -> str:
    who = f"{event.player}'s" if hasattr(event, "player") else "the"
    return f"{who} {event.kind}" + (f" in round {event.round}" if hasattr(event, "round") else "")


def _difference(recorded: Event, due: Event) -> str:
    if type(recorded) is not type(due):
        return f"it has {_described(recorded)} where the moves lead to {_described(due)}"
    name = next(name for name, value in vars(due).items() if vars(recorded)[name] != value)
    return (
        f"{_described(recorded)} has {name} {vars(recorded)[name]!r}, "
        f"but the seed and the moves give {vars(due)[name]!r}"
    )
