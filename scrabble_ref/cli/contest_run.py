"""What `tournament` and `grade` share: their flags, the database's name, and a run's progress."""

import itertools
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.collect import refuse_exports
from scrabble_ref.cli.output import note
from scrabble_ref.cli.results import check_report_path
from scrabble_ref.command_lines import for_shell
from scrabble_ref.game.result import GameResult
from scrabble_ref.tournament.contest import EntriesChanged
from scrabble_ref.views.text import printable

Result = TypeVar("Result", covariant=True)

FLAGS = ("seed", "workers", "cluster", "replay_changed", "replay", "unconfined")
"""Those of `run_options` that go to the contest as they are."""

run_options = options.together(
    click.option(
        "--db",
        metavar="FILE",
        help="The database of results. If it exists, the run resumes. Default: a new file.",
    ),
    click.option("--report", metavar="FILE", help="Write the HTML report here at the end."),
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
        help="Games to play at once. Default: one for each core, if memory allows.",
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


class Runnable(Protocol[Result]):
    @property
    def progress(self) -> tuple[int, int]: ...

    def run(self, on_game: Callable[[GameResult], object]) -> Result: ...


def database_for(kind: str, players: Sequence[str], db: str | None, report: str | None) -> str:
    """The database's path, once all the paths that were given have been checked."""
    stem = time.strftime(f"{kind}-%Y%m%d-%H%M%S")
    names = (f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in itertools.count(1))
    path = db or next(name for name in names if not os.path.exists(name))
    refuse_exports(players, resuming=os.path.exists(path))
    if report is not None:
        check_report_path(report, path)
    return path


def run(
    contest: Runnable[Result],
    make: Callable[..., Runnable[Result]],
    path: str,
    replay: Sequence[str],
    *,
    announce: bool,
    leaders: bool = False,
) -> Result:
    """Run the contest. If entries have changed, ask, and `make` one that plays them again."""
    try:
        return _run(contest, path, replay, announce=announce, leaders=leaders)
    except EntriesChanged as changed:
        question = f"Changed since they played: {printable(changed.names)}. Play their games again?"
        if not (sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True)):
            raise
        return _run(make(replay_changed=True), path, replay, announce=False, leaders=leaders)


def _run(
    contest: Runnable[Result], path: str, replay: Sequence[str], *, announce: bool, leaders: bool
) -> Result:
    """With `announce`, say where the results go, once the run has started.

    With `leaders`, show who has won most so far.
    """
    from scrabble_ref.views.progress import TournamentProgress
    from scrabble_ref.views.terminal import console_for

    console = console_for(stderr=True)
    progress = TournamentProgress(console, lambda: contest.progress, leaders=leaders)

    def name_database() -> None:
        nonlocal announce
        if announce and os.path.exists(path):
            announce = False
            console.print(f"Results go to {path}")

    def on_game(result: GameResult) -> None:
        name_database()
        progress(result)

    try:
        with progress:
            return contest.run(on_game)
    except KeyboardInterrupt:
        if os.path.exists(path):
            flag = for_shell(["--db", path])
            if replay and contest.progress[1]:  # the games have been struck out already
                flag += " and without --replay"
            note(f"The games so far are stored. To resume, run this again with {flag}")
        raise
    finally:
        name_database()
