"""Making a rack fit for the quick search: blanks get letters, and a large rack is cut up."""

import math
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from scrabble_ref.solver.shelves import LONGEST, Shelf
from scrabble_ref.words.index import BLANK

HAND = 14


def letters_for_blanks(alphabet: Iterable[str]) -> list[str]:
    """A blank is written in lower case, so it can stand only for a letter that has one."""
    return [c for c in alphabet if (small := c.lower()).islower() and small.upper() == c]


def with_letters(
    rack: str,
    letters: Sequence[str],
    no_tiles: dict[str, int],
    shelves: Mapping[str, Shelf],
    attempt: int,
) -> str:
    """The rack with one of `letters` for each blank: easy ones at first, and in time every one."""
    random = Random(attempt) if attempt > 1 else None
    if attempt % 2 and (needed := _needed_by_hardest(rack, no_tiles, shelves)) in letters:
        rack = rack.replace(BLANK, needed, 1)
    for blank in range(rack.count(BLANK)):
        place = int(random.random() ** 2 * len(letters)) if random else blank % min(6, len(letters))
        rack = rack.replace(BLANK, letters[-1 - place], 1)
    return rack


def _needed_by_hardest(rack: str, no_tiles: dict[str, int], shelves: Mapping[str, Shelf]) -> str:
    """A letter that completes a word with the hardest tile: the U for a Q."""
    hand = {letter: min(rack.count(letter), LONGEST) for letter in no_tiles}
    shelf = shelves.get(next(filter(hand.__getitem__, hand), ""))
    if shelf is None or not (fitting := shelf.fitting(hand, hand, 2)):
        return ""
    word = shelf.words[fitting.bit_length() - 1]
    return next(letter for letter in word if word.count(letter) > hand[letter])


def hands_of(rack: str, difficulty: Mapping[str, int], attempt: int) -> list[str]:
    """Deal the tiles round in order of difficulty, so that each hand gets its share of all."""
    count = math.ceil(len(rack) / HAND)
    tiles = sorted(rack, key=lambda tile: (-difficulty[tile], tile))
    if attempt % 2:
        Random(attempt).shuffle(tiles)
    return ["".join(tiles[first::count]) for first in range(count)]
