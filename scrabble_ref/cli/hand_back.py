"""`scrabble-ref hand-back`."""

from pathlib import Path

import click

from scrabble_ref.cli.output import say, warn
from scrabble_ref.contest.contest_file import NAME
from scrabble_ref.formatting import printable


@click.command("hand-back")
@click.argument("db")
@click.option("--roster", required=True, metavar="FILE", help="The roster that `collect` wrote.")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Write the two files here.")
@click.option(
    "--gradebook",
    metavar="SHEET",
    help="Fill the marks into a copy of this: Moodle's grading worksheet, or the gradebook of "
    "Canvas, Blackboard or Brightspace. Default: write a plain table.",
)
@click.option("--into", metavar="COLUMN", help="The sheet's column to fill, if there is a choice.")
@click.option(
    "--no-contest", is_flag=True, help=f"Go on even if the {NAME} here now has other points."
)
def hand_back(
    db: str, roster: str, output: str, gradebook: str | None, into: str | None, no_contest: bool
) -> None:
    """Write a grading's marks and each student's report, ready for the course site.

    FOLDER gets grades.csv and feedback.zip. Students are matched by id, and one who handed in
    nothing is left blank.
    """
    from scrabble_ref.hand_back import files

    if into is not None and gradebook is None:
        raise click.UsageError("--into names a column of a sheet, so give --gradebook too.")
    sheet = None if gradebook is None else Path(gradebook)
    done = files.hand_back(db, Path(roster), Path(output), sheet, into, not no_contest)
    say("\n".join(map(printable, done.lines())))
    warn(*done.warnings())
