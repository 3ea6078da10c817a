"""Results go to standard output; progress and warnings to standard error."""

import json
import logging
import sys
from typing import TextIO

import click

from scrabble_ref.tournament.standings import Standings
from scrabble_ref.views.text import printable


def note(text: str) -> None:
    click.echo(printable(text, keep="\n"), err=True)


def say(text: str) -> None:
    click.echo(printable(text, keep="\n"))


def say_json(value: object, stream: TextIO | None = None) -> None:
    click.echo(json.dumps(value), stream)


def reserve_stdout() -> TextIO:
    """Return standard output, and send every later `print()` to standard error.

    This is never undone, because a player's thread may print long after its game.
    """
    results, sys.stdout = sys.stdout, sys.stderr
    return results


def say_standings(standings: Standings, *, as_json: bool, all_faults: bool = False) -> None:
    if as_json:
        say_json(standings.to_dict())
    else:
        from scrabble_ref.views.console import console_for
        from scrabble_ref.views.standings import show_standings

        show_standings(standings, console_for(), all_faults=all_faults)
    warn_of(standings)


def warn_of(standings: Standings) -> None:
    for warning in standings.warnings:
        note(f"Warning: {warning}")


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"Warning: {record.getMessage()}")
