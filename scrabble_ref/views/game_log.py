"""One game in a file: a header line with the format's version, then one event a line."""

import json
import os
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.game.event_reader import events_from
from scrabble_ref.game.result import GameResult, result_of

FORMAT = "scrabble-ref game log"
VERSION = 1
MOST_BYTES = 256 * 2**20


def check_writable(path: Path) -> None:
    """Before the game: only an earlier log may be replaced."""
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if FORMAT.encode() not in file.readline(200):
                    raise ScrabbleError(
                        f"{path} exists and is not a game log. Choose another name."
                    )
        existed = os.path.lexists(path)
        path.open("a").close()
        if not existed:
            path.unlink()
    except OSError as error:
        raise ScrabbleError(f"Cannot write {path}: {error.strerror}.") from None


def write_log(result: GameResult, path: Path) -> None:
    lines = [{"format": FORMAT, "version": VERSION}, *(event.to_dict() for event in result.events)]
    try:
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
    except OSError as error:
        raise ScrabbleError(f"Cannot write {path}: {error.strerror}.") from None


def read_log(path: Path) -> GameResult:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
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
    text = data.decode(json.detect_encoding(data), "replace")
    records = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError):
            if not records:
                break
            raise ScrabbleError(f"{path} is damaged: line {number} is not JSON.") from None
    return records
