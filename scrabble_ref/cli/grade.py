"""`scrabble-ref grade`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from scrabble_ref.cli import contest_run, options, word_lists
from scrabble_ref.cli.output import say_grades
from scrabble_ref.cli.results import refuse_two_formats, write_report
from scrabble_ref.collect.roster import read_roster
from scrabble_ref.game.presets import variant
from scrabble_ref.grading.gradebook import Gradebook
from scrabble_ref.grading.grading import GAMES, Grading
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES


@click.command()
@click.argument("players", nargs=-1, required=True, metavar="FOLDER...")
@click.option(
    "--games", type=int, metavar="N", help=f"Games that each entry plays alone. Default: {GAMES}."
)
@click.option(
    "--against",
    multiple=True,
    metavar="PLAYER",
    help="Each entry also races this player. May be repeated.",
)
@options.roster_option
@contest_run.run_options
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.csv_option
@options.json_option
def grade(
    players: tuple[str, ...],
    roster: str | None,
    db: str | None,
    report: str | None,
    csv: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Measure each entry alone, on the same secret deals, and print the grades.

    Each .py file, sub-folder or zip in a FOLDER is one entry, and single players may be named
    too. To resume, or to add a late entry or a rival, run the command again with the same --db.
    """
    refuse_two_formats(csv, as_json)
    path = contest_run.database_for("grades", players, db, report)
    people = None if roster is None else read_roster(Path(roster))
    dictionary = word_lists.dictionary_for_run(flags, path)
    # A marathon's racks are those of a table of two, as in `check`.
    rules = variant(TOURNAMENT_RULES, dictionary.language, 2, **options.variant_from(flags))
    word_lists.warn_about_bag(dictionary, rules)
    make = partial(
        Grading,
        players,
        dictionary,
        rules,
        db=path,
        **options.mode_from(flags),
        **{name: flags[name] for name in ("games", "against", "policy", *contest_run.FLAGS)},
    )
    grades = contest_run.run(make(), make, path, flags["replay"], announce=db is None)
    say_grades(Gradebook(grades, people), as_json=as_json, as_csv=csv)
    if report is not None:
        write_report(path, report)
