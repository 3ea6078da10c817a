"""`scrabble-ref tournament`."""

import itertools
import os
import shlex
import sys
import time
from functools import partial
from typing import Any

import click

from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.output import note, say_standings
from scrabble_ref.cli.report import write_report
from scrabble_ref.plugin.entry import bundled_players
from scrabble_ref.tournament.resume import EntriesChanged
from scrabble_ref.tournament.standings import Standings
from scrabble_ref.tournament.tournament import GAMES, TOURNAMENT_RULES, Tournament
from scrabble_ref.views.report.destination import check_destination
from scrabble_ref.views.text import printable

_OWN_FLAGS = ("games", "table", "opponents", "seed", "workers", "cluster", "replay_changed")


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER or FOLDER]...")
@click.option("--db", metavar="FILE", help="Store results here, or resume. Default: a new file.")
@click.option("--report", metavar="FILE", help="Write the HTML report here at the end.")
@click.option("--games", default=GAMES, metavar="N", help=f"Games at each table. Default: {GAMES}.")
@click.option("--table", default=2, metavar="N", help="Players at each table. Default: 2.")
@click.option("--opponents", type=int, metavar="K", help="Meet only K others. Default: all.")
@click.option("--replay-changed", is_flag=True, help="Play a changed entry's games again.")
@click.option("--workers", type=int, metavar="N", help="Games at once. Default: one a core.")
@click.option("--cluster", metavar="ADDRESS", help="Play on this dask.distributed scheduler.")
@options.seed_option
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
    path = db or _new_name()
    if report is not None:
        check_destination(report, path)
    dictionary = word_lists.dictionary_from(flags)
    make = partial(
        Tournament,
        players or bundled_players(),
        dictionary,
        db=path,
        **options.variant_from(flags),
        **options.mode_from(flags),
        **{name: flags[name] for name in _OWN_FLAGS},
    )
    contest = make()
    word_lists.warn_of_misfits(dictionary, contest.rules)
    if db is None:
        note(f"Results go to {path}")
    try:
        standings = _run(contest, path)
    except EntriesChanged as changed:
        question = f"Changed since they played: {printable(changed.names)}. Play their games again?"
        if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
            raise
        standings = _run(make(replay_changed=True), path)
    say_standings(standings, as_json=as_json)
    if report is not None:
        write_report(path, report)


def _run(contest: Tournament, path: str) -> Standings:
    from scrabble_ref.views.console import console_for
    from scrabble_ref.views.progress import TournamentProgress

    try:
        with TournamentProgress(console_for(stderr=True), lambda: contest.progress) as progress:
            return contest.run(progress)
    except KeyboardInterrupt:
        if os.path.exists(path):
            flag = f"--db {shlex.quote(path)}"
            note(f"The games so far are stored. To resume, run this again with {flag}")
        raise


def _new_name() -> str:
    stem = time.strftime("tournament-%Y%m%d-%H%M%S")
    names = (f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in itertools.count(1))
    return next(name for name in names if not os.path.exists(name))
