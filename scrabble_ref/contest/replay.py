"""Getting one stored game back: to watch it, or to have its entries play it anew."""

import logging
from dataclasses import replace
from pathlib import Path

from scrabble_ref.entries.entry import entry_for
from scrabble_ref.errors import ScrabbleError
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


def _row(store: Store, game: int | None) -> Row:
    if game is None:
        raise ScrabbleError(
            f"Which game of {store.path}? Add a number from 1 to {store.last_id()}."
        )
    row = store.row(game)
    if row.void:
        _log.warning(f"Game {game} no longer counts, as an entry was changed or replayed.")
    return row
