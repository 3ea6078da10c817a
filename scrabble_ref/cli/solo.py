"""The flags with which `play` repeats one player's side of a stored game, as a report gives them.

An author has the contest's word list, but the report cannot know under what name. So the command
gives the start of the list's digest, and the list is found by that.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from scrabble_ref.cli import word_lists
from scrabble_ref.cli.options import Flags, together
from scrabble_ref.cli.output import note
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.running.solo import Side
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.languages import language_for

solo_options = together(
    click.option(
        "--seat",
        metavar="K/N",
        help="Play alone, with the tiles of the Kth of N players. A private report's commands "
        "use this to repeat a fault.",
    ),
    click.option(
        "--outrun",
        metavar="ROUND:SECONDS,...",
        help="With --seat, end these rounds after this long, as a rival did in the contest.",
    ),
    click.option(
        "--dictionary-digest",
        metavar="HEX",
        help="Use the word list in this folder whose digest, a hash of its words, starts so.",
    ),
)


def side_from(flags: Flags, players: int) -> Side | None:
    if flags["seat"] is None:
        if flags["outrun"] is not None:
            raise ScrabbleError("--outrun needs --seat, such as --seat 1/2.")
        return None
    found = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", flags["seat"])
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise ScrabbleError(
            f"--seat must be a seat and a table's size, such as 1/2, not {flags['seat']!r}."
        )
    if players != 1:
        raise ScrabbleError("With --seat a player plays alone, so name exactly one.")
    outrun = {}
    for part in flags["outrun"].split(",") if flags["outrun"] else ():
        if not (pair := re.fullmatch(r" *([0-9]{1,4}):([0-9]*\.?[0-9]+) *", part)):
            raise ScrabbleError(
                f"--outrun takes rounds and seconds, such as 1:0.002,3:0.5, not {part!r}."
            )
        outrun[int(pair[1])] = float(pair[2])
    if outrun:
        rounds = ", ".join(map(str, outrun))
        note(f"Time runs out early in the rounds in which a rival called go: {rounds}.")
    return Side(int(found[1]) - 1, int(found[2]), outrun)


def dictionary_from(flags: Flags) -> Dictionary:
    """The list that the flags give, unless it takes another one to match the digest."""
    digest = flags["dictionary_digest"]
    if digest is None or flags["dictionary"] is not None:
        given = word_lists.dictionary_from(flags)
        if given.digest.startswith(digest or ""):
            return given
    for candidate in _candidates(flags):
        with suppress(ScrabbleError):  # most text files are not word lists
            found = word_lists.dictionary_from(candidate)
            if found.digest.startswith(digest):
                note(f"Using the word list {candidate['dictionary']}.")
                return found
    raise ScrabbleError(
        "The word list of that game was not found. Run this in a folder that holds the contest's "
        "list as a .txt file, or its contest.toml, or add --dictionary LIST. If the contest cut "
        "its list down, ask the organiser for the output of `scrabble-ref words DB --list`."
    )


def _candidates(flags: Flags) -> Iterator[Flags]:
    """Each text file here and each bundled list, as the flags would cut it down and as it is."""
    files = sorted(str(path) for path in Path().glob("*.[tT][xX][tT]") if path.is_file())
    name = language_for(flags["language"] or "en").name
    given = {flag: flags[flag] for flag in word_lists.FLAGS}
    plain = dict.fromkeys(given) | {"language": flags["language"]}
    for source in (*files, name, f"{name}-clean"):
        for reading in (given,) if given == plain else (given, plain):
            yield reading | {"dictionary": source}
