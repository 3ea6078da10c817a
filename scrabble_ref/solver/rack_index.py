"""The exhaustive search's index: just the words that one rack can spell, grouped as anagrams.

A *count* is a multiset of letters packed into one integer, with a field of bits for each letter,
hardest letter lowest. Adding two integers then adds the multisets. A set of anagram groups is an
integer too, as in `words.index`; the higher a group's bit, the harder its letters are in sum.
"""

from array import array
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping

from scrabble_ref.words.index import BLANK, LetterIndex, members

_CHUNK = 128
_SMALL_RACK = 24


class RackIndex:
    """Bit `i` stands for the anagrams `anagrams(i)`, whose letters are `count_of(i)`.

    It keeps no object for each group: freeing so many would make a time-out late.
    """

    def __init__(self, letters: list[str], most: int) -> None:
        self.letters = letters
        self._words: list[str] = []
        self._starts = array("L", [0])
        self._counts: dict[int, int] = {}
        self.width = most.bit_length() + 1  # the top bit of a field catches borrows
        self.one = {letter: 1 << at * self.width for at, letter in enumerate(letters)}
        self.more_than: dict[str, list[int]] = {letter: [] for letter in letters}
        self._field = (1 << self.width) - 1
        self._tops = sum(self.one.values()) << self.width - 1

    def __len__(self) -> int:
        return len(self._starts) - 1

    def anagrams(self, bit: int) -> list[str]:
        return self._words[self._starts[bit] : self._starts[bit + 1]]

    def count_of(self, bit: int) -> int:
        if bit not in self._counts:
            self._counts[bit] = self.count(self._words[self._starts[bit]])
        return self._counts[bit]

    def count(self, letters: str) -> int:
        return sum(map(self.one.__getitem__, letters))

    def size(self, count: int) -> int:
        """How many letters `count` holds.

        A number's remainder by 9 is the sum of its digits, if that is under 9. The same holds
        here with fields for digits, and a field is wide enough for the whole rack.
        """
        return count % self._field

    def minus(self, count: int, other: int) -> int:
        """What is left of `count`, letter by letter, never going below zero."""
        difference = (count | self._tops) - other
        tops = difference & self._tops
        return difference & tops - (tops >> self.width - 1)

    def fields(self, letters: Iterable[str]) -> int:
        """A mask that keeps just these letters of a count."""
        return sum(map(self.one.__getitem__, letters)) * self._field

    def without(self, count: int, letter: str) -> int:
        return count - (count & self.one[letter] * self._field)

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
                for needing in levels[held : held + blanks + 1]:
                    for short in range(blanks, 0, -1):
                        lacking[short] |= lacking[short - 1] & needing
                    lacking[0] |= needing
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
            levels[level] |= bits << len(self)
        for words in groups:
            self._words += words
            self._starts.append(len(self._words))


def best_first(bits: int) -> Iterator[int]:
    while bits:
        bit = bits.bit_length() - 1
        bits ^= 1 << bit
        yield bit


def index_rack(
    rack: str, indexes: Mapping[int, LetterIndex], difficulty: Mapping[str, int], shortest: int
) -> Generator[None, None, RackIndex | None]:
    """Yields often, so that it can be stopped. None if some tile is in no word at all."""
    spelled = []
    in_no_word = set(rack) - {BLANK}
    for length, of_length in indexes.items():
        if shortest <= length <= len(rack) and (bits := of_length.fitting(rack)):
            spelled.append((of_length.words, bits))
            in_no_word -= {c for c in in_no_word if of_length.more_than.get(c, [0])[0] & bits}
            if len(rack) > _SMALL_RACK:
                yield
    if in_no_word or not spelled:
        return None
    index = RackIndex([c for c in difficulty if BLANK in rack or c in rack], len(rack))
    by_worth: dict[int, list[str]] = defaultdict(list)
    for words, bits in spelled:
        for number, bit in enumerate(members(bits)):
            word = words[bit]
            by_worth[sum(map(difficulty.__getitem__, word))].append(word)
            if not number % _CHUNK:
                yield
    groups: list[tuple[str, ...]] = []
    for worth in sorted(by_worth):
        anagrams: dict[int, tuple[str, ...]] = {}
        for number, word in enumerate(by_worth.pop(worth), start=1):
            # Tuples, because so many lists would set off long garbage collections.
            count = index.count(word)
            anagrams[count] = (*anagrams.get(count, ()), word)
            if not number % _CHUNK:
                yield
        groups += anagrams.values()
        while len(groups) >= _CHUNK or (groups and not by_worth):
            index.add(groups[:_CHUNK])
            del groups[:_CHUNK]
            yield
    return index
