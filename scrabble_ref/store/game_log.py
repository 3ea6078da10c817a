"""A game as it is stored, and reading it back.

Each event is a JSON object, as `Event.to_dict` writes it. A log file holds a header line with the
format's version, then one event a line. A tournament database holds the same objects in a list.

A stored game may have been damaged or edited, so reading checks the type of every value, and that
the events fit together well enough to be shown. Whether they follow the rules is for the audit.
"""

import json
import math
from pathlib import Path

import msgspec

from scrabble_ref.decoding import decode, read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.game.board import Board
from scrabble_ref.game.events import Event
from scrabble_ref.game.result import GameResult, result_of
from scrabble_ref.game.rules import MOST_TILES
from scrabble_ref.game.seeds import seed_from
from scrabble_ref.game.solution import SPARE_TILES
from scrabble_ref.saving import check_writable, save
from scrabble_ref.store.migrations import current_event

FORMAT = "scrabble-ref game log"
VERSION = 3
MOST_BYTES = 256 * 2**20

_KINDS = {
    kind.kind: kind
    for kind in vars(events).values()
    if isinstance(kind, type) and issubclass(kind, Event) and hasattr(kind, "kind")
}


def check_log_path(path: Path) -> None:
    """Refuse, before the game, a path that is unwritable or holds another kind of file."""
    check_writable(path)
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if FORMAT.encode() not in file.readline(200):
                    raise ScrabbleError(
                        f"{path} exists and is not a game log. Choose another name."
                    )
    except OSError as error:
        raise ScrabbleError(f"{path} cannot be read: {error.strerror}.") from None


def write_log(result: GameResult, path: Path) -> None:
    lines = [{"format": FORMAT, "version": VERSION}, *(event.to_dict() for event in result.events)]
    save(path, "".join(f"{json.dumps(line)}\n" for line in lines).encode())


def read_log(path: Path) -> GameResult:
    try:
        data = read_file_past(MOST_BYTES, path)
    except OSError as error:
        raise ScrabbleError(f"{path} cannot be read: {error.strerror}.") from None
    records = _records(data, path) if len(data) <= MOST_BYTES else []
    match records[:1]:
        case [{"format": str(name), "version": int(version)}] if name == FORMAT and version >= 1:
            if version > VERSION:
                raise ScrabbleError(
                    f"{path} is a game log of version {version}, from a newer scrabble-ref; this "
                    f"one reads up to version {VERSION}. Upgrade scrabble-ref to replay it."
                )
        case _:
            raise ScrabbleError(f"{path} is not a game log. Make one with `play --log FILE`.")
    try:
        result = result_of(events_from(records[1:]))
    except ScrabbleError as error:
        raise ScrabbleError(f"{path} is damaged: {error}") from None
    # Unknown kinds of event are skipped, so a mangled deal would otherwise vanish unseen.
    dealt = {event.round for event in result.events if isinstance(event, events.Dealt)}
    for event in result.events:
        if isinstance(event, events.Go | events.Stalled) and event.round not in dealt:
            raise ScrabbleError(f"{path} is damaged: round {event.round} has no deal.")
    return result


def _records(data: bytes, path: Path) -> list[object]:
    text, _ = decode(data, likely=json.detect_encoding(data))
    records = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError):
            if not records:
                break  # with no header it is not a damaged log, but some other file
            raise ScrabbleError(f"{path} is damaged: line {number} is not JSON.") from None
    return records


def events_from(records: object) -> list[Event]:
    """A whole game's events. Kinds and keys that this version does not know are ignored."""
    if not isinstance(records, list):
        raise ScrabbleError("its events are not a list")
    found = [event for record in records if (event := _event_from(record))]
    if not (found and isinstance(found[0], events.Started)):
        raise ScrabbleError("it does not begin with a start event")
    if not isinstance(found[-1], events.Ended):
        raise ScrabbleError("it stops before the end of the game")
    _check_against(found[0], found[1:])
    return found


def _check_against(start: events.Started, later: list[Event]) -> None:
    """Refuse events that do not fit the start event, as the views could not draw them."""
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


def _event_from(record: object) -> Event | None:
    if not isinstance(record, dict) or not isinstance(record.get("kind"), str):
        raise ScrabbleError("an event has no kind")
    kind = _KINDS.get(record["kind"])
    if kind is None:
        return None
    if kind is events.Started:
        record = record | {"seed": seed_from(record.get("seed"))}
    try:
        event = msgspec.convert(current_event(record), kind, dec_hook=_board)
    except (msgspec.ValidationError, UnicodeError) as error:  # JSON can hold half a character
        raise ScrabbleError(f"a {kind.kind} event is not valid: {error}") from None
    for name, value in vars(event).items():
        if type(value) is float and not 0 <= value < math.inf:
            raise ScrabbleError(f"a {kind.kind} event has no valid {name!r}")
    return event


def _board(_: type, stored: object) -> Board:
    cells = msgspec.convert(stored, list[tuple[int, int, str]])
    board = Board({(row, column): tile for row, column, tile in cells})
    if len(board) < len(cells) or not all(len(t) == 1 and t.isalpha() for t in board.values()):
        raise ValueError("it is not one letter on each square")
    return board
