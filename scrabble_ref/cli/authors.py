"""The commands that help to write a player: `new`, `check` and `solve`."""

import re
import sys
from fractions import Fraction
from functools import partial
from typing import Any

import click

from scrabble_ref.authors.check import Assessment, EntryChecker
from scrabble_ref.authors.starter import write_starter
from scrabble_ref.bundled import STYLES
from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.collect import refuse_exports
from scrabble_ref.cli.output import note, reserve_stdout, say, say_json
from scrabble_ref.command_lines import for_shell
from scrabble_ref.entries.entry import entries_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import AccessFault
from scrabble_ref.game.presets import variant
from scrabble_ref.game.rules import MOST_TILES, Rules
from scrabble_ref.player_threads import print_no_reported_errors
from scrabble_ref.running.referee import mode_for
from scrabble_ref.solver import Solver
from scrabble_ref.tournament.intake import take_in
from scrabble_ref.tournament.play_command import play_command
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES
from scrabble_ref.words.languages import language_for

GAMES = 20


@click.command()
@click.argument("name")
@click.option(
    "--style",
    type=click.Choice(STYLES),
    default=STYLES[0],
    help="A function that is called for each rack, a class that plays a whole game, or a class "
    "with a manager thread and workers. Default: function.",
)
def new(name: str, style: str) -> None:
    """Write NAME.py, a player that already plays, and a test beside it."""
    player, test = (for_shell([str(path)]) for path in write_starter(name, style))
    say(f"Wrote {player} and {test}. Next:")
    say(f"  scrabble-ref play {player} novice")
    say(f"  scrabble-ref check {player}")
    # A bare `pytest` may belong to another Python, which cannot import scrabble_ref.
    say(f"  python -m pytest {test}    (after: python -m pip install pytest)")


def _share(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if found := re.fullmatch(r"(\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})\s*(%?)", text.strip()):
        share = Fraction(found[1]) / (100 if found[2] else 1)
        if share <= 1:
            return float(share)
    raise click.BadParameter(f"give a share from 0 to 1, such as 0.8 or 80%, not {text!r}.")


@click.command()
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@click.option(
    "--games",
    type=click.IntRange(min=1),
    default=GAMES,
    metavar="N",
    help=f"Games to play alone. Default: {GAMES}.",
)
@click.option("--seed", default=0, help="The same seed deals the same tiles. Default: 0.")
@click.option(
    "--min-solved",
    callback=_share,
    metavar="SHARE",
    help="Exit with 1 if a player has a fault, or solves less than this share of the racks that "
    "have a board. Write it as 0.8 or 80%.",
)
@click.option("--profile", is_flag=True, help="Show where a Python player's time goes.")
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.json_option
def check(
    players: tuple[str, ...],
    games: int,
    seed: int,
    min_solved: float | None,
    profile: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Run each PLAYER as a tournament would, and explain what is wrong.

    A PLAYER is a .py file, a folder or a zip, or anything else that `play` takes. Exits with 1 if a
    tournament would refuse one of them, or if one falls short of --min-solved.
    """
    from scrabble_ref.views.check import assessment_as_json, show_assessment
    from scrabble_ref.views.terminal import console_for

    refuse_exports(players)
    intake = take_in(entries_for(players), flags["policy"])
    dictionary = word_lists.dictionary_from(flags)
    rules = variant(TOURNAMENT_RULES, dictionary.language, 2, **options.variant_from(flags))
    checked: list[Assessment] = []
    print_no_reported_errors()
    console, results = console_for(), reserve_stdout()
    checker = EntryChecker(dictionary, rules, mode_for(**options.mode_from(flags)), seed, games)
    for spec, entry in zip(players, intake.entries.values(), strict=True):
        assessment = Assessment(entry.name, entry.set_aside)
        if entry.set_aside is None:
            assessment = checker.check(intake.snapshots[entry.name], min_solved)
            if profile:
                checker.add_profile(intake.snapshots[entry.name], assessment)
        if not as_json:
            click.echo("\n" * bool(checked), results, nl=False)
            command = partial(_deal_command, spec, assessment, rules, flags)
            show_assessment(assessment, rules, command, console)
        elif assessment.no_profile:
            note(f"Warning: There is no profile of {entry.name}. {assessment.no_profile}")
        checked.append(assessment)
    if as_json:
        say_json({"players": list(map(assessment_as_json, checked))}, results)
    sys.exit(0 if all(assessment.ok for assessment in checked) else 1)


def _deal_command(
    spec: str, assessment: Assessment, rules: Rules, flags: options.Flags, seed: int
) -> str:
    """The `play` command for the deal of a game in which something went wrong."""
    names = [*word_lists.FLAGS, "memory"]
    # Threads are easier to debug, but only a process can crash, hit a limit or be denied a file.
    # A worker's exception comes only as text, so it may have been any of those.
    fault = assessment.fault
    needs_process = fault and (isinstance(fault, AccessFault) or fault.kind != "exception")
    if needs_process or assessment.worker_failure:
        names += ["isolation", "clock"]
    given = {name: flags[name] for name in names if flags[name] is not None}
    return for_shell(play_command([spec], seed, rules, given))


@click.command()
@click.argument("tiles", nargs=-1, required=True)
@word_lists.dictionary_options
@click.option(
    "--min-word-length",
    default=2,
    metavar="N",
    help="Letters in the shortest legal word. Default: 2.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=60,
    metavar="SECONDS",
    help="Give up after this long. Default: 60.",
)
@options.json_option
def solve(
    tiles: tuple[str, ...], min_word_length: int, timeout: float, as_json: bool, **flags: Any
) -> None:
    """Print a board of all the TILES, or say that there is none.

    Letter case, spaces and commas do not matter. Type a blank as "?"; the board shows it in
    lower case.
    """
    rules = Rules(min_word_length=min_word_length, start_tiles=MOST_TILES, final_tiles=MOST_TILES)
    dictionary = word_lists.dictionary_from(flags)
    rack = language_for(dictionary.language).fold(re.sub(r"""[\s,;'"\[\]]""", "", "".join(tiles)))
    if not 0 < len(rack) <= MOST_TILES:
        raise ScrabbleError(f"Give from 1 to {MOST_TILES} tiles, as in: scrabble-ref solve retains")
    try:
        board = Solver(dictionary).solve(rack, timeout=timeout, rules=rules)
    except TimeoutError:
        raise ScrabbleError(
            f"{timeout:g} s were not enough to find a board for {rack}, or to prove that there is "
            "none. Raise --timeout."
        ) from None
    if as_json:
        rows = board and str(board).replace("\n", "/")
        say_json({"tiles": rack, "board": rows, "words": board.words() if board else []})
    else:
        say(str(board) if board else f"There is no board for {rack}.")
