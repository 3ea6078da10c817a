"""Whether a board that came from elsewhere can be built on.

`check` takes several times as long, because it accepts odd types and explains itself. Here any
doubt is just a no: the solver then starts afresh.
"""

from collections.abc import Container

from scrabble_ref.solver.hooks import Cells

FARTHEST = 1 << 62


def is_legal(cells: Cells, words: Container[str], shortest: int) -> bool:
    """Whether `cells`, in capitals, are one piece in which every run is a word."""
    if len(cells) < 2:
        return False
    for row, column in cells:
        if type(row) is not int or type(column) is not int:
            return False
    unseen = cells.copy()
    piece = [unseen.popitem()[0]]
    for row, column in piece:  # the list grows as the flood spreads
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
