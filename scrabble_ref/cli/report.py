"""`scrabble-ref report`."""

import unicodedata

import click

from scrabble_ref.cli.output import note
from scrabble_ref.tournament.store import open_store
from scrabble_ref.views.report.destination import check_destination, save


@click.command()
@click.argument("db")
@click.option("-o", "--output", required=True, metavar="FILE", help="The HTML file to write.")
@click.option("--player", metavar="NAME", help="Write this author's private report.")
def report(db: str, output: str, player: str | None) -> None:
    """Write a stored tournament as one HTML page.

    The page works offline. It holds nobody's output or tracebacks, unless it is a private one,
    which holds only that player's.
    """
    write_report(db, output, player and unicodedata.normalize("NFC", player))


def write_report(db: str, path: str, player: str | None = None) -> None:
    from scrabble_ref.views.report.render import render  # jinja2 and numpy are slow to import

    check_destination(path, db)
    with open_store(db) as store:
        page = render(store, player)
    save(page, path)
    note(f"The report is in {path}")
