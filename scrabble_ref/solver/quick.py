"""The quick search: hardest letter first, a few words tried at each step, and many restarts.

It lays each word across exactly one tile, touching nothing else. That cannot build every
board, but it solves nearly every rack, and a step costs microseconds.
"""

from collections.abc import Mapping

from scrabble_ref.solver.hooks import Cells, Hooks
from scrabble_ref.solver.shelves import LARGEST_HAND, Shelf

Anchors = dict[str, tuple[int, int, int, int]]
"""For each letter, the newest tile that a word could cross: its square, and that word's step."""

STEPS = 16
WIDTH = 2
MISFITS = 6
"""How many words that find no room are tried at one step."""


class QuickSearch:
    """One try at adding a hand to `cells`. `attempt` picks which of the good words are tried."""

    def __init__(
        self, shelves: Mapping[str, Shelf], hooks: Hooks, cells: Cells, shortest: int, attempt: int
    ) -> None:
        self._shelves = shelves
        self._hooks = hooks
        self._cells = cells
        self._shortest = shortest
        self._luck = attempt * 2654435761 % 2147483647
        self._steps = STEPS

    def place(self, tiles: str, no_tiles: dict[str, int]) -> bool:
        """Add all `tiles`, or none. `no_tiles` has a zero for each letter, hardest first."""
        hand = no_tiles.copy()
        for tile in tiles:
            hand[tile] += 1
        anchors = _anchors_of(self._cells) if self._cells else {}
        return len(tiles) < LARGEST_HAND and (not tiles or self._grow(hand, len(tiles), anchors))

    def _grow(self, hand: dict[str, int], left: int, anchors: Anchors) -> bool:
        self._steps -= 1
        cells, hardest = self._cells, next(filter(hand.__getitem__, hand))
        shelf = self._shelves.get(hardest)
        if shelf is not None and (anchors or not cells):
            fitting = shelf.fitting(hand, anchors, self._shortest)
            tries = WIDTH * MISFITS
            while fitting and tries > 0 and self._steps >= 0:
                bit = self._lucky_bit(fitting) if self._luck else fitting.bit_length() - 1
                laid, crossed = self._lay(shelf.words[bit], hand, anchors)
                if laid and self._follow(laid, crossed, hand, left, anchors):
                    return True
                tries -= MISFITS if laid else 1
                fitting ^= 1 << bit
        if self._steps >= 0 and (square := self._hooks.square_for(hardest, cells, self._shortest)):
            return self._follow({square: hardest}, None, hand, left, anchors)
        return False

    def _follow(
        self, laid: Cells, crossed: str | None, hand: dict[str, int], left: int, anchors: Anchors
    ) -> bool:
        """Lay some tiles and go on from there; lift them again if that leads nowhere."""
        cells = self._cells
        cells.update(laid)
        if len(laid) == left:
            return True
        hand, anchors = hand.copy(), anchors.copy()
        *_, down, across = anchors.pop(crossed) if crossed else (0, 1)
        for (row, column), tile in laid.items():
            hand[tile] -= 1
            anchors[tile] = (row, column, across, down)
        if self._grow(hand, left - len(laid), anchors):
            return True
        for square in laid:
            del cells[square]
        return False

    def _lucky_bit(self, fitting: int) -> int:
        """Half the time the best word, and otherwise the best below a random mark."""
        self._luck = self._luck * 48271 % 2147483647
        if self._luck & 1:
            fitting = fitting & (2 << self._luck % fitting.bit_length()) - 1 or fitting
        return fitting.bit_length() - 1

    def _lay(self, word: str, hand: dict[str, int], anchors: Anchors) -> tuple[Cells | None, str]:
        """The tiles that `word` adds, if it has room, and the letter that it crosses."""
        if not anchors:
            return {(0, column): letter for column, letter in enumerate(word)}, ""
        for place, letter in enumerate(word):
            borrowed = word.count(letter) > hand[letter]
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
