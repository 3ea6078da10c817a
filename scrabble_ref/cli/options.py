"""The flags that several commands share. Each is also a key of `contest.toml`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from scrabble_ref.game.presets import PRESETS
from scrabble_ref.game.rules import Rules

Command = TypeVar("Command", bound=Callable[..., Any])
Flags = dict[str, Any]


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
csv_option = click.option("--csv", is_flag=True, help="Print the table as CSV, for a spreadsheet.")
roster_option = click.option(
    "--roster",
    metavar="FILE",
    help="Add ids and real names to the grades, from the roster that `collect` wrote.",
)
seed_option = click.option(
    "--seed", type=int, help="The same seed deals the same tiles. Default: a random one."
)


def rule_options(defaults: Rules) -> Callable[[Command], Command]:
    def rule(flag: str, kind: Any, metavar: str | None, text: str) -> Callable[[Any], Any]:
        default = getattr(defaults, flag.replace("-", "_"))
        text += "" if default is None else f" Default: {default}."
        return click.option(f"--{flag}", type=kind, metavar=metavar, help=text)

    return together(
        click.option(
            "--preset",
            type=click.Choice(PRESETS),
            help="A named set of rules. The flags below override it.",
        ),
        click.option("--blanks/--no-blanks", help="Add two blanks to the bag. Default: none."),
        rule("start-tiles", int, "N", "Tiles in the opening rack."),
        rule("final-tiles", int, "N", "Tiles on the winning board."),
        rule("tiles-per-go", int, "N", "Tiles dealt to each player when someone finishes a board."),
        rule("min-word-length", int, "N", "Letters in the shortest legal word."),
        rule(
            "bag",
            str,
            "TILES",
            "All the tiles to draw from, with ? for a blank. Default: the language's set.",
        ),
        rule(
            "deal",
            click.Choice(["shared", "mirrored"]),
            None,
            "Whether players draw from one bag (shared) or all get the same tiles (mirrored).",
        ),
        rule(
            "round-timeout",
            float,
            "SECONDS",
            "End a round that nobody has finished after this long.",
        ),
        rule(
            "setup-time",
            float,
            "SECONDS",
            "How long a player may prepare for a game. One that takes longer starts late.",
        ),
    )


def mode_options(isolation: str) -> Callable[[Command], Command]:
    return together(
        click.option(
            "--isolation",
            type=click.Choice(["thread", "process"]),
            default=isolation,
            help=f"Run each player in a thread, which is easier to debug, "
            f"or in a process of its own, which is safer. Default: {isolation}.",
        ),
        click.option(
            "--clock",
            type=click.Choice(["wall", "cpu"]),
            help="What decides who was first: real time, or each player's own CPU time, which is "
            "fairer. Default: cpu for processes, wall for threads.",
        ),
        click.option(
            "--memory",
            metavar="SIZE",
            help="The most memory that a player in a process may use. Default: 1GB.",
        ),
    )


def mode_from(flags: Flags) -> Flags:
    return {name: flags[name] for name in ("isolation", "clock", "memory")}


def variant_from(flags: Flags) -> Flags:
    """The preset, the blanks, and each single rule that was given."""
    given = {f.name: flags[f.name] for f in fields(Rules) if flags[f.name] is not None}
    return {"preset": flags["preset"], "blanks": flags["blanks"], **given}
