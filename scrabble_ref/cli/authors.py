"""The commands that help to write a player: `new`, `check`, `races` and `compare`."""

import re
import sys
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import click

from scrabble_ref.authors.check import GAMES, Assessment, assessments
from scrabble_ref.authors.compare import GAMES as RACES
from scrabble_ref.authors.compare import Comparison
from scrabble_ref.authors.starter import write_starter
from scrabble_ref.bundled import STYLES
from scrabble_ref.cli import options
from scrabble_ref.cli.output import note, reserve_stdout, say, say_json, warn
from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest import word_lists
from scrabble_ref.contest.intake import refuse_a_download
from scrabble_ref.contest.play_command import play_command, races_command
from scrabble_ref.contest.terms import terms_from
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.player_threads import print_no_reported_errors
from scrabble_ref.races.finder import SCHEDULES, Effort, explore

MOST_RACES = MOST_SCHEDULES = 1_000_000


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


def _results_file(_: click.Context, __: click.Parameter, text: str | None) -> Path | None:
    """It is written before anything else can go wrong, such as reading the contest file."""
    if text is None:
        return None
    from scrabble_ref.views.gradescope import reserve_results

    reserve_results(Path(text))
    return Path(text)


@click.command()
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@click.option(
    "--games",
    type=click.IntRange(min=1),
    default=GAMES,
    metavar="N",
    help=f"Games to play alone. Default: {GAMES}.",
)
@click.option(
    "--seed",
    type=int,
    help="The same seed deals the same tiles. Default: 0, or with --gradescope a random one.",
)
@click.option(
    "--min-solved",
    callback=_share,
    metavar="SHARE",
    help="Exit with 1 if a player has a fault or a race, or solves less than this share of the "
    "racks that have a board. Write it as 0.8 or 80%.",
)
@click.option("--profile", is_flag=True, help="Show where a Python player's time goes.")
@click.option(
    "--gradescope",
    callback=_results_file,
    is_eager=True,
    metavar="FILE",
    help="Mark one player on secret deals, and write the results.json that Gradescope reads.",
)
@options.game_options()
@options.json_option
def check(
    players: tuple[str, ...],
    games: int,
    min_solved: float | None,
    profile: bool,
    gradescope: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Run each PLAYER as a tournament would, and explain what is wrong.

    A PLAYER is a .py file, a folder or a zip, or anything else that `play` takes. Exits with 1 if a
    tournament would refuse one of them, or if one falls short of --min-solved.
    """
    from scrabble_ref.views.check import assessment_as_json, show_assessment, why_no_profile
    from scrabble_ref.views.gradescope import explaining_failure, write_results
    from scrabble_ref.views.terminal import console_for

    checked: list[Assessment] = []
    print_no_reported_errors()
    console, results = console_for(), reserve_stdout()
    with explaining_failure(gradescope):
        if gradescope and players[1:]:
            raise ScrabbleError("--gradescope marks one player. Give the submission's folder.")
        terms = terms_from(flags, options.word_list(flags).load())
        plan: options.Flags = {"games": games, "min_solved": min_solved, "profile": profile}
        if file := flags["contest_file"]:
            plan |= {"points": file.points, "rivals": file.rivals()}
        found = assessments(players, terms, **plan, counts=gradescope is not None)
        for spec, assessment in zip(players, found, strict=True):
            command = partial(_deal_command, flags, assessment.needs_process, [spec], terms.rules)
            races = partial(races_command, spec)
            show = partial(show_assessment, assessment, terms.rules, command, races)
            if gradescope:
                write_results(gradescope, assessment, terms.rules, show)
            if not as_json:
                click.echo("\n" * bool(checked), results, nl=False)
                show(console)
            elif why := why_no_profile(assessment):
                warn(f"There is no profile of {assessment.name}. {why}")
            checked.append(assessment)
    if as_json:
        say_json({"players": list(map(assessment_as_json, checked))}, results)
    sys.exit(0 if all(assessment.ok for assessment in checked) else 1)


@click.command()
@click.argument("player")
@click.option(
    "--schedules",
    type=click.IntRange(1, MOST_SCHEDULES),
    metavar="N",
    help=f"How many to try. Default: {SCHEDULES}, or fewer if the player is slow.",
)
@click.option("--schedule", metavar="S", help="Play only this one, as a finding names it.")
@click.option("--seed", default=0, help="Another seed tries other schedules. Default: 0.")
@options.json_option
def races(
    player: str, schedules: int | None, schedule: str | None, seed: int, as_json: bool
) -> None:
    """Look for deadlocks and races among a Python player's own threads.

    PLAYER plays many short games, one thread at a time and each time in another order. Exits with 1
    if anything but advice is found.
    """
    from scrabble_ref.views.races import ExplorationProgress, show_exploration
    from scrabble_ref.views.terminal import console_for

    if schedule is not None and schedules is not None:
        raise ScrabbleError("Give either --schedule, to repeat a finding, or --schedules.")
    refuse_a_download(player)
    entry, effort, printed = entry_for(player), Effort.of(schedules, seed), list[str]()
    with ExplorationProgress(console_for(stderr=True), effort.schedules) as progress:
        found = explore(
            entry, effort, schedule=schedule, on_progress=progress, on_output=printed.append
        )
    if output := "".join(printed).rstrip():
        note(f"It printed:\n{output}")
    if as_json:
        say_json({"name": entry.name, **found.to_dict()})
    else:
        show_exploration(entry.name, found, partial(races_command, player), console_for())
    sys.exit(1 if found.failures else 0)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--games",
    type=click.IntRange(1, MOST_RACES),
    default=RACES,
    metavar="N",
    help=f"Stop after this many games, even if undecided. Default: {RACES}.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Games to play at once. Default: one for each core or each --cores, or on the wall clock "
    "one for every three cores.",
)
@options.seed_option
@options.game_options()
@options.json_option
def compare(
    old: str, new: str, games: int, workers: int | None, as_json: bool, **flags: Any
) -> None:
    """Say whether the player NEW is better than OLD.

    They race on equal tiles until the answer is clear. Then each plays alone, to show its time in
    the last round and the racks that only it solves. Ctrl-C prints the result so far.
    """
    from scrabble_ref.views import compare as view
    from scrabble_ref.views.terminal import console_for

    terms = terms_from(flags, options.word_list(flags).load())
    comparison = Comparison(old, new, terms, workers)
    word_lists.warn_about_bag(terms.dictionary, terms.rules)
    warn(*view.warnings_about(comparison))

    def command(game: GameResult) -> str:
        specs = {side.name: side.spec for side in comparison.sides}
        return _deal_command(
            flags, True, map(specs.__getitem__, game.players), terms.rules, game.seed
        )

    def say_result() -> None:
        if as_json:
            say_json(view.comparison_as_json(comparison))
        else:
            view.show_comparison(comparison, command, console_for())

    try:
        with view.ComparisonProgress(console_for(stderr=True), comparison) as progress:
            comparison.run(games, progress)
    except KeyboardInterrupt:
        say_result()
        raise
    say_result()


def _deal_command(
    flags: options.Flags,
    same_mode: bool,
    players: Iterable[str],
    rules: Rules,
    seed: int,
    on_one_core: bool = False,
) -> str:
    """The `play` command for the deal of a game in which something went wrong."""
    names = [*word_lists.KEYS, *(["isolation", "clock", "cores"] if same_mode else []), "memory"]
    given = {name: flags[name] for name in names if flags[name] is not None}
    return for_shell(
        play_command(players, seed, rules, given | ({"cores": 1} if on_one_core else {}))
    )
