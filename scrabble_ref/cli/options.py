"""The flags that several commands share."""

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
seed_option = click.option("--seed", type=int, help="Decides the tiles. Default: a new one.")


def rule_options(defaults: Rules) -> Callable[[Command], Command]:
    def rule(flag: str, kind: Any, metavar: str | None, text: str) -> Callable[[Any], Any]:
        default = getattr(defaults, flag.replace("-", "_"))
        text += "" if default is None else f" Default: {default}."
        return click.option(f"--{flag}", type=kind, metavar=metavar, help=text)

    return together(
        click.option(
            "--preset", type=click.Choice(PRESETS), help="A variant; other flags override it."
        ),
        click.option("--blanks", is_flag=True, help="Add two blanks to the bag."),
        rule("start-tiles", int, "N", "Tiles in the opening rack."),
        rule("final-tiles", int, "N", "Tiles on the winning board."),
        rule("tiles-per-go", int, "N", "Tiles dealt at each go."),
        rule("min-word-length", int, "N", "Letters in the shortest legal word."),
        rule("bag", str, "TILES", "The tiles, with ? for a blank. Default: the language's set."),
        rule("deal", click.Choice(["shared", "mirrored"]), None, "One bag, or equal tiles."),
        rule("round-timeout", float, "SECONDS", "Deal the next tile after this long."),
        rule("setup-time", float, "SECONDS", "Set-up is free for this long."),
    )


def mode_options(isolation: str) -> Callable[[Command], Command]:
    return together(
        click.option(
            "--isolation",
            type=click.Choice(["thread", "process"]),
            default=isolation,
            help=f"Where each player runs. Default: {isolation}.",
        ),
        click.option(
            "--clock",
            type=click.Choice(["wall", "cpu"]),
            help="What decides who was first. Default: cpu for processes, wall for threads.",
        ),
        click.option("--memory", metavar="SIZE", help="Limit for each process. Default: 1GB."),
    )


def mode_from(flags: Flags) -> Flags:
    return {name: flags[name] for name in ("isolation", "clock", "memory")}


def variant_from(flags: Flags) -> Flags:
    """The preset, the blanks, and each single rule that was given."""
    given = {f.name: flags[f.name] for f in fields(Rules) if flags[f.name] is not None}
    return {"preset": flags["preset"], "blanks": flags["blanks"], **given}
