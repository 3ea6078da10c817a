"""`scrabble-ref tournament`."""

from functools import partial
from typing import Any

import click

from scrabble_ref.cli import contest_run, options, word_lists
from scrabble_ref.cli.output import say_standings
from scrabble_ref.cli.results import write_report
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.tournament import GAMES, GAMES_OR_BUDGET, TOURNAMENT_RULES, Tournament

_OWN_FLAGS = ("games", "table", "opponents", "budget", *contest_run.FLAGS)


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER or FOLDER]...")
@click.option(
    "--games",
    default=GAMES,
    metavar="N",
    help=f"Games for each group of players that meets. Default: {GAMES}.",
)
@click.option("--table", default=2, metavar="N", help="Players in each game. Default: 2.")
@click.option(
    "--opponents", type=int, metavar="K", help="Each entry meets only K others. Default: all."
)
@click.option(
    "--budget",
    metavar="LIMIT",
    help="Stop after this much time or this many games, as in 20m, 2h or 3000games, and spend "
    "them on the entries whose order is in doubt.",
)
@contest_run.run_options
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.json_option
def tournament(
    players: tuple[str, ...], db: str | None, report: str | None, as_json: bool, **flags: Any
) -> None:
    """Play a tournament, store it and print the standings.

    Each .py file, sub-folder or zip in a FOLDER is one entry. With no PLAYER, the bundled
    players play. To resume, or to add a late entry, run the command again with the same --db.
    """
    source = click.get_current_context().get_parameter_source("games")
    if flags["budget"] is not None and source is not click.core.ParameterSource.DEFAULT:
        raise ScrabbleError(GAMES_OR_BUDGET)
    path = contest_run.database_for("tournament", players, db, report)
    dictionary = word_lists.dictionary_for_run(flags, path)
    make = partial(
        Tournament,
        players or bundled_players(),
        dictionary,
        db=path,
        **options.variant_from(flags),
        **options.mode_from(flags),
        **vars(flags["policy"]),
        **{name: flags[name] for name in _OWN_FLAGS},
    )
    contest = make()
    word_lists.warn_about_bag(dictionary, contest.rules)
    leaders = flags["budget"] is None  # among near neighbours, everyone wins about half
    standings = contest_run.run(
        contest, make, path, flags["replay"], announce=db is None, leaders=leaders
    )
    say_standings(standings, as_json=as_json)  # first, as a large report takes a while
    if report is not None:
        write_report(path, report)
