"""The commands that need only a word list: `words` and `solve`."""

import re
from typing import Any

import click

from scrabble_ref.cli import options
from scrabble_ref.cli.output import say, say_json
from scrabble_ref.contest.word_lists import warn_about_bag
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import MOST_TILES, Rules
from scrabble_ref.solver import Solver
from scrabble_ref.views.words import reading_as_json, reading_lines
from scrabble_ref.words.languages import language_for


@click.command()
@click.argument("dictionary", metavar="[LIST]", required=False)
@click.option("--list", "as_list", is_flag=True, help="Print the words, one a line.")
@options.reading_options
@click.option("--bag", metavar="TILES", help="Warn if the words do not fit these tiles.")
@options.json_option
def words(as_list: bool, as_json: bool, bag: str | None, **flags: Any) -> None:
    """Say how a word list is read: what is kept, what is dropped, and why.

    LIST is a file, english, english-clean or a tournament's database. Without it, the default
    list is read.
    """
    rules = Rules(bag=bag)
    dictionary, reading = options.word_list(flags).read()
    if as_json:
        listed = {"words": list(dictionary)} if as_list else {}
        say_json(reading_as_json(dictionary, reading) | listed)
    elif as_list:
        click.echo("\n".join(dictionary))
    else:
        for line in reading_lines(dictionary, reading):
            say(line)
        warn_about_bag(dictionary, rules)


@click.command()
@click.argument("tiles", nargs=-1, required=True)
@options.dictionary_options
@click.option(
    "--min-word-length",
    default=2,
    metavar="N",
    help="Letters in the shortest legal word. Default: 2.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=60,
    metavar="SECONDS",
    help="Give up after this long. Default: 60.",
)
@options.json_option
def solve(
    tiles: tuple[str, ...], min_word_length: int, timeout: float, as_json: bool, **flags: Any
) -> None:
    """Print a board of all the TILES, or say that there is none.

    Letter case, spaces and commas do not matter. Type a blank as "?"; the board shows it in
    lower case.
    """
    rules = Rules(min_word_length=min_word_length, start_tiles=MOST_TILES, final_tiles=MOST_TILES)
    dictionary = options.word_list(flags).load()
    rack = language_for(dictionary.language).fold(re.sub(r"""[\s,;'"\[\]]""", "", "".join(tiles)))
    if not 0 < len(rack) <= MOST_TILES:
        raise ScrabbleError(f"Give from 1 to {MOST_TILES} tiles, as in: scrabble-ref solve retains")
    try:
        board = Solver(dictionary).solve(rack, timeout=timeout, rules=rules)
    except TimeoutError:
        raise ScrabbleError(
            f"{timeout:g} s were not enough to find a board for {rack}, or to prove that there is "
            "none. Raise --timeout."
        ) from None
    if as_json:
        rows = board and str(board).replace("\n", "/")
        say_json({"tiles": rack, "board": rows, "words": board.words() if board else []})
    else:
        say(str(board) if board else f"There is no board for {rack}.")
