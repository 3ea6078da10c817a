"""Showing one game, as it is played or from its events."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click

from scrabble_ref.game.events import Event, Faulted
from scrabble_ref.game.result import GameResult
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.pauses import no_prompt_open
from scrabble_ref.running.referee import Referee
from scrabble_ref.views.commentary import Commentary

Viewer = Callable[[Event], None]


def watch(referee: Referee, spec: GameSpec, show: Viewer | None) -> GameResult:
    """Play a game. `quit` at a debugger's prompt is as Ctrl-C, and is no fault of the player's."""

    def on_event(event: Event) -> None:
        if isinstance(event, Faulted) and event.fault.cause == "debugger":
            raise KeyboardInterrupt
        if show is not None:
            show(event)

    with _terminal_restored(), referee:
        return referee.run(spec, on_event)


def viewer(pace: float) -> Viewer:
    """Pictures in a terminal, and plain lines when piped."""
    if sys.stdout.isatty():
        from scrabble_ref.views.race import RaceView
        from scrabble_ref.views.terminal import console_for

        return RaceView(console_for(), pace, hold=no_prompt_open)
    commentary = Commentary()

    def show(event: Event) -> None:
        if lines := commentary(event):
            click.echo(lines)

    return show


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
