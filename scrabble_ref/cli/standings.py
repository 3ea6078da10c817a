"""`scrabble-ref standings`."""

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import note, say_standings, warn_of
from scrabble_ref.tournament.standings import standings_of
from scrabble_ref.tournament.store import open_store
from scrabble_ref.views.spreadsheet import as_csv


@click.command()
@click.argument("db")
@click.option("--faults", is_flag=True, help="List every fault, with its command.")
@click.option("--csv", is_flag=True, help="Print the table as CSV, for a spreadsheet.")
@options.json_option
def standings(db: str, faults: bool, csv: bool, as_json: bool) -> None:
    """Print the standings of a stored tournament."""
    if csv and as_json:
        raise click.UsageError("Choose either --csv or --json.")
    if csv and faults:
        raise click.UsageError("The CSV only counts faults. To list them, leave out --csv.")
    with open_store(db) as store:
        result = standings_of(store)
    if csv:
        click.echo(as_csv(result), nl=False)
        if result.set_aside:
            names = ", ".join(entry.name for entry in result.set_aside)
            note(f"Warning: Set aside, so not in the CSV: {names}.")
        warn_of(result)
    else:
        say_standings(result, as_json=as_json, all_faults=faults)
