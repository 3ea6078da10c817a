"""`scrabble-ref play`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

import click

from scrabble_ref.cli import options, word_lists
from scrabble_ref.game.events import Event
from scrabble_ref.game.presets import variant
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.plugin.entry import bundled_players
from scrabble_ref.referee.referee import Referee
from scrabble_ref.views.commentary import Commentary


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@options.seed_option
@word_lists.dictionary_options
@options.rule_options(Rules())
@options.mode_options("thread")
@options.json_option
def play(players: tuple[str, ...], seed: int | None, as_json: bool, **flags: Any) -> None:
    """Play one game and show it.

    A PLAYER is a bundled name, FILE.py, FILE.py:Name, package.module:Name, a folder, a zip
    or exec:COMMAND. With none, the bundled players play.
    """
    seated = players or bundled_players()
    dictionary = word_lists.dictionary_from(flags)
    rules = variant(Rules(), dictionary.language, len(seated), **options.variant_from(flags))
    word_lists.warn_of_misfits(dictionary, rules)
    commentary = Commentary()

    def show(event: Event) -> None:
        if lines := commentary(event):
            click.echo(lines)

    with Referee(dictionary, rules=rules, **options.mode_from(flags)) as referee:
        if not as_json:
            referee.play(seated, seed=seed, on_event=show)
            return
        with redirect_stdout(sys.stderr):  # what players print is not part of the JSON
            result = referee.play(seated, seed=seed)
    click.echo(json.dumps(game_as_json(result)))


def game_as_json(result: GameResult) -> dict[str, Any]:
    return {
        "players": result.players,
        "winner": result.winner,
        "seed": result.seed,
        "faults": {name: asdict(fault) for name, fault in result.faults.items()},
        "events": [event.to_dict() for event in result.events],
    }
