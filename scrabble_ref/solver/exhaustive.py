"""The exhaustive search: it finds a board if there is one, so its failure is a proof.

Every tile has two *slots*, one across and one down. The search takes an undecided slot and
tries each word that could finally stand there, and then no word at all. As words are final and
may lie side by side, it also reaches boards that cannot be built one legal move at a time.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import NamedTuple

from scrabble_ref.game.board import Square
from scrabble_ref.solver.cover import Cover
from scrabble_ref.solver.hooks import Cells
from scrabble_ref.solver.stock import Stock, best_first
from scrabble_ref.words.index import BLANK

Slot = tuple[int, int, int, int]
"""A tile's row and column, and a direction as the step down and across."""

WALL = "#"
"""A square that must stay empty, because a word ends beside it."""


class State(NamedTuple):
    squares: Cells
    slots: list[Slot]
    """The undecided ones."""
    hand: int
    blanks: int
    spare: int
    """The letters of the undecided slots."""


class ExhaustiveSearch:
    def __init__(self, rack: str, stock: Stock, blank_letters: Iterable[str]) -> None:
        self._stock = stock
        self._cover = Cover(stock)
        self._hand = stock.count(rack.replace(BLANK, ""))
        self._blanks = rack.count(BLANK)
        self._never_blank = stock.fields(set(stock.letters).difference(blank_letters))
        self._uses = {letter: stock.holding(letter).bit_count() for letter in stock.letters}

    def run(self) -> Generator[None, None, Cells | None]:
        """Yields after each step, so that it can be stopped."""
        branches = [self._openings()]
        while branches:
            for state in branches[-1]:
                yield
                if state is None:
                    continue
                if state.hand or state.blanks or self._forced(state):
                    branches.append(self._successors(state))
                    break
                return {square: tile for square, tile in state.squares.items() if tile != WALL}
            else:
                branches.pop()
        return None

    def _openings(self) -> Iterator[State | None]:
        """The rarest tile is in some word; turning the board over makes that word run across."""
        stock = self._stock
        held = [c for c in stock.letters if stock.minus(stock.one[c], self._hand) == 0]
        words = min(map(stock.holding, held), key=int.bit_count, default=(1 << len(stock)) - 1)
        empty = State({}, [], self._hand, self._blanks, 0)
        for bit in best_first(words):
            for word in stock.anagrams(bit):
                yield self._laid(empty, word, (0, 0, 0, 1))

    def _successors(self, state: State) -> Iterator[State | None]:
        """None stands for a word that was tried and does not fit."""
        if not state.slots:
            return
        squares, stock = state.squares, self._stock
        forced = self._forced(state)
        # Deciding the most useful letter first makes a shortage of it show soonest.
        slot = forced or max(state.slots, key=lambda slot: self._uses[squares[slot[:2]]])
        row, column, down, across = slot
        letter = squares[row, column]
        in_line = self._in_line(squares, slot)
        words = stock.fitting(
            stock.holding(letter), state.hand + stock.count(in_line), state.blanks
        )
        for bit in best_first(words):
            if len(in_line) == 1 and not state.blanks:  # all its anagrams leave the same tiles
                used = stock.count_of(bit) - stock.one[letter]
                spare = state.spare + used - stock.one[letter]
                if not self._cover.is_possible(state.hand - used, spare, 0):
                    yield None
                    continue
            for word in stock.anagrams(bit):
                place = word.find(letter)
                while place >= 0:
                    yield self._laid(
                        state, word, (row - place * down, column - place * across, down, across)
                    )
                    place = word.find(letter, place + 1)
        spare = state.spare - stock.one[letter]
        if not forced and self._cover.is_possible(state.hand, spare, state.blanks):
            walls = {(row - down, column - across): WALL, (row + down, column + across): WALL}
            slots = [other for other in state.slots if other != slot]
            yield State(squares | walls, slots, state.hand, state.blanks, spare)

    def _laid(self, state: State, word: str, start: Slot) -> State | None:
        """The state with `word` laid from `start`, if it fits and the rest may still be solved."""
        squares, one = state.squares, self._stock.one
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
        wild = self._stock.minus(used, state.hand)
        blanks = state.blanks - self._stock.size(wild)
        hand, spare = self._stock.minus(state.hand, used), state.spare + used - crossed
        if (
            blanks < 0
            or wild & self._never_blank
            or not self._cover.is_possible(hand, spare, blanks)
        ):
            return None
        slots = [slot for slot in state.slots if slot not in decided]
        slots += [(row, column, across, down) for row, column in new]
        return State({**squares, **new, before: WALL, after: WALL}, slots, hand, blanks, spare)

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
