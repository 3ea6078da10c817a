"""`scrabble-ref collect`, and the pointer to it that other commands give."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from scrabble_ref.cli.output import note, say
from scrabble_ref.collect import collection
from scrabble_ref.collect.sites import export_at
from scrabble_ref.command_lines import for_shell
from scrabble_ref.entries.entry import bundled_players
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.views.text import count

_FILES_SHOWN = 4


@click.command()
@click.argument("export")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Write the entries here.")
@click.option(
    "--roster", metavar="FILE", help="The CSV of who is who. Default: roster.csv beside FOLDER."
)
@click.option("--real-names", is_flag=True, help="Name new entries after their authors.")
def collect(export: str, output: str, roster: str | None, real_names: bool) -> None:
    """Turn a course site's download into a folder of entries.

    EXPORT is a zip or a folder from Canvas, Moodle, Blackboard, Gradescope or GitHub Classroom.
    Each entry gets an alias. Give the same roster next time, and everybody keeps theirs.
    """
    roster = roster or os.path.normpath(os.path.join(output, os.pardir, "roster.csv"))
    found = collection.collect(Path(export), Path(output), Path(roster), real_names=real_names)
    say(f"{export} is a {found.site.name} download with {count(len(found.entries), 'hand-in')}.")
    width = max(len(collected.entry) for collected in found.entries)
    for collected in found.entries:
        say(f"  {collected.entry:{width}}  {collected.change:9}  {_described(collected)}")
    for entry, old in found.renamed.items():
        say(f"Renamed {old} to {entry}, as the roster says.")
    if found.absent:
        say(f"In the roster, but handed in nothing: {', '.join(found.absent)}.")
    changes = Counter(collected.change for collected in found.entries)
    say(f"Entries in {output}: {', '.join(f'{n} {what}' for what, n in sorted(changes.items()))}.")
    say(f"{roster} says who is who, with {len(found.newcomers)} new. Keep it private.")
    say(f"To grade them: {for_shell(['scrabble-ref', 'grade', output, '--roster', roster])}")
    say(f"To rank them: {for_shell(['scrabble-ref', 'tournament', output])}")
    for warning in found.warnings:
        note(f"Warning: {warning}")


def _described(collected: collection.Collected) -> str:
    late = "(late) " if collected.late else ""
    if collected.reason:
        return f"{late}Cannot play. {collected.reason}"
    more = len(collected.files) - _FILES_SHOWN
    return late + ", ".join(collected.files[:_FILES_SHOWN]) + f" and {more} more" * (more > 0)


def refuse_exports(players: Iterable[str], *, resuming: bool = False) -> None:
    """A stored tournament may have begun on an unzipped download, so it only gets a warning."""
    for player in players:
        if player not in bundled_players() and (export := export_at(Path(player))):
            path, site = str(export[0]), export[1]
            command = ["scrabble-ref", "collect", path, "-o", "entries", "--roster", "roster.csv"]
            advice = (
                f"{path} is a download from {site.name}. "
                f"Make a folder of entries from it first: {for_shell(command)}"
            )
            if not resuming:
                raise ScrabbleError(advice)
            note(f"Warning: {advice}")
