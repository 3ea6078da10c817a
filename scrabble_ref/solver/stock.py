"""The exhaustive search's index: just the words that one rack can spell, grouped as anagrams.

A *count* is a multiset of letters packed into one integer, with a field for each letter.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping

from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.index import BLANK, members

_CHUNK = 128


class Stock:
    """Bit `i` stands for the anagrams `words[i]`, whose letters are `counts[i]`."""

    def __init__(self, letters: list[str], most: int) -> None:
        self.letters = letters
        self.words: list[tuple[str, ...]] = []
        self.counts: list[int] = []
        self.width = most.bit_length() + 1  # the top bit of a field catches borrows
        self.one = {letter: 1 << at * self.width for at, letter in enumerate(letters)}
        self.more_than: dict[str, list[int]] = {letter: [] for letter in letters}
        self._field = (1 << self.width) - 1
        self._tops = sum(self.one.values()) << self.width - 1

    def count(self, letters: str) -> int:
        return sum(map(self.one.__getitem__, letters))

    def size(self, count: int) -> int:
        return count % self._field

    def minus(self, count: int, other: int) -> int:
        """What is left of `count`, letter by letter, never going below zero."""
        difference = (count | self._tops) - other
        tops = difference & self._tops
        return difference & tops - (tops >> self.width - 1)

    def hardest(self, count: int) -> str:
        return self.letters[((count & -count).bit_length() - 1) // self.width]

    def holding(self, letter: str) -> int:
        return self.more_than[letter][0] if self.more_than[letter] else 0

    def fitting(self, among: int, count: int, blanks: int) -> int:
        """Those of the words `among` that `count` spells, with the help of `blanks`."""
        field, width = self._field, self.width
        lacking = [0] * (blanks + 1)  # lacking[n]: the words that lack more than n letters
        for levels in self.more_than.values():
            held, count = count & field, count >> width
            if held < len(levels):
                if not blanks:
                    lacking[0] |= levels[held]
                    continue
                for needy in levels[held : held + blanks + 1]:
                    for short in range(blanks, 0, -1):
                        lacking[short] |= lacking[short - 1] & needy
                    lacking[0] |= needy
        return among & ~lacking[blanks]

    def add(self, groups: list[tuple[str, ...]]) -> None:
        found: dict[tuple[str, int], int] = defaultdict(int)
        for bit, words in enumerate(groups):
            word = words[0]
            for place, letter in enumerate(word):
                found[letter, word.count(letter, 0, place)] |= 1 << bit
        for (letter, level), bits in sorted(found.items()):
            levels = self.more_than[letter]
            levels += [0] * (level + 1 - len(levels))
            levels[level] |= bits << len(self.words)
        self.words += groups
        self.counts += [self.count(words[0]) for words in groups]


def best_first(bits: int) -> Iterator[int]:
    while bits:
        bit = bits.bit_length() - 1
        bits ^= 1 << bit
        yield bit


def take_stock(
    rack: str, dictionary: Dictionary, difficulty: Mapping[str, int], shortest: int
) -> Generator[None, None, Stock | None]:
    """Yields often, so that it can be stopped. None if some tile is in no word at all."""
    spelled = []
    homeless = set(rack) - {BLANK}
    for length, index in dictionary._indexes.items():
        if shortest <= length <= len(rack) and (bits := index.fitting(rack)):
            spelled.append((index.words, bits))
            homeless -= {c for c in homeless if index.more_than.get(c, [0])[0] & bits}
    if homeless or not spelled:
        return None
    stock = Stock([c for c in difficulty if BLANK in rack or c in rack], len(rack))
    by_worth: dict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for words, bits in spelled:
        for number, bit in enumerate(members(bits)):
            word = words[bit]
            worth = sum(map(difficulty.__getitem__, word))
            # Tuples, as a heap of lists would set off long garbage collections.
            anagrams, count = by_worth[worth], stock.count(word)
            anagrams[count] = (*anagrams.get(count, ()), word)
            if not number % _CHUNK:
                yield
    groups = [group for worth in sorted(by_worth) for group in by_worth[worth].values()]
    for start in range(0, len(groups), _CHUNK):
        stock.add(groups[start : start + _CHUNK])
        yield
    return stock
