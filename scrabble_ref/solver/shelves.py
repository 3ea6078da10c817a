"""The quick search's index: for each letter, a small shelf of words that get rid of it."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping

from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.index import LetterIndex

LONGEST = 8
"""Longer words seldom fit a rack, and are left to the exhaustive search."""
SHORT = 5
LARGEST_HAND = 60
_PADDING = " "


class Shelf:
    """Words that hold one letter. The higher a word's bit, the more difficulty it takes away."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        index = LetterIndex([word.ljust(LONGEST, _PADDING) for word in words])
        padding = index.more_than.pop(_PADDING, []) + [0] * LONGEST
        self.at_least = [index.everything ^ padding[LONGEST - n] for n in range(1, LONGEST + 1)]
        """`at_least[n - 1]` is the set of words of `n` letters or more."""
        self._more_than = [
            (letter, levels + [0] * LARGEST_HAND) for letter, levels in index.more_than.items()
        ]

    def fitting(self, hand: Mapping[str, int], anchors: Container[str], shortest: int) -> int:
        """The words that `hand` spells with one of `anchors`; or alone, if there are none."""
        if shortest > LONGEST:
            return 0
        unfit = borrowing = 0
        for letter, levels in self._more_than:
            if needy := levels[hand[letter]]:
                if letter in anchors:
                    unfit |= borrowing & needy | levels[hand[letter] + 1]
                    borrowing |= needy
                else:
                    unfit |= needy
        wanted = self.at_least[shortest - 1]
        if anchors:
            wanted &= borrowing
        return wanted ^ (wanted & unfit)


def difficulties(indexes: Mapping[int, LetterIndex]) -> dict[str, int]:
    """How hard each letter is to place, hardest first: it is in few words, and few short ones."""
    ease: dict[str, float] = defaultdict(float)
    for length, index in indexes.items():
        for letter, levels in index.more_than.items():
            ease[letter] += levels[0].bit_count() / len(index.words) / length**2
    most = max(ease.values(), default=1)
    ranked = sorted(ease, key=lambda letter: (ease[letter], letter))
    return {letter: 10 + round(10 * math.log(most / ease[letter])) for letter in ranked}


def shelves_for(dictionary: Dictionary, difficulty: Mapping[str, int]) -> dict[str, Shelf]:
    """A short word is on the shelf of each of its letters, a long one on that of its hardest."""
    words = [word for word in dictionary if 2 <= len(word) <= LONGEST]
    # In these spellings a letter's code is its difficulty or rank, so sum and min run in C.
    weights = "\0".join(words).translate({ord(c): min(d, 255) for c, d in difficulty.items()})
    worth = dict(zip(words, map(sum, weights.encode("latin-1").split(b"\0")), strict=False))
    words.sort(key=worth.__getitem__)
    letters = list(difficulty)
    ranks = "\0".join(words).translate({ord(c): rank for rank, c in enumerate(letters, start=1)})
    shelved: dict[str, list[str]] = {letter: [] for letter in letters}
    for word, hardest in zip(words, ranks.split("\0"), strict=False):
        for letter in set(word) if len(word) <= SHORT else letters[ord(min(hardest)) - 1]:
            shelved[letter].append(word)
    return {letter: Shelf(words) for letter, words in shelved.items() if words}
