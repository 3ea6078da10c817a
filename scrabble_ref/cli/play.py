"""`scrabble-ref play`."""

from pathlib import Path
from typing import Any

import click

from scrabble_ref.cli import options, watching, word_lists
from scrabble_ref.cli.output import reserve_stdout
from scrabble_ref.game.presets import variant
from scrabble_ref.game.rules import Rules
from scrabble_ref.plugin.entry import bundled_players
from scrabble_ref.referee.referee import Referee
from scrabble_ref.views import game_log


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@click.option("--log", type=Path, metavar="FILE", help="Save the game, for `replay FILE`.")
@watching.pace_option
@options.seed_option
@word_lists.dictionary_options
@options.rule_options(Rules())
@options.mode_options("thread")
@options.json_option
def play(
    players: tuple[str, ...], log: Path | None, pace: float, as_json: bool, **flags: Any
) -> None:
    """Play one game and show it. In threads, print and breakpoint() work in a player.

    A PLAYER is a bundled name, FILE.py, FILE.py:Name, package.module:Name, a folder, a zip
    or exec:COMMAND. With none, the bundled players play.
    """
    seated = players or bundled_players()
    dictionary = word_lists.dictionary_from(flags)
    rules = variant(Rules(), dictionary.language, len(seated), **options.variant_from(flags))
    word_lists.warn_of_misfits(dictionary, rules)
    if log is not None:
        game_log.check_writable(log)
    referee = Referee(dictionary, rules=rules, **options.mode_from(flags))
    show = None if as_json else watching.viewer(pace)
    if flags["isolation"] == "thread":
        show = watching.until_debugger_quits(show)
    results = reserve_stdout() if as_json else None
    with watching.terminal_restored(), referee:
        result = referee.play(seated, seed=flags["seed"], on_event=show)
    if as_json:
        watching.say_game(result, results)
    if log is not None:
        game_log.write_log(result, log)
