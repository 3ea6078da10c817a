"""`scrabble-ref check`."""

import sys
from typing import Any

import click

from scrabble_ref.authors.checkup import Checkup, Examiner
from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.output import reserve_stdout, say_json
from scrabble_ref.game.events import Fault
from scrabble_ref.game.presets import variant
from scrabble_ref.game.rules import Rules
from scrabble_ref.plugin.entry import entries_for
from scrabble_ref.referee.referee import Referee
from scrabble_ref.tournament.again import play_command
from scrabble_ref.tournament.intake import take_in
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES

GAMES = 20


@click.command()
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@click.option(
    "--games", type=click.IntRange(min=1), default=GAMES, metavar="N", help=f"Default: {GAMES}."
)
@click.option("--seed", default=0, help="Decides the tiles. Default: the same every time.")
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.json_option
def check(players: tuple[str, ...], games: int, seed: int, as_json: bool, **flags: Any) -> None:
    """Run each PLAYER as a tournament would, and explain what is wrong.

    Exits with 1 if a tournament would set any of them aside.
    """
    from scrabble_ref.views.checkup import checkup_as_json, show_checkup
    from scrabble_ref.views.console import console_for

    intake = take_in(entries_for(players))
    dictionary = word_lists.dictionary_from(flags)
    rules = variant(TOURNAMENT_RULES, dictionary.language, 2, **options.variant_from(flags))
    checkups: list[Checkup] = []
    console, results = console_for(), reserve_stdout()
    with Referee(dictionary, rules=rules, **options.mode_from(flags)) as referee:
        examiner = Examiner(referee, dictionary, rules, seed)
        for spec, entrant in zip(players, intake.entrants.values(), strict=True):
            checkup = Checkup(entrant.name, entrant.set_aside)
            if entrant.set_aside is None:
                checkup = examiner.examine(entrant.name, intake.parcels[entrant.name], games)
            if not as_json:
                click.echo("\n" * bool(checkups), results, nl=False)
                show_checkup(checkup, rules, _again(spec, checkup, rules, flags), console)
            checkups.append(checkup)
    if as_json:
        say_json({"players": list(map(checkup_as_json, checkups))}, results)
    sys.exit(1 if any(checkup.set_aside for checkup in checkups) else 0)


def _again(spec: str, checkup: Checkup, rules: Rules, flags: options.Flags) -> str:
    """The `play` command for the deal of the first fault."""
    names = [*word_lists.FLAGS, "memory"]
    if checkup.fault and _needs_a_process(checkup.fault):  # otherwise threads are better to debug
        names += ["isolation", "clock"]
    given = {name: flags[name] for name in names if flags[name] is not None}
    return play_command([spec], checkup.fault_seed, rules, given)


def _needs_a_process(fault: Fault) -> bool:
    """In a thread, a player may open any file and has a keyboard to read."""
    confined = fault.message.startswith(("PermissionError", "EOFError", "FileNotFoundError"))
    return confined or fault.kind != "exception"
