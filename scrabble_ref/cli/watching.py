"""Showing a game, for `play` and `replay`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import TextIO

import click

from scrabble_ref.cli.output import say_json
from scrabble_ref.game.events import Event, Fault, Faulted
from scrabble_ref.game.result import GameResult
from scrabble_ref.referee.debugger import wait_for_debugger
from scrabble_ref.views.commentary import Commentary

pace_option = click.option(
    "--pace",
    type=click.FloatRange(0, 60),
    default=0.5,
    metavar="SECONDS",
    help="How long a terminal shows each round. Default: 0.5.",
)


def viewer(pace: float) -> Callable[[Event], None]:
    """Pictures in a terminal, and plain lines when piped."""
    if sys.stdout.isatty():
        from scrabble_ref.views.console import console_for
        from scrabble_ref.views.race import RaceView

        return RaceView(console_for(), pace, hold=wait_for_debugger)
    commentary = Commentary()

    def show(event: Event) -> None:
        if lines := commentary(event):
            click.echo(lines)

    return show


def until_debugger_quits(show: Callable[[Event], None] | None) -> Callable[[Event], None]:
    """`quit` at a debugger's prompt ends the command, and is no fault of the player's."""

    def watch(event: Event) -> None:
        if isinstance(event, Faulted) and _is_quit(event.fault):
            raise KeyboardInterrupt
        if show is not None:
            show(event)

    return watch


def _is_quit(fault: Fault) -> bool:
    """Since Python 3.14, quitting a `breakpoint()` calls `sys.exit`."""
    exits = fault.kind == "exit" and re.search(r'pdb\.py", line \d+, in do_quit', fault.traceback)
    return bool(exits) or fault.message.startswith("BdbQuit")


@contextmanager
def terminal_restored() -> Iterator[None]:
    """A player's prompt turns echo off, and its thread may never get to turn it on again."""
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


def say_game(result: GameResult, stream: TextIO | None = None) -> None:
    say_json(
        {
            "players": result.players,
            "winner": result.winner,
            "seed": result.seed,
            "faults": {name: asdict(fault) for name, fault in result.faults.items()},
            "events": [event.to_dict() for event in result.events],
        },
        stream,
    )
