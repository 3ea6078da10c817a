"""`scrabble-ref new`."""

import shlex

import click

from scrabble_ref.authors.starter import STYLES, write_starter
from scrabble_ref.cli.output import say


@click.command()
@click.argument("name")
@click.option("--style", type=click.Choice(STYLES), default=STYLES[0], help="Default: function.")
def new(name: str, style: str) -> None:
    """Write NAME.py, a player that already plays, and a test beside it."""
    player, test = (shlex.quote(str(path)) for path in write_starter(name, style))
    say(f"Wrote {player} and {test}. Next:")
    say(f"  scrabble-ref play {player} novice")
    say(f"  scrabble-ref check {player}")
    say(f"  pytest {test}    (after: pip install pytest)")
