"""The commands that show one game: `play` and `replay`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import note, reserve_stdout, say_json
from scrabble_ref.contest.replay import rerun_of, stored_game
from scrabble_ref.contest.terms import rules_from
from scrabble_ref.contest.word_lists import warn_about_bag
from scrabble_ref.entries.entry import bundled_players, entries_for
from scrabble_ref.entries.snapshot import is_program, is_project
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.player_threads import print_no_reported_errors
from scrabble_ref.running.game_spec import GameSpec, Side
from scrabble_ref.running.mode import THREAD_UNLESS_CORES, mode_for
from scrabble_ref.running.referee import Referee
from scrabble_ref.saving import save, standard_stream_at
from scrabble_ref.store.game_log import check_log_path, write_log
from scrabble_ref.views.game import viewer, watch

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
@click.option(
    "--timeline",
    type=Path,
    metavar="FILE.html",
    help="Draw every thread's work and waits, as a web page.",
)
@_pace_option
@options.seed_option
@options.game_options(Rules(), isolation=None)
@click.option(
    "--seat",
    metavar="K/N",
    help="Play alone, with the tiles of the Kth of N players. A private report's commands "
    "use this to repeat a fault.",
)
@click.option(
    "--outrun",
    metavar="ROUND:SECONDS,...",
    help="With --seat, end these rounds after this long, as a rival did in the contest.",
)
@click.option(
    "--dictionary-digest",
    metavar="HEX[:N,...]",
    help="Use the word list in this folder whose digest, a hash of its words, starts so once "
    "the words at places N are left out.",
)
@options.json_option
def play(
    players: tuple[str, ...],
    log: Path | None,
    timeline: Path | None,
    pace: float,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play one game and show it.

    A PLAYER is FILE.py, a folder, a zip, or a bundled player: novice, greedy, incremental or
    champion. With none, those four play. FILE.py:Name and package.module:Name choose one player of
    several, and exec:COMMAND starts a program in any language.

    A player can use print and breakpoint(), unless it runs in a process. A folder or zip always
    does, so to debug one, name its .py file.
    """
    entries = entries_for(players or bundled_players())
    side = _side_from(flags, len(entries))
    spec = GameSpec(entries, seed_or_new(flags["seed"]), side=side)
    words, digest = options.word_list(flags), flags["dictionary_digest"]
    dictionary, found_in = (words.load(), None) if digest is None else words.find(digest)
    if found_in:
        note(f"Using the word list {found_in}.")
    rules = rules_from(flags, dictionary.language, side.table if side else len(entries), Rules())
    warn_about_bag(dictionary, rules)
    if log is not None:
        check_log_path(log)
    if timeline is not None:
        _check_timeline_path(timeline, log, as_json)
    isolation = flags["isolation"] or THREAD_UNLESS_CORES
    mode = mode_for(isolation, flags["clock"], flags["memory"], flags["cores"])
    for entry in entries:
        if mode.isolation == "thread" and is_project(entry) and not is_program(entry):
            note(
                f"{entry.name} plays in a process, in a copy of its files. For breakpoint(), run "
                "this in its folder and name its .py file."
            )
    _play(
        Referee(dictionary, rules=rules, **mode._asdict()),
        spec,
        pace,
        as_json,
        log,
        timeline,
        mode.cores,
    )


def _check_timeline_path(path: Path, log: Path | None, as_json: bool) -> None:
    from scrabble_ref.report.files import check_report_path

    is_log = log is not None and os.path.realpath(log) == os.path.realpath(path)
    if is_log or (as_json and standard_stream_at(path) == 1):
        raise ScrabbleError(
            f"{path} is also where {'--log' if is_log else '--json'} writes. "
            "Name another file for --timeline, such as timeline.html."
        )
    check_report_path(str(path), what="timeline")


def _side_from(flags: options.Flags, players: int) -> Side | None:
    if flags["seat"] is None:
        if flags["outrun"] is not None:
            raise ScrabbleError("--outrun needs --seat, such as --seat 1/2.")
        return None
    found = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", flags["seat"])
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise ScrabbleError(
            f"--seat must be a seat and a table's size, such as 1/2, not {flags['seat']!r}."
        )
    if players != 1:
        raise ScrabbleError("With --seat a player plays alone, so name exactly one.")
    outrun = {}
    for part in flags["outrun"].split(",") if flags["outrun"] else ():
        if not (pair := re.fullmatch(r" *([0-9]{1,4}):([0-9]*\.?[0-9]+) *", part)):
            raise ScrabbleError(
                f"--outrun takes rounds and seconds, such as 1:0.002,3:0.5, not {part!r}."
            )
        outrun[int(pair[1])] = float(pair[2])
    if outrun:
        rounds = ", ".join(map(str, outrun))
        note(f"Time runs out early in the rounds in which a rival called go: {rounds}.")
    return Side(int(found[1]) - 1, int(found[2]), outrun)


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
        _play(*rerun_of(file, game), pace, as_json)
    elif as_json:
        say_json(stored_game(file, game).to_dict())
    else:
        show = viewer(pace)
        for event in stored_game(file, game).events:
            show(event)


def _play(
    referee: Referee,
    spec: GameSpec,
    pace: float,
    as_json: bool,
    log: Path | None = None,
    timeline: Path | None = None,
    cores: int | None = None,
) -> None:
    print_no_reported_errors()
    spec = replace(spec, seeds_random_module=True)
    show, results = (None, reserve_stdout()) if as_json else (viewer(pace), None)
    if timeline is None:
        result = watch(referee, spec, show)
    else:
        from scrabble_ref.report.lanes import lanes_page
        from scrabble_ref.running.tracer import Tracer

        with (tracer := Tracer()).recording(spec) as traced:
            result = watch(referee, traced, show)
    try:
        if log is not None:
            write_log(result, log)
        if timeline is not None:
            save(timeline, lanes_page(tracer, result, cores))
            note(f"Wrote the timeline to {timeline}. Open it in a browser.")
    finally:
        if as_json:
            say_json(result.to_dict(), results)
