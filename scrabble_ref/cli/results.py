"""The commands that read a stored tournament or grading: `standings`, `report` and `verify`."""

import os
import sys
import unicodedata
from contextlib import suppress
from dataclasses import astuple, fields
from pathlib import Path

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import (
    csv_of,
    note,
    note_warnings,
    say,
    say_grades,
    say_json,
    say_standings,
)
from scrabble_ref.collect.roster import read_roster
from scrabble_ref.decoding import read_file_past
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.grading.gradebook import Gradebook
from scrabble_ref.grading.grades import grades_of
from scrabble_ref.saving import check_writable, save, standard_stream_at
from scrabble_ref.tournament.database_file import is_database
from scrabble_ref.tournament.standings import Standing, Standings, standings_of
from scrabble_ref.tournament.store import open_store
from scrabble_ref.tournament.verify import findings
from scrabble_ref.views.text import count


@click.command()
@click.argument("db")
@click.option("--faults", is_flag=True, help="List every fault, with a command that repeats it.")
@options.roster_option
@options.csv_option
@options.json_option
def standings(db: str, faults: bool, roster: str | None, csv: bool, as_json: bool) -> None:
    """Print the standings of a stored tournament, or the grades of a stored grading."""
    refuse_two_formats(csv, as_json)
    if csv and faults:
        raise click.UsageError("The CSV only counts faults. To list them, leave out --csv.")
    with open_store(db) as store:
        if store.settings.is_grading:
            book = Gradebook(
                grades_of(store), None if roster is None else read_roster(Path(roster))
            )
            say_grades(book, as_json=as_json, as_csv=csv, all_faults=faults)
            return
        if roster is not None:
            raise ScrabbleError(
                f"--roster is for grades, and {db} holds a tournament. "
                f"To see who wrote an entry, look up its name in {roster}."
            )
        result = standings_of(store)
    if csv:
        click.echo(as_csv(result), nl=False)
        if result.set_aside:
            names = ", ".join(entry.name for entry in result.set_aside)
            note(f"Warning: Set aside, so not in the CSV: {names}.")
        note_warnings(result)
    else:
        say_standings(result, as_json=as_json, all_faults=faults)


def as_csv(standings: Standings) -> bytes:
    return csv_of([[field.name for field in fields(Standing)], *map(astuple, standings.standings)])


def refuse_two_formats(csv: bool, as_json: bool) -> None:
    if csv and as_json:
        raise click.UsageError("Choose either --csv or --json.")


@click.command()
@click.argument("db")
@click.option("-o", "--output", metavar="FILE", help="The HTML file to write.")
@click.option(
    "--player",
    multiple=True,
    metavar="NAME",
    help="Write a private report for this entry's author.",
)
@click.option(
    "--each",
    metavar="FOLDER",
    help="Write into FOLDER a private report for each entry, or for each --player.",
)
def report(db: str, output: str | None, player: tuple[str, ...], each: str | None) -> None:
    """Write a stored tournament or grading as one HTML page.

    The page works offline. It holds nobody's output or tracebacks, unless it is a private one,
    which holds only that player's.
    """
    authors = list(dict.fromkeys(unicodedata.normalize("NFC", name) for name in player))
    if each and output is None:
        _write_each(db, Path(each), authors)
    elif output is None or each is not None:
        raise click.UsageError("Give either -o FILE, for one report, or --each FOLDER.")
    elif len(authors) > 1:
        raise click.UsageError(
            "A file holds one player's report. For several, give --each FOLDER in place of -o."
        )
    else:
        write_report(db, output, *authors)


def _write_each(db: str, folder: Path, authors: list[str]) -> None:
    from scrabble_ref.report.folder import write_each
    from scrabble_ref.report.render import Reports

    with open_store(db) as store:
        reports = Reports(store)
        paths = write_each(reports, authors or reports.authors, folder)
    for author, path in paths.items():
        if path.stem != author:
            note(f"The report for {author} is {path.name}")
    note(f"Wrote {count(len(paths), 'private report')} in {folder}")


def write_report(db: str, path: str, player: str | None = None) -> None:
    from scrabble_ref.report.render import render  # jinja2 and numpy are slow to import

    check_report_path(path, db)
    with open_store(db) as store:
        page = render(store, player)
    save(Path(path), page.encode("utf-8", "backslashreplace"))
    note(f"The report is in {path}")


def check_report_path(path: str, db: str) -> None:
    """Before any game is played, refuse a path that is unwritable or holds some other file."""
    real = os.path.realpath(path)
    own_files = [os.path.realpath(db) + suffix for suffix in ("", "-journal", "-lock")]
    if real in own_files or is_database(path):
        raise ScrabbleError(
            f"{path} is a database, and the report would overwrite it. "
            "Name another file, such as report.html."
        )
    check_writable(Path(path))
    if os.path.isfile(path) and not _may_hold_a_page(Path(path)):
        raise ScrabbleError(
            f"{path} exists and is not a web page, so the report does not replace it. "
            "Name another file, such as report.html."
        )


def _may_hold_a_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm") or standard_stream_at(path):
        return True
    with suppress(OSError):
        return read_file_past(100, path).lstrip()[:15] in (b"", b"<!doctype html>")
    return False


@click.command()
@click.argument("db")
@options.json_option
def verify(db: str, as_json: bool) -> None:
    """Check every stored game again from its record.

    The deal must follow from the seed, each board must be legal under the stored word list,
    and the gos must lead to the winner. Exits with 1 if any record has been altered.
    """
    with open_store(db) as store:
        found, games = list(findings(store)), store.last_id()
    if as_json:
        say_json({"games": games, "problems": [finding._asdict() for finding in found]})
    else:
        for game, problem in found:
            say(problem if game is None else f"Game {game} has been altered: {problem}")
        say(f"{count(games, 'game')} checked, {count(len(found), 'problem')}.")
    sys.exit(1 if found else 0)
