"""`scrabble-ref collect`."""

import os
from pathlib import Path

import click

from scrabble_ref.cli.output import say, warn
from scrabble_ref.collect import collection
from scrabble_ref.views.collect import closing_lines, collection_lines


@click.command()
@click.argument("export")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Write the entries here.")
@click.option(
    "--roster", metavar="FILE", help="The CSV of who is who. Default: roster.csv beside FOLDER."
)
@click.option("--real-names", is_flag=True, help="Name new entries after their authors.")
def collect(export: str, output: str, roster: str | None, real_names: bool) -> None:
    """Turn a course site's download into a folder of entries.

    EXPORT is a zip or a folder from Canvas, Moodle, Blackboard, Brightspace, Gradescope, GitHub
    Classroom or Classroom 50. Each entry gets an alias. Give the same roster next time, and
    everybody keeps theirs.
    """
    roster = roster or os.path.normpath(os.path.join(output, os.pardir, "roster.csv"))
    found = collection.collect(Path(export), Path(output), Path(roster), real_names=real_names)
    say("\n".join(collection_lines(found, export)))
    warn(*found.warnings)
    say("\n".join(closing_lines(found, output, roster)))
