"""Building on a board: whether it is legal, and where one more tile can hook on.

A *hook* is Scrabble's word for one tile that makes a new word from tiles on the board. Most
rounds add one tile, so a hook on the previous board usually saves a whole search.
"""

from collections import defaultdict
from collections.abc import Container, Iterable

from scrabble_ref.game.board import Square

Cells = dict[Square, str]

FARTHEST = 1 << 62


class Hooks:
    def __init__(self, words: Container[str], two_letter_words: Iterable[str]) -> None:
        self._words = words
        self._follows: dict[str, set[str]] = defaultdict(set)
        self._precedes: dict[str, set[str]] = defaultdict(set)
        for word in two_letter_words:
            self._follows[word[1]].add(word[0])
            self._precedes[word[0]].add(word[1])

    def square_for(self, letter: str, cells: Cells, shortest: int) -> Square | None:
        """A square where `letter` can go. `cells` must be in capitals."""
        if shortest == 2:  # most often it makes a two-letter word, and those are quick to spot
            follows, precedes = self._follows[letter], self._precedes[letter]
            for (row, column), tile in reversed(cells.items()):
                if tile in follows:
                    for square in ((row, column + 1), (row + 1, column)):
                        if square not in cells and self._fits(letter, square, cells, 2):
                            return square
                if tile in precedes:
                    for square in ((row, column - 1), (row - 1, column)):
                        if square not in cells and self._fits(letter, square, cells, 2):
                            return square
        for row, column in reversed(cells):  # or it lengthens a word
            for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                square = (row + down, column + across)
                at_an_end = (row - down, column - across) in cells and square not in cells
                if at_an_end and self._fits(letter, square, cells, shortest):
                    return square
        return None

    def _fits(self, letter: str, square: Square, cells: Cells, shortest: int) -> bool:
        for down, across in ((0, 1), (1, 0)):
            word = letter
            row, column = square
            while tile := cells.get((row := row - down, column := column - across)):
                word = tile + word
            row, column = square
            while tile := cells.get((row := row + down, column := column + across)):
                word += tile
            if word != letter and (len(word) < shortest or word not in self._words):
                return False
        return True


def is_legal(cells: Cells, words: Container[str], shortest: int) -> bool:
    """Whether `cells`, in capitals, are one piece in which every run is a word.

    `check` takes several times as long, because it accepts odd types and explains itself. Here
    anything unusual is just a no: the solver then starts afresh.
    """
    if len(cells) < 2:
        return False
    for row, column in cells:
        if type(row) is not int or type(column) is not int:
            return False
    unseen = cells.copy()
    piece = [unseen.popitem()[0]]
    for row, column in piece:  # a flood fill: each neighbour found joins the list
        if (near := (row, column - 1)) in cells:
            if unseen.pop(near, None):
                piece.append(near)
        elif (row, column + 1) in cells:
            word, end = "", column
            while tile := cells.get(near := (row, end)):
                word, end = word + tile, end + 1
                if unseen.pop(near, None):
                    piece.append(near)
            if len(word) < shortest or word not in words:
                return False
        if (near := (row - 1, column)) in cells:
            if unseen.pop(near, None):
                piece.append(near)
        elif (row + 1, column) in cells:
            word, end = "", row
            while tile := cells.get(near := (end, column)):
                word, end = word + tile, end + 1
                if unseen.pop(near, None):
                    piece.append(near)
            if len(word) < shortest or word not in words:
                return False
    return not unseen and abs(row) + abs(column) < FARTHEST
