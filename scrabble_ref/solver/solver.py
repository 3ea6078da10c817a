"""The Solver: which search to try when, and what to do about blanks and time.

It first tries to add the new tiles to the previous board. Failing that, the quick search and the
exhaustive search take turns until one has an answer. Both are run as generators that yield after
each short step, which is where the time-out and the checkpoint are looked at.

The quick search knows nothing of blanks and does best on a small rack. So each attempt first
chooses letters for the blanks, and cuts a large rack into batches that are placed one by one.
"""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from random import Random

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.board import Board, Square
from scrabble_ref.game.rules import Rules
from scrabble_ref.solver.exhaustive import ExhaustiveSearch
from scrabble_ref.solver.extending import Cells, Hooks, is_legal
from scrabble_ref.solver.quick import LONGEST, QuickSearch, difficulties, letter_buckets
from scrabble_ref.solver.rack_index import index_rack
from scrabble_ref.words.dictionary import Dictionary, build_index, require_dictionary
from scrabble_ref.words.index import BLANK

LARGEST_WHOLE = 24
"""A larger rack is cut into batches."""
BATCH_SIZE = 14
TRIES_PER_BATCH = 3
LONGEST_TURN = 300
"""The exhaustive search's turns grow to this many steps. Unlike time, steps make runs repeat."""

Search = Generator[None, None, Cells | None]
"""Yields whenever it may be stopped, and returns the board in capitals if it finds one."""


class _Solved(Board):
    """A board that a solver made. Handed back as `previous`, it need not be checked again."""

    __slots__ = ("legal_under", "rack")
    rack: str
    legal_under: tuple[int, int]
    """The hash of the dictionary and the minimum word length under which it is legal."""


class Solver:
    """Make one for each dictionary, in set-up: that takes a moment, and solving does not.

    Threads may share one: a search keeps all its state to itself.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        require_dictionary(dictionary, "Solver")
        # The dictionary's own set and indexes are shared, not copied, to save time and memory.
        self._words, self._indexes = dictionary._words, build_index(dictionary)
        self._identity = hash(dictionary)
        self._difficulty = difficulties(self._indexes)
        self._no_tiles = dict.fromkeys(self._difficulty, 0)
        # A blank is written in lower case, so it can stand only for a letter that has one.
        self._blank_letters = [
            c for c in self._difficulty if c.lower().islower() and c.lower().upper() == c
        ]
        self._tile_shown_as = {c: c for c in self._difficulty if not c.islower()}
        self._tile_shown_as |= {c.lower(): BLANK for c in self._blank_letters}
        self._tiles = frozenset(self._tile_shown_as.values())
        self._buckets = letter_buckets(dictionary, self._difficulty)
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
        board.rack, board.legal_under = rack, (self._identity, rules.min_word_length)
        self._latest = board
        return board

    def _build_on(self, previous: Mapping[Square, str], rack: str, rules: Rules) -> Cells | None:
        shortest, latest = rules.min_word_length, self._latest
        if type(previous) is Board and latest and latest.items() == previous.items():
            previous = latest  # a copy of our last board, as `turn.previous` is, needs no check
        try:
            cells = dict(previous.items())
            if type(previous) is _Solved and previous.legal_under == (self._identity, shortest):
                laid, trusted = previous.rack, True
            else:
                laid, trusted = "".join(map(self._tile_shown_as.__getitem__, cells.values())), False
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
        letters = self._fill_blanks(added, 0)
        return cells if self._place(letters, cells, shortest, 0) else None

    def _place(self, tiles: str, cells: Cells, shortest: int, attempt: int) -> bool:
        search = QuickSearch(self._buckets, self._hooks, cells, shortest, attempt)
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
            rack = self._fill_blanks(rack, attempt)
        cells: Cells = {}
        if len(rack) <= LARGEST_WHOLE:
            return cells if self._place(rack, cells, shortest, attempt) else None
        unplaced = ""
        for batch in _batches(rack, self._difficulty, attempt):
            # A batch that cannot be placed joins the next one, which may have the U for its Q.
            unplaced += batch
            for again in range(TRIES_PER_BATCH):
                yield
                if self._place(unplaced, cells, shortest, attempt * TRIES_PER_BATCH + again):
                    unplaced = ""
                    break
        return None if unplaced else cells

    def _fill_blanks(self, rack: str, attempt: int) -> str:
        """The rack with a letter for each blank: easy ones at first, and in time every one."""
        letters = self._blank_letters
        random = Random(attempt) if attempt > 1 else None
        if attempt % 2 and (needed := self._needed_by_hardest(rack)) in letters:
            rack = rack.replace(BLANK, needed, 1)
        for blank in range(rack.count(BLANK)):
            place = (
                int(random.random() ** 2 * len(letters)) if random else blank % min(6, len(letters))
            )
            rack = rack.replace(BLANK, letters[-1 - place], 1)
        return rack

    def _needed_by_hardest(self, rack: str) -> str:
        """A letter that completes a word with the hardest tile: the U for a Q."""
        held = {letter: min(rack.count(letter), LONGEST) for letter in self._difficulty}
        bucket = self._buckets.get(next(filter(held.__getitem__, held), ""))
        if bucket is None or not (fitting := bucket.fitting(held, held, 2)):
            return ""
        word = bucket.words[fitting.bit_length() - 1]
        return next(letter for letter in word if word.count(letter) > held[letter])

    def _exhaustively(self, rack: str, shortest: int) -> Search:
        index = yield from index_rack(rack, self._indexes, self._difficulty, shortest)
        if index is None:
            return None
        return (yield from ExhaustiveSearch(rack, index, self._blank_letters).run())


def _batches(rack: str, difficulty: Mapping[str, int], attempt: int) -> list[str]:
    """Deal the tiles round in order of difficulty, so that each batch gets hard and easy ones."""
    count = math.ceil(len(rack) / BATCH_SIZE)
    tiles = sorted(rack, key=lambda tile: (-difficulty[tile], tile))
    if attempt % 2:
        Random(attempt).shuffle(tiles)
    return ["".join(tiles[first::count]) for first in range(count)]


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
