"""The Solver: which search to try when, and what to do about blanks and time."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import cast

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board, Square
from scrabble_ref.game.rules import Rules
from scrabble_ref.solver.exhaustive import ExhaustiveSearch
from scrabble_ref.solver.hands import hands_of, letters_for_blanks, with_letters
from scrabble_ref.solver.hooks import Cells, Hooks
from scrabble_ref.solver.previous import is_legal
from scrabble_ref.solver.quick import QuickSearch
from scrabble_ref.solver.shelves import difficulties, shelves_for
from scrabble_ref.solver.stock import take_stock
from scrabble_ref.words.dictionary import Dictionary, build_index, require_dictionary
from scrabble_ref.words.index import BLANK

LARGEST_WHOLE = 24
TRIES_PER_HAND = 3
LONGEST_TURN = 300
"""The two searches take turns, the exhaustive one ever longer. Counting steps makes runs repeat."""

Search = Generator[None, None, Cells | None]
"""Yields whenever it may be stopped, and returns the board in capitals if it finds one."""


class _Solved(Board):
    """A board that a solver made. Handed back as `previous`, it need not be checked again."""

    __slots__ = ("rack", "terms")
    rack: str
    terms: tuple[int, int]


class Solver:
    """Make one for each dictionary, in set-up: that takes a moment, and solving does not.

    Threads may share one: a search keeps all its state to itself.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        require_dictionary(dictionary, "Solver")
        # Shared, not copied, to save time and memory. No other part of the solver looks inside.
        self._words, self._indexes = dictionary._words, build_index(dictionary)
        self._identity = hash(dictionary)
        self._difficulty = difficulties(self._indexes)
        self._no_tiles = dict.fromkeys(self._difficulty, 0)
        self._blank_letters = letters_for_blanks(self._difficulty)
        self._tile_shown_as = {c: c for c in self._difficulty if not c.islower()}
        self._tile_shown_as |= {c.lower(): BLANK for c in self._blank_letters}
        self._tiles = frozenset(self._tile_shown_as.values())
        self._shelves = shelves_for(dictionary, self._difficulty)
        self._hooks = Hooks(self._words, self._indexes[2].words if 2 in self._indexes else ())
        self._latest: _Solved | None = None

    def solve(
        self,
        tiles: Iterable[str],
        *,
        previous: Mapping[Square, str] | None = None,
        timeout: float | None = None,
        checkpoint: Callable[[], object] | None = None,
        rules: Rules = Rules(),  # noqa: B008 - Rules is frozen
    ) -> Board | None:
        """A legal board of all the `tiles`, or None if there is provably none.

        `previous`, a board of some of the tiles, is built on if that is quick. `TimeoutError` is
        raised after `timeout` seconds. `checkpoint` is called often, and may raise.
        """
        deadline = None if timeout is None else time.perf_counter() + timeout
        if checkpoint is not None:
            checkpoint()
        rack = (tiles if isinstance(tiles, str) else "".join(tiles)).upper()
        if not self._tiles.issuperset(rack):
            _refuse_non_tiles(rack)
            return None
        cells = self._build_on(previous, rack, rules) if previous is not None else None
        if cells is None:
            search = self._from_scratch(rack, rules.min_word_length)
            cells = _finish(search, deadline, checkpoint)
        if cells is None:
            return None
        board = _Solved(_with_blanks(cells, rack) if BLANK in rack else cells)
        board.rack, board.terms = rack, (self._identity, rules.min_word_length)
        self._latest = board
        return board

    def _build_on(self, previous: Mapping[Square, str], rack: str, rules: Rules) -> Cells | None:
        shortest = rules.min_word_length
        if (
            type(previous) is Board
            and (latest := self._latest)
            and latest.items() == previous.items()
        ):
            previous = latest  # `turn.previous` is a copy
        try:
            cells = dict(previous.items())
            trusted = type(previous) is _Solved and previous.terms == (self._identity, shortest)
            if trusted:
                laid = cast("_Solved", previous).rack
            else:
                laid = "".join(map(self._tile_shown_as.__getitem__, cells.values()))
            if BLANK in laid:
                cells = {square: tile.upper() for square, tile in cells.items()}
            if not (trusted or is_legal(cells, self._words, shortest)):
                return None
        except (AttributeError, KeyError, TypeError, ValueError):
            return None  # not a board of this alphabet
        if rack.startswith(laid):
            added = rack[len(laid) :]
        else:
            added = "".join(sorted((Counter(rack) - Counter(laid)).elements()))
            if len(laid) + len(added) != len(rack):
                return None
        if len(added) == 1:
            for letter in reversed(self._blank_letters) if added == BLANK else added:
                if square := self._hooks.square_for(letter, cells, shortest):
                    cells[square] = letter
                    return cells
            return None
        letters = with_letters(added, self._blank_letters, self._no_tiles, self._shelves, 0)
        return cells if self._place(letters, cells, shortest, 0) else None

    def _place(self, tiles: str, cells: Cells, shortest: int, attempt: int) -> bool:
        search = QuickSearch(self._shelves, self._hooks, cells, shortest, attempt)
        return search.place(tiles, self._no_tiles)

    def _from_scratch(self, rack: str, shortest: int) -> Search:
        if len(rack) < shortest:
            return None
        exhaustive = self._exhaustively(rack, shortest)
        for attempt in itertools.count():
            if cells := (yield from self._quickly(rack, shortest, attempt)):
                return cells
            yield
            try:
                for _ in range(min(LONGEST_TURN, attempt**3 // 1000 + (attempt >= 3))):
                    yield next(exhaustive)
            except StopIteration as finished:
                found: Cells | None = finished.value
                return found
        raise AssertionError

    def _quickly(self, rack: str, shortest: int, attempt: int) -> Search:
        if BLANK in rack:
            rack = with_letters(rack, self._blank_letters, self._no_tiles, self._shelves, attempt)
        cells: Cells = {}
        if len(rack) <= LARGEST_WHOLE:
            return cells if self._place(rack, cells, shortest, attempt) else None
        unplaced = ""
        for hand in hands_of(rack, self._difficulty, attempt):
            # A hand that will not go down joins the next one, which may have the U for its Q.
            unplaced += hand
            for again in range(TRIES_PER_HAND):
                yield
                if self._place(unplaced, cells, shortest, attempt * TRIES_PER_HAND + again):
                    unplaced = ""
                    break
        return None if unplaced else cells

    def _exhaustively(self, rack: str, shortest: int) -> Search:
        stock = yield from take_stock(rack, self._indexes, self._difficulty, shortest)
        if stock is None:
            return None
        return (yield from ExhaustiveSearch(rack, stock, self._blank_letters).run())


def _finish(
    search: Search, deadline: float | None, checkpoint: Callable[[], object] | None
) -> Cells | None:
    while True:
        if deadline is not None and time.perf_counter() >= deadline:
            raise TimeoutError("the solver ran out of time")
        try:
            next(search)
        except StopIteration as finished:
            found: Cells | None = finished.value
            return found
        if checkpoint is not None:
            checkpoint()


def _with_blanks(cells: Cells, rack: str) -> Cells:
    """Write in lower case whatever the board holds beyond the rack's own letters."""
    tiles = list(rack)
    for square, letter in cells.items():
        if letter in tiles:
            tiles.remove(letter)
        else:
            cells[square] = letter.lower()
    return cells


def _refuse_non_tiles(rack: str) -> None:
    for tile in rack:
        if tile != BLANK and not tile.isalpha():
            raise ScrabbleError(f"{tile!r} is not a tile. Give letters, and {BLANK} for a blank.")
