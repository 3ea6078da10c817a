"""The flags that several commands share. Each is also a key of `contest.toml`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from scrabble_ref.command_lines import flag
from scrabble_ref.contest.contest_file import TYPES
from scrabble_ref.contest.terms import TOURNAMENT_RULES, given_for
from scrabble_ref.contest.word_lists import WordList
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


def shared(name: str, metavar: str | None, text: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(flag(name), type=TYPES[name], metavar=metavar, help=text, **more)


reading_options = together(
    shared("language", None, "The language of the words and tiles. Default: en."),
    shared("common", "N", "Keep only the N most common words."),
    shared("exclude", "FILE", "Leave out the words that this file lists."),
    shared(
        "column",
        "NAME",
        "If the word list is a table, the column of words: its name, its number or all.",
    ),
    shared("encoding", "NAME", "The word list's text encoding, such as cp1252. Default: detected."),
)
dictionary_options = together(
    shared(
        "dictionary",
        "LIST",
        "The word list: a file, english-clean, or english, which has offensive words too. "
        "Default: english-clean, or another language's own list.",
    ),
    reading_options,
)


def game_options(
    defaults: Rules = TOURNAMENT_RULES, isolation: str | None = "process"
) -> Callable[[Command], Command]:
    """The word list, the rules, and how the players are run."""

    def rule(name: str, metavar: str | None, text: str) -> Callable[[Any], Any]:
        return shared(name, metavar, f"{text} Default: {getattr(defaults, name)}.")

    return together(
        dictionary_options,
        shared("preset", None, "A named set of rules. The flags below override it."),
        click.option("--blanks/--no-blanks", help="Add two blanks to the bag. Default: none."),
        rule("start_tiles", "N", "Tiles in the opening rack."),
        rule("final_tiles", "N", "Tiles on the winning board."),
        rule("tiles_per_go", "N", "Tiles dealt to each player when someone finishes a board."),
        rule("min_word_length", "N", "Letters in the shortest legal word."),
        shared(
            "bag",
            "TILES",
            "All the tiles to draw from, with ? for a blank. Default: the language's set.",
        ),
        rule(
            "deal",
            None,
            "Whether players draw from one bag (shared) or all get the same tiles (mirrored).",
        ),
        rule("round_timeout", "SECONDS", "End a round that nobody has finished after this long."),
        rule(
            "setup_time",
            "SECONDS",
            "How long a player may prepare for a game. One that takes longer starts late.",
        ),
        shared(
            "isolation",
            None,
            "Run each player in a thread, which is easier to debug, "
            f"or in a process of its own, which is safer. Default: {isolation or 'thread'}.",
            default=isolation,
        ),
        shared(
            "clock",
            None,
            "What decides who was first: real time, or each player's own CPU time, which is "
            "fairer. Default: cpu for processes, wall for threads.",
        ),
        shared(
            "memory", "SIZE", "The most memory that a player in a process may use. Default: 1GB."
        ),
        shared(
            "cores",
            "N",
            "Give each player a process and N cores, and charge it for how long it takes on them, "
            "so that parallel work pays. Default: its threads' CPU time is added up.",
        ),
    )


def word_list(flags: Flags) -> WordList:
    return WordList(**given_for(WordList, flags))


def refuse_two_formats(csv: bool, as_json: bool) -> None:
    if csv and as_json:
        raise click.UsageError("Choose either --csv or --json.")
