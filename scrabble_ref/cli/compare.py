"""`scrabble-ref compare`."""

from functools import partial
from typing import Any

import click

from scrabble_ref.authors.compare import Comparison
from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.output import note, say_json
from scrabble_ref.command_lines import for_shell
from scrabble_ref.game.presets import variant
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.seeds import seed_or_new
from scrabble_ref.isolation import host
from scrabble_ref.running.referee import mode_for
from scrabble_ref.tournament.play_command import play_command
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.tournament import TOURNAMENT_RULES

GAMES = 400
MOST_GAMES = 1_000_000


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=GAMES,
    metavar="N",
    help=f"Stop after this many games, even if undecided. Default: {GAMES}.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Games to play at once. Default: one for each core, or on the wall clock one for every "
    "three cores.",
)
@options.seed_option
@word_lists.dictionary_options
@options.rule_options(TOURNAMENT_RULES)
@options.mode_options("process")
@options.json_option
def compare(
    old: str, new: str, games: int, workers: int | None, as_json: bool, **flags: Any
) -> None:
    """Say whether the player NEW is better than OLD.

    They race on equal tiles until the answer is clear. Then each plays alone, to show its time in
    the last round and the racks that only it solves. Ctrl-C prints the result so far.
    """
    from scrabble_ref.views.compare import ComparisonProgress, comparison_as_json, show_comparison
    from scrabble_ref.views.terminal import console_for

    dictionary = word_lists.dictionary_from(flags)
    settings = Settings(
        rules=variant(TOURNAMENT_RULES, dictionary.language, 2, **options.variant_from(flags)),
        dictionary=dictionary.digest,
        language=dictionary.language,
        table=2,
        seed=seed_or_new(flags["seed"]),
        **mode_for(**options.mode_from(flags))._asdict(),
    )
    comparison = Comparison(old, new, dictionary, settings)
    word_lists.warn_about_bag(dictionary, settings.rules)
    if comparison.same_files:
        note("Warning: OLD and NEW are the same code, so any lead is luck.")
    if settings.clock == "wall":
        note(f"Warning: {_cost_of_the_wall_clock(settings)}")

    def say_result() -> None:
        if as_json:
            say_json(comparison_as_json(comparison))
        else:
            show_comparison(comparison, partial(_deal_command, comparison, flags), console_for())

    try:
        with ComparisonProgress(console_for(stderr=True), comparison) as progress:
            comparison.run(games, workers, progress)
    except KeyboardInterrupt:
        say_result()
        raise
    say_result()


def _cost_of_the_wall_clock(settings: Settings) -> str:
    cost = "a race that is closer than a millisecond or so is partly luck"
    cost += ", and a small gain in speed needs more games to show."
    if host.is_contest_platform():
        return f"On the wall clock, {cost} --clock cpu is finer."
    way_out = "Linux has a finer clock."
    if host.thread_time_is_fine():
        way_out = "For Python players, --isolation thread --clock cpu is finer."
    slow = " Each game also starts fresh processes, which is slow."
    return (
        f"This machine cannot time processes as Linux does. On the wall clock, {cost}"
        f"{slow if settings.isolation == 'process' else ''} {way_out}"
    )


def _deal_command(comparison: Comparison, flags: options.Flags, game: GameResult) -> str:
    specs = {side.name: side.spec for side in comparison.sides}
    names = [*word_lists.FLAGS, *options.mode_from(flags)]
    given = {name: flags[name] for name in names if flags[name] is not None}
    players = [specs[name] for name in game.players]
    return for_shell(play_command(players, game.seed, comparison.settings.rules, given))
