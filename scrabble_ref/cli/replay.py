"""`scrabble-ref replay`."""

from pathlib import Path

import click

from scrabble_ref.cli import options, watching
from scrabble_ref.cli.output import note
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.tournament.database import is_database
from scrabble_ref.tournament.store import open_store
from scrabble_ref.views.game_log import read_log


@click.command()
@click.argument("file")
@click.argument("game", type=int, required=False)
@watching.pace_option
@options.json_option
def replay(file: str, game: int | None, pace: float, as_json: bool) -> None:
    """Watch a game again: GAME of a tournament database, or a log from `play --log`."""
    result = _stored(file, game) if is_database(file) else read_log(Path(file))
    if as_json:
        watching.say_game(result)
        return
    show = watching.viewer(pace)
    for event in result.events:
        show(event)


def _stored(file: str, game: int | None) -> GameResult:
    with open_store(file) as store:
        if game is None:
            raise ScrabbleError(f"Which game of {file}? Add a number from 1 to {store.last_id()}.")
        row = store.row(game)
        if row.void:
            note(f"Warning: game {game} no longer counts, as one of its entries was changed.")
        return store.result(row)
