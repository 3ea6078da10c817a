"""The commands that run a stored contest: `tournament` and `grade`."""

import sys
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import note, say_grades, say_standings
from scrabble_ref.collect.roster import read_roster
from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grading import GAMES as GAMES_ALONE
from scrabble_ref.contest.grading import Grading
from scrabble_ref.contest.knockout import BEST_OF
from scrabble_ref.contest.run import OnGame
from scrabble_ref.contest.stored import EntriesChanged
from scrabble_ref.contest.terms import Machines, Storage, Terms, given_for, terms_from
from scrabble_ref.contest.tournament import GAMES, GAMES_OR_BUDGET, Tournament
from scrabble_ref.contest.word_lists import warn_about_bag
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import printable
from scrabble_ref.game.result import GameResult
from scrabble_ref.report.live import LiveReport
from scrabble_ref.store.database_file import new_database

Result = TypeVar("Result", covariant=True)

_ANSWERS = {"yes": True, "no": False, "auto": None}

_run_options = options.together(
    click.option(
        "--db",
        metavar="FILE",
        help="The database of results. If it exists, the run resumes. Default: a new file.",
    ),
    click.option("--report", metavar="FILE", help="Keep the HTML report here, as the run goes on."),
    click.option(
        "--replay-changed",
        is_flag=True,
        help="If an entry's files have changed, discard its games and play them again.",
    ),
    click.option(
        "--replay",
        multiple=True,
        metavar="NAME",
        help="Discard this entry's games and play them again.",
    ),
    click.option(
        "--workers",
        type=int,
        metavar="N",
        help="Games to play at once. Default: one for each core or each --cores, if memory allows.",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Play on this dask.distributed scheduler."),
    click.option(
        "--unconfined",
        is_flag=True,
        help="Run a folder of entries even where they cannot be kept from your files, as on "
        "Windows and macOS.",
    ),
    options.seed_option,
)


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER or FOLDER]...")
@click.option(
    "--games",
    type=int,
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
@click.option(
    "--knockout",
    type=int,
    metavar="N",
    help="End with a knockout of the best N. It can be added to a finished tournament.",
)
@click.option(
    "--best-of",
    type=int,
    metavar="K",
    help=f"A knockout's match goes to the first to win most of K games. Default: {BEST_OF}, "
    "or that of the last knockout.",
)
@_run_options
@options.game_options()
@options.json_option
def tournament(players: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Play a tournament, store it and print the standings.

    Each .py file, sub-folder or zip in a FOLDER is one entry. With no PLAYER, the bundled
    players play. To resume, or to add a late entry, run the command again with the same --db.
    """
    if flags["budget"] is not None and flags["games"] is not None:
        raise ScrabbleError(GAMES_OR_BUDGET)
    terms, storage, report = _prepare(flags, "tournament", flags["table"])
    keywords = terms.keywords() | given_for(Machines, flags)
    own = ("games", "table", "opponents", "budget", "knockout", "best_of")
    keywords |= {name: flags[name] for name in own if flags[name] is not None}
    standings = _run(
        lambda storage: Tournament(players or bundled_players(), **keywords, **vars(storage)),
        storage,
        report,
        announce=flags["db"] is None,
        leaders=flags["budget"] is None,  # among near neighbours, everyone wins about half
    )
    say_standings(standings, as_json=as_json)  # first, as a large report takes a while
    _finish(report, flags["report"])


def _decisions(
    _: click.Context, __: click.Parameter, texts: tuple[str, ...]
) -> dict[str, bool | None]:
    decisions = {}
    for text in texts:
        name, _equals, answer = unicodedata.normalize("NFC", text).rpartition("=")
        if not name or answer.lower() not in _ANSWERS:
            raise click.BadParameter(f"write an entry's name and =yes, =no or =auto, not {text!r}.")
        decisions[name] = _ANSWERS[answer.lower()]
    return decisions


@click.command()
@click.argument("players", nargs=-1, required=True, metavar="FOLDER...")
@click.option(
    "--games",
    type=int,
    metavar="N",
    help=f"Games that each entry plays alone. Default: {GAMES_ALONE}.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="PLAYER",
    help="Each entry also plays against this player. May be repeated.",
)
@click.option(
    "--concurrency",
    multiple=True,
    callback=_decisions,
    metavar="NAME=yes|no|auto",
    help="Give or refuse this entry the points for concurrency, whatever the race finder says.",
)
@options.roster_option
@_run_options
@options.game_options()
@options.csv_option
@options.json_option
def grade(
    players: tuple[str, ...], roster: str | None, csv: bool, as_json: bool, **flags: Any
) -> None:
    """Measure each entry alone, on the same secret deals, and print the grades and marks.

    Each .py file, sub-folder or zip in a FOLDER is one entry, and single players may be named
    too. To resume, or to add a late entry or a rival, run the command again with the same --db.
    """
    options.refuse_two_formats(csv, as_json)
    people = None if roster is None else read_roster(Path(roster))
    # A marathon's racks are those of a table of two, as in `check`.
    terms, storage, report = _prepare(flags, "grades", table=2)
    keywords = terms.keywords() | given_for(Machines, flags)
    keywords |= {name: flags[name] for name in ("games", "against", "concurrency")}
    if file := flags["contest_file"]:
        keywords |= {"points": file.points, "against": file.rivals(flags["against"])}
    grades = _run(
        lambda storage: Grading(players, **keywords, **vars(storage)),
        storage,
        report,
        announce=flags["db"] is None,
    )
    say_grades(Gradebook(grades, people), as_json=as_json, as_csv=csv)
    if roster is not None:
        command = ["scrabble-ref", "hand-back", str(storage.db), "--roster", roster, "-o", "upload"]
        note(f"To hand the marks back: {for_shell(command)} --gradebook SHEET")
    _finish(report, flags["report"])


def _prepare(
    flags: options.Flags, stem: str, table: int
) -> tuple[Terms, Storage, LiveReport | None]:
    db = flags["db"] or new_database(stem)
    report = None if flags["report"] is None else LiveReport(db, flags["report"])
    terms = terms_from(flags, options.word_list(flags).load_to_resume(db), table)
    warn_about_bag(terms.dictionary, terms.rules)
    return terms, Storage(db, flags["replay"], flags["replay_changed"]), report


def _finish(report: LiveReport | None, path: str | None) -> None:
    if report is not None:
        report.finish()
        note(f"The report is in {path}")


class _Runnable(Protocol[Result]):
    @property
    def progress(self) -> tuple[int, int]: ...

    def run(self, on_game: OnGame) -> Result: ...


def _run(
    make: Callable[[Storage], _Runnable[Result]],
    storage: Storage,
    report: LiveReport | None,
    *,
    announce: bool,
    leaders: bool = False,
) -> Result:
    """Run a contest and show its progress. If entries have changed, ask whether to replay them.

    With `announce`, say where the results go. With `leaders`, show who has won most so far.
    """
    from scrabble_ref.views.progress import TournamentProgress
    from scrabble_ref.views.terminal import console_for

    contest, console = make(storage), console_for(stderr=True)
    progress = TournamentProgress(console, lambda: contest.progress, leaders=leaders)
    if isinstance(contest, Grading):
        contest.on_explore = progress.explored

    def name_database() -> None:
        nonlocal announce
        if announce and storage.exists:
            announce = False
            console.print(f"Results go to {storage.db}")

    def on_game(result: GameResult) -> None:
        name_database()
        progress(result)
        if report is not None:
            report(result)

    try:
        with progress:
            return contest.run(on_game)
    except EntriesChanged as changed:
        question = f"Changed since they played: {printable(changed.names)}. Play their games again?"
        if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
            raise
    except KeyboardInterrupt:
        if storage.exists:
            flag = for_shell(["--db", str(storage.db)])
            if storage.replay and contest.progress[1]:  # the games have been struck out already
                flag += " and without --replay"
            note(f"The games so far are stored. To resume, run this again with {flag}")
            if report is not None and report.is_live:
                note("Bringing the report up to date. Press Ctrl-C again to skip that.")
                report.finish()
        raise
    finally:
        name_database()
    return _run(
        make, replace(storage, replay_changed=True), report, announce=False, leaders=leaders
    )
