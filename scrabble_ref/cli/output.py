"""Results go to standard output; progress and warnings to standard error."""

import json
import logging
import sys
from typing import TextIO

import click

from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.standings import Standings
from scrabble_ref.formatting import printable
from scrabble_ref.spreadsheets import csv_of


def note(text: str) -> None:
    click.echo(printable(text, keep="\n"), err=True)


def warn(*warnings: str) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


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


def say_standings(
    standings: Standings, *, as_json: bool, as_csv: bool = False, all_faults: bool = False
) -> None:
    if as_json:
        say_json(standings.to_dict())
    elif as_csv:
        click.echo(csv_of(standings.rows()), nl=False)
        if names := ", ".join(entry.name for entry in standings.set_aside):
            warn(f"Set aside, so not in the CSV: {names}.")
    else:
        from scrabble_ref.views.standings import show_standings
        from scrabble_ref.views.terminal import console_for

        show_standings(standings, console_for(), all_faults=all_faults)
    warn(*standings.warnings)


def say_grades(book: Gradebook, *, as_json: bool, as_csv: bool, all_faults: bool = False) -> None:
    if as_json:
        say_json(book.to_dict())
    elif as_csv:
        click.echo(csv_of(book.rows()), nl=False)
    else:
        from scrabble_ref.views.grades import show_grades
        from scrabble_ref.views.terminal import console_for

        show_grades(book, console_for(), all_faults=all_faults)
    warn(*book.grades.warnings, *book.warnings(for_spreadsheet=as_csv))


class WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())
