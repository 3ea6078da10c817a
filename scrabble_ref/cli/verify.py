"""`scrabble-ref verify`."""

import sys

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import say, say_json
from scrabble_ref.tournament.store import open_store
from scrabble_ref.tournament.verify import findings
from scrabble_ref.views.text import count


@click.command()
@click.argument("db")
@options.json_option
def verify(db: str, as_json: bool) -> None:
    """Check every stored game again from its record.

    The deal must follow from the seed, each board must be legal under the stored word list,
    and the gos must lead to the winner. Exits with 1 if any record has been altered.
    """
    with open_store(db) as store:
        found, games = list(findings(store)), store.last_id()
    if as_json:
        say_json({"games": games, "problems": [finding._asdict() for finding in found]})
    else:
        for game, problem in found:
            say(problem if game is None else f"Game {game} has been altered: {problem}")
        say(f"{count(games, 'game')} checked, {count(len(found), 'problem')}.")
    sys.exit(1 if found else 0)
