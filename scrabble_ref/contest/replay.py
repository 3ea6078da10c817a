"""Getting one stored game back: to watch it, or to have its entries play it anew."""

import logging
import os
from dataclasses import replace
from pathlib import Path

from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.play_command import play_command
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Started
from scrabble_ref.game.result import GameResult
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.referee import Referee
from scrabble_ref.store.database import Row, Store, open_store
from scrabble_ref.store.database_file import is_database
from scrabble_ref.store.game_log import read_log

_log = logging.getLogger("scrabble_ref")


def stored_game(file: str, game: int | None = None) -> GameResult:
    """From a game log or, by its number, from a database."""
    if not is_database(file):
        return read_log(Path(file))
    with open_store(file) as store:
        return store.result(_row(store, game))


def rerun_of(db: str, game: int | None) -> tuple[Referee, GameSpec]:
    """The database knows where each entry is, so this needs no path but its own."""
    if os.path.isfile(db) and not is_database(db):
        raise _log_cannot_be_rerun(db)
    with open_store(db) as store:
        row, entries = _row(store, game), store.entries()
        settings, dictionary = store.settings, store.dictionary
        with store.reading(f"game {row.id}"):
            names, seed = row.fixture.seating(), row.fixture.seed(settings)
    if gone := [name for name in names if name not in entries]:
        raise ScrabbleError(f"{gone[0]} is no longer an entry, so this game cannot be run again.")
    players = [replace(entry_for(entries[name].source), name=name) for name in names]
    keywords = settings.for_referee(on_one_core=row.fixture.is_on_one_core)
    return Referee(dictionary, **keywords), GameSpec(players, seed)


def _log_cannot_be_rerun(file: str) -> ScrabbleError:
    start = read_log(Path(file)).events[0]
    assert isinstance(start, Started)
    players = [f"PLAYER{seat}" for seat, _ in enumerate(start.players, 1)]
    return ScrabbleError(
        f"{file} is a game log, which holds neither its players' paths nor its word list, so "
        "--rerun needs a database. To play the same deal, name the players in this, and add the "
        "game's flags for its words and isolation:\n  "
        + for_shell(play_command(players, start.seed, start.rules, {}))
    )


def _row(store: Store, game: int | None) -> Row:
    if game is None:
        raise ScrabbleError(
            f"Which game of {store.path}? Add a number from 1 to {store.last_id()}."
        )
    row = store.row(game)
    if row.void:
        _log.warning(f"Game {game} no longer counts, as an entry was changed or replayed.")
    return row
