"""Reading events back from their JSON form. A record may be damaged, so every value is checked."""

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.game.board import Board, Square
from scrabble_ref.game.events import Event, Fault
from scrabble_ref.game.rules import MOST_TILES, Rules
from scrabble_ref.game.solution import SPARE_TILES

_KINDS = {
    kind.kind: kind
    for kind in vars(events).values()
    if isinstance(kind, type) and issubclass(kind, Event) and hasattr(kind, "kind")
}


def events_from(records: object) -> list[Event]:
    """A whole game's events. Kinds and keys that this version does not know are ignored."""
    if not isinstance(records, list):
        raise ScrabbleError("its events are not a list")
    found = [event for record in records if (event := event_from(record))]
    if not (found and isinstance(found[0], events.Started)):
        raise ScrabbleError("it does not begin with a start event")
    if not isinstance(found[-1], events.Ended):
        raise ScrabbleError("it stops before the end of the game")
    _check_against(found[0], found[1:])
    return found


def _check_against(start: events.Started, later: list[Event]) -> None:
    """Views rely on this much. Whether the game was fair is for the audit to say."""
    players = set(start.players)
    if not players:
        raise ScrabbleError("its start event names no players")
    if len(players) < len(start.players):
        raise ScrabbleError("its start event names a player twice")
    for event in later:
        if isinstance(event, events.Started):
            raise ScrabbleError("it has more than one start event")
        named = getattr(event, "player", getattr(event, "winner", None))
        if named is not None and named not in players:
            raise ScrabbleError(f"a {event.kind} event names {named!r}, who did not play")
        if isinstance(event, events.Dealt) and len(event.racks) != len(players):
            raise ScrabbleError(f"round {event.round} does not deal one rack to each player")
        if _is_oversized(event, start.rules.final_tiles + SPARE_TILES):
            raise ScrabbleError(f"a {event.kind} event holds more tiles than the game could")


def _is_oversized(event: Event, largest_board: int) -> bool:
    match event:
        case events.Dealt(racks=racks):
            return max(map(len, racks)) > MOST_TILES
        case events.Solved(board=board):
            return len(board) > largest_board
        case events.Illegal(board=board, squares=squares):
            return max(len(board), len(squares)) > largest_board
    return False


def event_from(record: object) -> Event | None:
    if not isinstance(record, dict) or not isinstance(record.get("kind"), str):
        raise ScrabbleError("an event has no kind")
    kind = _KINDS.get(record["kind"])
    if kind is None:
        return None
    values = {}
    for field in fields(kind):
        try:
            values[field.name] = _READERS[field.type](record[field.name])
        except (KeyError, TypeError, ValueError, OverflowError):
            raise ScrabbleError(f"a {kind.kind} event has no valid {field.name!r}") from None
    return kind(**values)


def rules_from(record: Any) -> Rules:
    return Rules(**{field.name: record[field.name] for field in fields(Rules)})


def _only(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _text(value: Any) -> str:
    return str(_only(str, value))


def _seconds(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise ValueError
    return float(value)


def _square(row: Any, column: Any) -> Square:
    return _only(int, row), _only(int, column)


def _board(cells: Any) -> Board:
    board = Board({_square(row, column): _text(tile) for row, column, tile in _only(list, cells)})
    if len(board) < len(cells) or not all(len(t) == 1 and t.isalpha() for t in board.values()):
        raise ValueError
    return board


_READERS: dict[object, Callable[[Any], Any]] = {
    float: _seconds,
    int: lambda value: _only(int, value),
    str: _text,
    str | None: lambda value: None if value is None else _text(value),
    tuple[str, ...]: lambda values: tuple(map(_text, _only(list, values))),
    tuple[Square, ...]: lambda values: tuple(_square(*value) for value in _only(list, values)),
    Board: _board,
    Fault: lambda value: Fault(*(_text(value[field.name]) for field in fields(Fault))),
    Rules: rules_from,
}
