"""The quick search: hardest letter first, a few words tried at each step, and many restarts.

It lays each word across exactly one tile, called an *anchor*, touching nothing else. That cannot
build every board, but it solves nearly every rack.

Each letter has a *bucket* of words that use it, so a step looks only at the words that would place
the rack's hardest letter, and costs microseconds. Sets of words are integers, as in `words.index`.
"""

import math
from collections import defaultdict
from collections.abc import Container, Mapping

from scrabble_ref.solver.extending import Cells, Hooks
from scrabble_ref.words.dictionary import Dictionary
from scrabble_ref.words.index import LetterIndex

Anchors = dict[str, tuple[int, int, int, int]]
"""For each letter, the newest tile that a word could cross: its square, and that word's step."""

LONGEST = 8
"""Longer words seldom fit a rack, and are left to the exhaustive search."""
SHORT = 5
MOST_TILES = 60
_PADDING = " "

STEPS = 16
WIDTH = 2
BLOCKED_PER_TRY = 6
"""A step lays up to WIDTH words. This many words that find no room count as one of them."""


class LetterBucket:
    """Words that hold one letter. The higher a word's bit, the harder its letters are in sum."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        index = LetterIndex([word.ljust(LONGEST, _PADDING) for word in words])
        padding = index.more_than.pop(_PADDING, []) + [0] * LONGEST
        self.at_least = [index.everything ^ padding[LONGEST - n] for n in range(1, LONGEST + 1)]
        """`at_least[n - 1]` is the set of words of `n` letters or more."""
        self._more_than = [
            (letter, levels + [0] * MOST_TILES) for letter, levels in index.more_than.items()
        ]

    def fitting(self, rack: Mapping[str, int], anchors: Container[str], shortest: int) -> int:
        """The words that `rack` spells with one of `anchors`; or alone, if there are none."""
        if shortest > LONGEST:
            return 0
        unfit = borrowing = 0
        for letter, levels in self._more_than:
            if needing := levels[rack[letter]]:
                if letter in anchors:
                    unfit |= borrowing & needing | levels[rack[letter] + 1]
                    borrowing |= needing
                else:
                    unfit |= needing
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


def letter_buckets(
    dictionary: Dictionary, difficulty: Mapping[str, int]
) -> dict[str, LetterBucket]:
    """A short word is in the bucket of each of its letters, a long one in that of its hardest."""
    words = [word for word in dictionary if 2 <= len(word) <= LONGEST]
    # Each letter is replaced by the character whose code is its difficulty (below, its rank).
    # `sum` and `min` then run over a word in C, with no look-up for each letter.
    weights = "\0".join(words).translate({ord(c): min(d, 255) for c, d in difficulty.items()})
    worth = dict(zip(words, map(sum, weights.encode("latin-1").split(b"\0")), strict=False))
    words.sort(key=worth.__getitem__)
    letters = list(difficulty)
    ranks = "\0".join(words).translate({ord(c): rank for rank, c in enumerate(letters, start=1)})
    by_letter: dict[str, list[str]] = {letter: [] for letter in letters}
    for word, hardest in zip(words, ranks.split("\0"), strict=False):
        for letter in set(word) if len(word) <= SHORT else letters[ord(min(hardest)) - 1]:
            by_letter[letter].append(word)
    return {letter: LetterBucket(words) for letter, words in by_letter.items() if words}


class QuickSearch:
    """One try at adding tiles to `cells`. `attempt` picks which of the good words are tried."""

    def __init__(
        self,
        buckets: Mapping[str, LetterBucket],
        hooks: Hooks,
        cells: Cells,
        shortest: int,
        attempt: int,
    ) -> None:
        self._buckets = buckets
        self._hooks = hooks
        self._cells = cells
        self._shortest = shortest
        # The state of a Lehmer generator, which is far cheaper to seed than `random.Random`.
        self._random = attempt * 2654435761 % 2147483647
        self._steps = STEPS

    def place(self, tiles: str, no_tiles: dict[str, int]) -> bool:
        """Add all `tiles`, or none. `no_tiles` has a zero for each letter, hardest first."""
        rack = no_tiles.copy()
        for tile in tiles:
            rack[tile] += 1
        anchors = _anchors_of(self._cells) if self._cells else {}
        return len(tiles) < MOST_TILES and (not tiles or self._grow(rack, len(tiles), anchors))

    def _grow(self, rack: dict[str, int], left: int, anchors: Anchors) -> bool:
        self._steps -= 1
        cells, hardest = self._cells, next(filter(rack.__getitem__, rack))
        bucket = self._buckets.get(hardest)
        if bucket is not None and (anchors or not cells):
            fitting = bucket.fitting(rack, anchors, self._shortest)
            tries = WIDTH * BLOCKED_PER_TRY
            while fitting and tries > 0 and self._steps >= 0:
                bit = self._random_bit(fitting) if self._random else fitting.bit_length() - 1
                laid, crossed = self._lay(bucket.words[bit], rack, anchors)
                if laid and self._follow(laid, crossed, rack, left, anchors):
                    return True
                tries -= BLOCKED_PER_TRY if laid else 1
                fitting ^= 1 << bit
        if self._steps >= 0 and (square := self._hooks.square_for(hardest, cells, self._shortest)):
            return self._follow({square: hardest}, None, rack, left, anchors)
        return False

    def _follow(
        self, laid: Cells, crossed: str | None, rack: dict[str, int], left: int, anchors: Anchors
    ) -> bool:
        """Lay some tiles and go on from there; lift them again if that leads nowhere."""
        cells = self._cells
        cells.update(laid)
        if len(laid) == left:
            return True
        rack, anchors = rack.copy(), anchors.copy()
        *_, down, across = anchors.pop(crossed) if crossed else (0, 1)
        for (row, column), tile in laid.items():
            rack[tile] -= 1
            anchors[tile] = (row, column, across, down)
        if self._grow(rack, left - len(laid), anchors):
            return True
        for square in laid:
            del cells[square]
        return False

    def _random_bit(self, fitting: int) -> int:
        """Half the time the best word, and otherwise the best below a random bit."""
        self._random = self._random * 48271 % 2147483647
        if self._random & 1:
            fitting = fitting & (2 << self._random % fitting.bit_length()) - 1 or fitting
        return fitting.bit_length() - 1

    def _lay(self, word: str, rack: dict[str, int], anchors: Anchors) -> tuple[Cells | None, str]:
        """The tiles that `word` adds, if it has room, and the letter that it crosses."""
        if not anchors:
            return {(0, column): letter for column, letter in enumerate(word)}, ""
        for place, letter in enumerate(word):
            borrowed = word.count(letter) > rack[letter]
            if borrowed and (laid := self._through(word, place, *anchors[letter])):
                return laid, letter
        return None, ""

    def _through(
        self, word: str, place: int, row: int, column: int, down: int, across: int
    ) -> Cells | None:
        cells, laid = self._cells, {}
        row, column = row - (place + 1) * down, column - (place + 1) * across
        if (row, column) in cells:
            return None
        for step, letter in enumerate(word):
            row += down
            column += across
            if step != place:
                if (
                    (square := (row, column)) in cells
                    or (row + across, column + down) in cells
                    or (row - across, column - down) in cells
                ):
                    return None
                laid[square] = letter
        return None if (row + down, column + across) in cells else laid


def _anchors_of(cells: Cells) -> Anchors:
    """The newest tiles with room on both sides. On a large board the rest are hemmed in."""
    anchors: Anchors = {}
    for (row, column), tile in reversed(cells.items()):
        if tile in anchors:
            continue
        if (row - 1, column) not in cells and (row + 1, column) not in cells:
            anchors[tile] = (row, column, 1, 0)
        elif (row, column - 1) not in cells and (row, column + 1) not in cells:
            anchors[tile] = (row, column, 0, 1)
        if len(anchors) == 10:
            break
    return anchors
