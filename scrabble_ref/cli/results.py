"""The commands that read a stored tournament or grading: `standings`, `report` and `verify`."""

import sys
import unicodedata
from pathlib import Path

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import note, say, say_grades, say_json, say_standings
from scrabble_ref.collect.roster import read_roster
from scrabble_ref.contest.contest_file import warn_of_other_points
from scrabble_ref.contest.gradebook import Gradebook
from scrabble_ref.contest.grades import grades_of
from scrabble_ref.contest.standings import standings_of
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.formatting import count
from scrabble_ref.report.files import write_each, write_report
from scrabble_ref.store.database import open_store
from scrabble_ref.store.verify import findings


@click.command()
@click.argument("db")
@click.option("--faults", is_flag=True, help="List every fault, with a command that repeats it.")
@options.roster_option
@options.csv_option
@options.json_option
def standings(db: str, faults: bool, roster: str | None, csv: bool, as_json: bool) -> None:
    """Print the standings of a stored tournament, or the grades of a stored grading."""
    options.refuse_two_formats(csv, as_json)
    if csv and faults:
        raise click.UsageError("The CSV only counts faults. To list them, leave out --csv.")
    with open_store(db) as store:
        if store.settings.kind == "grading":
            people = None if roster is None else read_roster(Path(roster))
            warn_of_other_points(store)
            book = Gradebook(grades_of(store), people)
            say_grades(book, as_json=as_json, as_csv=csv, all_faults=faults)
        elif roster is None:
            say_standings(standings_of(store), as_json=as_json, as_csv=csv, all_faults=faults)
        else:
            raise ScrabbleError(
                f"--roster is for grades, and {db} holds a tournament. "
                f"To see who wrote an entry, look up its name in {roster}."
            )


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
        paths = write_each(db, Path(each), authors)
        for author, path in paths.items():
            if path.stem != author:
                note(f"The report for {author} is {path.name}")
        note(f"Wrote {count(len(paths), 'private report')} in {Path(each)}")
    elif output is None or each is not None:
        raise click.UsageError("Give either -o FILE, for one report, or --each FOLDER.")
    elif len(authors) > 1:
        raise click.UsageError(
            "A file holds one player's report. For several, give --each FOLDER in place of -o."
        )
    else:
        write_report(db, output, *authors)
        note(f"The report is in {output}")
    with open_store(db) as store:
        warn_of_other_points(store)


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
