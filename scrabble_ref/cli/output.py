"""Results go to standard output; progress and warnings to standard error."""

import csv
import io
import json
import logging
import sys
from collections.abc import Iterable
from typing import TextIO

import click

from scrabble_ref.grading.gradebook import Gradebook
from scrabble_ref.tournament.standings import Standings
from scrabble_ref.views.text import printable


def note(text: str) -> None:
    click.echo(printable(text, keep="\n"), err=True)


def say(text: str) -> None:
    click.echo(printable(text, keep="\n"))


def say_json(value: object, stream: TextIO | None = None) -> None:
    click.echo(json.dumps(value), stream)


def csv_of(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel garbles accents


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts like this as a formula. An apostrophe keeps it text.
    name = printable(value)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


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
        from scrabble_ref.views.standings import show_standings
        from scrabble_ref.views.terminal import console_for

        show_standings(standings, console_for(), all_faults=all_faults)
    note_warnings(standings)


def say_grades(book: Gradebook, *, as_json: bool, as_csv: bool, all_faults: bool = False) -> None:
    if as_json:
        say_json(book.to_dict())
    elif as_csv:
        click.echo(csv_of(book.rows()), nl=False)
    else:
        from scrabble_ref.views.grades import show_grades
        from scrabble_ref.views.terminal import console_for

        show_grades(book, console_for(), all_faults=all_faults)
    for warning in [*book.grades.warnings, *book.warnings(for_spreadsheet=as_csv)]:
        note(f"Warning: {warning}")


def note_warnings(standings: Standings) -> None:
    for warning in standings.warnings:
        note(f"Warning: {warning}")


class WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"Warning: {record.getMessage()}")
