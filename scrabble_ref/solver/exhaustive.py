"""The exhaustive search: it finds a board if there is one, so its failure is a proof.

Every tile has two *slots*, one across and one down. The search takes an undecided slot and
tries each word that could finally stand there, and then no word at all. As words are final and
may lie side by side, it also reaches boards that cannot be built one legal move at a time.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import NamedTuple

from scrabble_ref.game.board import Square
from scrabble_ref.solver.extending import Cells
from scrabble_ref.solver.rack_index import RackIndex, best_first
from scrabble_ref.words.index import BLANK

Slot = tuple[int, int, int, int]
"""A tile's row and column, and a direction as the step down and across."""

WALL = "#"
"""A square that must stay empty, because a word ends beside it."""

COVER_EFFORT = 150
"""Words that `CoverBound` tries for one question, after which the answer is "perhaps".

A "perhaps" is remembered as a yes. That can cost time but never a board: only a no prunes.
"""
COVER_CACHE_SIZE = 500_000


class State(NamedTuple):
    squares: Cells
    slots: list[Slot]
    """The slots that are still undecided."""
    rack: int
    """The letters still to be placed, as a count: see `rack_index`."""
    blanks: int
    spare: int
    """The letters of the undecided slots."""


class ExhaustiveSearch:
    def __init__(self, rack: str, index: RackIndex, blank_letters: Iterable[str]) -> None:
        self._index = index
        self._cover = CoverBound(index)
        self._rack = index.count(rack.replace(BLANK, ""))
        self._blanks = rack.count(BLANK)
        self._never_blank = index.fields(set(index.letters).difference(blank_letters))
        self._uses = {letter: index.holding(letter).bit_count() for letter in index.letters}

    def run(self) -> Generator[None, None, Cells | None]:
        """Yields after each step, so that it can be stopped."""
        branches = [self._openings()]
        while branches:
            for state in branches[-1]:
                yield
                if state is None:
                    continue
                if state.rack or state.blanks or self._forced(state):
                    branches.append(self._successors(state))
                    break
                return {square: tile for square, tile in state.squares.items() if tile != WALL}
            else:
                branches.pop()
        return None

    def _openings(self) -> Iterator[State | None]:
        """The rarest tile is in some word; transposing the board makes that word run across."""
        index = self._index
        held = [c for c in index.letters if index.minus(index.one[c], self._rack) == 0]
        words = min(map(index.holding, held), key=int.bit_count, default=(1 << len(index)) - 1)
        empty = State({}, [], self._rack, self._blanks, 0)
        for bit in best_first(words):
            for word in index.anagrams(bit):
                yield self._laid(empty, word, (0, 0, 0, 1))

    def _successors(self, state: State) -> Iterator[State | None]:
        """None stands for a word that was tried and does not fit."""
        if not state.slots:
            return
        squares, index = state.squares, self._index
        forced = self._forced(state)
        # Deciding the most useful letter first makes a shortage of it show soonest.
        slot = forced or max(state.slots, key=lambda slot: self._uses[squares[slot[:2]]])
        row, column, down, across = slot
        letter = squares[row, column]
        in_line = self._in_line(squares, slot)
        words = index.fitting(
            index.holding(letter), state.rack + index.count(in_line), state.blanks
        )
        for bit in best_first(words):
            if len(in_line) == 1 and not state.blanks:  # all its anagrams leave the same tiles
                used = index.count_of(bit) - index.one[letter]
                spare = state.spare + used - index.one[letter]
                if not self._cover.is_possible(state.rack - used, spare, 0):
                    yield None
                    continue
            for word in index.anagrams(bit):
                place = word.find(letter)
                while place >= 0:
                    yield self._laid(
                        state, word, (row - place * down, column - place * across, down, across)
                    )
                    place = word.find(letter, place + 1)
        spare = state.spare - index.one[letter]
        if not forced and self._cover.is_possible(state.rack, spare, state.blanks):
            walls = {(row - down, column - across): WALL, (row + down, column + across): WALL}
            slots = [other for other in state.slots if other != slot]
            yield State(squares | walls, slots, state.rack, state.blanks, spare)

    def _laid(self, state: State, word: str, start: Slot) -> State | None:
        """The state with `word` laid from `start`, if it fits and the rest may still be solved."""
        squares, one = state.squares, self._index.one
        row, column, down, across = start
        before = (row - down, column - across)
        after = (row + len(word) * down, column + len(word) * across)
        if squares.get(before, WALL) != WALL or squares.get(after, WALL) != WALL:
            return None
        new: dict[Square, str] = {}
        decided, used, crossed = [], 0, 0
        for letter in word:
            there = squares.get((row, column))
            if there is None:
                new[row, column] = letter
                used += one[letter]
            elif there == letter:
                decided.append((row, column, down, across))
                crossed += one[letter]
            else:
                return None
            row, column = row + down, column + across
        wild = self._index.minus(used, state.rack)
        blanks = state.blanks - self._index.size(wild)
        rack, spare = self._index.minus(state.rack, used), state.spare + used - crossed
        lacks_tiles = blanks < 0 or wild & self._never_blank
        if lacks_tiles or not self._cover.is_possible(rack, spare, blanks):
            return None
        slots = [slot for slot in state.slots if slot not in decided]
        slots += [(row, column, across, down) for row, column in new]
        return State({**squares, **new, before: WALL, after: WALL}, slots, rack, blanks, spare)

    @staticmethod
    def _forced(state: State) -> Slot | None:
        """A slot that must get a word, because a tile already lies next to it."""
        get = state.squares.get
        for slot in state.slots:
            row, column, down, across = slot
            if get((row - down, column - across), WALL) != WALL:
                return slot
            if get((row + down, column + across), WALL) != WALL:
                return slot
        return None

    def _in_line(self, squares: Mapping[Square, str], slot: Slot) -> str:
        """The letters that a word in this slot could reach, its own among them."""
        row, column, down, _ = slot
        if down:
            return "".join(t for (_, c), t in squares.items() if c == column and t != WALL)
        return "".join(t for (r, _), t in squares.items() if r == row and t != WALL)


class CoverBound:
    """Prunes the search by asking: could words cover these tiles, if geometry were ignored?

    A tile lies in at most two words, one across and one down. So the tiles still on the rack must
    be covered by words that use each of them at most twice, and each uncrossed tile on the board
    at most once. That question has far fewer states than the board has, and a "no" is a proof.
    """

    def __init__(self, index: RackIndex) -> None:
        self._index = index
        self._known: dict[tuple[int, int, int], bool] = {}
        self._effort = 0

    def is_possible(self, rack: int, spare: int, blanks: int) -> bool:
        """`rack` counts the tiles to be covered, and `spare` the board's uncrossed ones."""
        if len(self._known) > COVER_CACHE_SIZE:
            self._known.clear()
        self._effort = COVER_EFFORT // (1 + len(self._index) // 3000)  # a step must stay short
        return self._covers(rack, spare, blanks)

    def _covers(self, rack: int, spare: int, blanks: int) -> bool:
        if not rack:
            return True
        key = (rack, spare, blanks)
        if key not in self._known:
            self._known[key] = self._search(rack, spare, blanks)
        return self._known[key]

    def _search(self, rack: int, spare: int, blanks: int) -> bool:
        index = self._index
        fitting = index.fitting(-1, rack + spare, blanks)
        fewest, rest = None, rack
        while rest:
            letter = index.hardest(rest)
            rest = index.without(rest, letter)
            words = fitting & index.holding(letter)
            if not words:
                return False
            if fewest is None or words.bit_count() < fewest.bit_count():
                fewest = words
        for bit in best_first(fewest or 0):
            self._effort -= 1
            if self._effort < 0:
                return True
            # Taking a letter from the rack rather than the board never does harm here.
            word = index.count_of(bit)
            left, crossed = index.minus(rack, word), index.minus(word, rack)
            wild = index.minus(crossed, spare)
            blanks_left = blanks - index.size(wild)
            # A blank that is left might have served here and saved a board's tile for later.
            # Letting the word keep both allows for either choice.
            kept = spare if blanks_left else index.minus(spare, crossed)
            if self._covers(left, kept + (rack - left) + wild, blanks_left):
                return True
        return False
