"""`scrabble-ref tournament`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

import click

from scrabble_ref.cli import options
from scrabble_ref.plugin.entry import bundled_players
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES, Tournament
from scrabble_ref.views.text import printable


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@click.option("--games", type=click.IntRange(min=1), default=20, help="Games at each table.")
@options.seed_option
@options.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.json_option
def tournament(
    players: tuple[str, ...], games: int, seed: int | None, as_json: bool, **flags: Any
) -> None:
    """Play a round robin and print the standings."""
    rules = options.rules_from(flags, TOURNAMENT_RULES)
    dictionary = options.dictionary_from(flags)
    contest = Tournament(
        players or bundled_players(),
        dictionary,
        rules=rules,
        games=games,
        seed=seed,
        **options.mode_from(flags),
    )
    with (
        click.progressbar(length=len(contest), file=sys.stderr) as bar,
        redirect_stdout(sys.stderr),
    ):
        result = contest.run(lambda _: bar.update(1))
    if as_json:
        click.echo(json.dumps(asdict(result)))
        return
    click.echo(f"{result.games} games, seed {result.seed}")
    click.echo(f"{'Player':20} Games  Wins Faults")
    for row in result.standings:
        click.echo(f"{printable(row.name):20} {row.games:5} {row.wins:5} {row.faults:6}")
