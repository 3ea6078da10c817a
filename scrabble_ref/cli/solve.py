"""`scrabble-ref solve`."""

import re
from typing import Any

import click

from scrabble_ref.cli import options, word_lists
from scrabble_ref.cli.output import say, say_json
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.rules import MOST_TILES, Rules
from scrabble_ref.solver import Solver
from scrabble_ref.words.languages import language_for


@click.command()
@click.argument("tiles", nargs=-1, required=True)
@word_lists.dictionary_options
@click.option("--min-word-length", default=2, metavar="N", help="Default: 2.")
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

    Letter case, spaces and commas do not matter. A blank is ?, and is shown in lower case.
    """
    rules = Rules(min_word_length=min_word_length, start_tiles=MOST_TILES, final_tiles=MOST_TILES)
    dictionary = word_lists.dictionary_from(flags)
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
