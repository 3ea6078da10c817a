"""The flags that several commands share."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

import click

from scrabble_ref.game.rules import Rules
from scrabble_ref.tournament.database import is_database
from scrabble_ref.tournament.store import open_store
from scrabble_ref.words.dictionary import Dictionary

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

dictionary_options = together(
    click.option(
        "--dictionary", metavar="LIST", default="english", help="A word list. Default: english."
    ),
    click.option(
        "--common", type=click.IntRange(min=1), metavar="N", help="Keep the N most frequent words."
    ),
)


def rule_options(defaults: Rules) -> Callable[[Command], Command]:
    def rule(flag: str, kind: Any, metavar: str | None, text: str) -> Callable[[Any], Any]:
        default = getattr(defaults, flag.replace("-", "_"))
        text += "" if default is None else f" Default: {default}."
        return click.option(f"--{flag}", type=kind, metavar=metavar, help=text)

    return together(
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


def dictionary_from(flags: Flags) -> Dictionary:
    if is_database(flags["dictionary"]):  # so that a stored game's deal can be played again
        with open_store(flags["dictionary"]) as store:
            return store.dictionary
    return Dictionary.load(flags["dictionary"], common=flags["common"])


def rules_from(flags: Flags, defaults: Rules) -> Rules:
    given = {f.name: flags[f.name] for f in fields(Rules) if flags.get(f.name) is not None}
    return replace(defaults, **given)
