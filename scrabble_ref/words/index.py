"""Which words can be spelled from these tiles, answered with big integers.

A set of words is one integer with a bit for each word. For every letter the index holds
the words that need at least one of it, at least two, and so on. The words that a rack
cannot spell are then the union, over all letters, of those that need more than the rack has.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

BLANK = "?"

_NOT_ZERO = re.compile(rb"[^\x00]")
_BITS = [tuple(bit for bit in range(8) if byte >> bit & 1) for byte in range(256)]


class LetterIndex:
    """An index over words of one length. Bit `i` stands for `words[i]`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.everything = (1 << len(words)) - 1
        self.more_than: dict[str, list[int]] = {}
        """`more_than["E"][n]` is the set of words with more than `n` Es."""
        text, length = "".join(words), len(words[0])
        for place in range(length):
            for letter, found in _where(text[place::length]).items():
                self._count(letter, found)

    def _count(self, letter: str, found: int) -> None:
        levels = self.more_than.setdefault(letter, [])
        for count, level in enumerate(levels):
            levels[count], found = level | found, level & found
        if found:
            levels.append(found)

    def spelled_by(self, tiles: str) -> list[str]:
        return [self.words[bit] for bit in members(self.fitting(tiles))]

    def fitting(self, tiles: str) -> int:
        """The set of words that `tiles` can spell."""
        blanks = tiles.count(BLANK)
        lacking = [0] * (blanks + 1)  # lacking[n]: the words that lack more than n letters
        for letter, levels in self.more_than.items():
            held = tiles.count(letter)
            for needing in levels[held : held + blanks + 1]:
                for count in range(blanks, 0, -1):
                    lacking[count] |= lacking[count - 1] & needing
                lacking[0] |= needing
        return self.everything ^ lacking[blanks]


def index_by_length(words: Sequence[str]) -> dict[int, LetterIndex]:
    by_length = groupby(sorted(words, key=len), key=len)
    return {length: LetterIndex(tuple(group)) for length, group in by_length}


def members(bits: int) -> Iterator[int]:
    """The positions of the set bits, lowest first."""
    data = bits.to_bytes((bits.bit_length() + 7) // 8, "little")
    for match in _NOT_ZERO.finditer(data):
        start = match.start()
        for bit in _BITS[data[start]]:
            yield start * 8 + bit


def _where(column: str) -> dict[str, int]:
    """For each letter of `column`, an integer with a bit set wherever it stands.

    The text is read once for each bit of a letter's number, not once a letter.
    """
    letters = sorted(set(column))
    backwards = column[::-1]
    found = dict.fromkeys(letters, (1 << len(column)) - 1)
    for bit in range((len(letters) - 1).bit_length()):
        digits = {ord(letter): "01"[number >> bit & 1] for number, letter in enumerate(letters)}
        ones = int(backwards.translate(digits), 2)
        zeros = ~ones
        for number, letter in enumerate(letters):
            found[letter] &= ones if number >> bit & 1 else zeros
    return found
