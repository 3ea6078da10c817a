"""The commands that show one game: `play` and `replay`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TextIO

import click

from scrabble_ref.cli import options, solo, word_lists
from scrabble_ref.cli.output import note, reserve_stdout, say_json
from scrabble_ref.entries.entry import PlayerSpec, bundled_players, entry_for
from scrabble_ref.entries.snapshot import is_program, is_project
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Event, Faulted
from scrabble_ref.game.game_log import check_log_path, read_log, write_log
from scrabble_ref.game.presets import variant
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules
from scrabble_ref.player_threads import print_no_reported_errors
from scrabble_ref.running.pauses import DebuggerQuit, wait_for_debugger
from scrabble_ref.running.referee import Referee
from scrabble_ref.running.solo import SoloReferee
from scrabble_ref.tournament.database_file import is_database
from scrabble_ref.tournament.store import Row, Store, open_store
from scrabble_ref.views.commentary import Commentary

_pace_option = click.option(
    "--pace",
    type=click.FloatRange(0, 60),
    default=0.5,
    metavar="SECONDS",
    help="How long a terminal shows each round. Default: 0.5.",
)


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@click.option("--log", type=Path, metavar="FILE", help="Save the game, for `replay FILE`.")
@_pace_option
@options.seed_option
@word_lists.dictionary_options
@options.rule_options(Rules())
@options.mode_options("thread")
@solo.solo_options
@options.json_option
def play(
    players: tuple[str, ...], log: Path | None, pace: float, as_json: bool, **flags: Any
) -> None:
    """Play one game and show it.

    A PLAYER is FILE.py, a folder, a zip, or a bundled player: novice, greedy, incremental or
    champion. With none, those four play. FILE.py:Name and package.module:Name choose one player of
    several, and exec:COMMAND starts a program in any language.

    A player can use print and breakpoint(), unless it runs in a process. A folder or zip always
    does, so to debug one, name its .py file.
    """
    seated = players or bundled_players()
    side = solo.side_from(flags, len(seated))
    dictionary = solo.dictionary_from(flags)
    table = side.table if side else len(seated)
    rules = variant(Rules(), dictionary.language, table, **options.variant_from(flags))
    word_lists.warn_about_bag(dictionary, rules)
    if log is not None:
        check_log_path(log)
    if flags["isolation"] == "thread":
        _say_who_has_no_debugger(seated)
    mode = {"rules": rules, **options.mode_from(flags)}
    referee = SoloReferee(dictionary, side, **mode) if side else Referee(dictionary, **mode)
    _play(referee, seated, flags["seed"], flags["isolation"], pace, as_json, log)


def _say_who_has_no_debugger(players: Iterable[str]) -> None:
    for entry in map(entry_for, players):
        if is_project(entry) and not is_program(entry):
            note(
                f"{entry.name} plays in a process, in a copy of its files. For breakpoint(), run "
                "this in its folder and name its .py file."
            )


def _play(
    referee: Referee,
    players: Iterable[PlayerSpec],
    seed: int | None,
    isolation: str,
    pace: float,
    as_json: bool,
    log: Path | None = None,
) -> None:
    show = None if as_json else _viewer(pace)
    if isolation == "thread":
        show = _until_debugger_quits(show)
        print_no_reported_errors()
    results = reserve_stdout() if as_json else None
    with _terminal_restored(), referee:
        result = referee.play(players, seed=seed, on_event=show)
    try:
        if log is not None:
            write_log(result, log)
    finally:
        if as_json:
            _say_game(result, results)


@click.command()
@click.argument("file")
@click.argument("game", type=int, required=False)
@click.option(
    "--rerun", is_flag=True, help="Have the entries play the game anew, on the same tiles."
)
@_pace_option
@options.json_option
def replay(file: str, game: int | None, rerun: bool, pace: float, as_json: bool) -> None:
    """Watch a stored game again.

    FILE is a log from `play --log`, or a tournament's database. For a database, GAME is the number
    of the game.
    """
    if rerun:
        _rerun(file, game, pace, as_json)
        return
    if is_database(file):
        with open_store(file) as store:
            result = store.result(_row(store, game))
    else:
        result = read_log(Path(file))
    if as_json:
        _say_game(result)
        return
    show = _viewer(pace)
    for event in result.events:
        show(event)


def _rerun(file: str, game: int | None, pace: float, as_json: bool) -> None:
    """The database knows where each entry is, so this needs no path but its own."""
    with open_store(file) as store:
        row, entries = _row(store, game), store.entries()
        settings, dictionary = store.settings, store.dictionary
        with store.reading(f"game {row.id}"):
            names, seed = row.fixture.seating(), row.fixture.seed(settings)
    if gone := [name for name in names if name not in entries]:
        raise ScrabbleError(f"{gone[0]} is no longer an entry, so this game cannot be run again.")
    players = [replace(entry_for(entries[name].source), name=name) for name in names]
    mode = options.mode_from(vars(settings))
    referee = Referee(dictionary, rules=settings.rules, **mode)
    _play(referee, players, seed, settings.isolation, pace, as_json)


def _row(store: Store, game: int | None) -> Row:
    if game is None:
        raise ScrabbleError(
            f"Which game of {store.path}? Add a number from 1 to {store.last_id()}."
        )
    row = store.row(game)
    if row.void:
        note(f"Warning: game {game} no longer counts, as an entry was changed or replayed.")
    return row


def _viewer(pace: float) -> Callable[[Event], None]:
    """Pictures in a terminal, and plain lines when piped."""
    if sys.stdout.isatty():
        from scrabble_ref.views.race import RaceView
        from scrabble_ref.views.terminal import console_for

        return RaceView(console_for(), pace, hold=wait_for_debugger)
    commentary = Commentary()

    def show(event: Event) -> None:
        if lines := commentary(event):
            click.echo(lines)

    return show


def _until_debugger_quits(show: Callable[[Event], None] | None) -> Callable[[Event], None]:
    """`quit` at a debugger's prompt ends the command, and is no fault of the player's."""

    def watch(event: Event) -> None:
        if isinstance(event, Faulted) and isinstance(event.fault, DebuggerQuit):
            raise KeyboardInterrupt
        if show is not None:
            show(event)

    return watch


@contextmanager
def _terminal_restored() -> Iterator[None]:
    """A prompt in a player's thread turns echo off, and the game may end while it is open."""
    if sys.platform == "win32" or not os.isatty(0):
        yield
        return
    import termios

    settings = termios.tcgetattr(0)
    try:
        yield
    finally:
        with suppress(termios.error):  # the terminal may have gone
            if termios.tcgetattr(0) != settings:  # setting them would stop a background job
                termios.tcsetattr(0, termios.TCSANOW, settings)


def _say_game(result: GameResult, stream: TextIO | None = None) -> None:
    say_json(
        {
            "players": result.players,
            "winner": result.winner,
            "seed": str(result.seed),
            "faults": {name: asdict(fault) for name, fault in result.faults.items()},
            "events": [event.to_dict() for event in result.events],
        },
        stream,
    )
