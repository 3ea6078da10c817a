"""The legal boards of this game, by rack."""

from collections import Counter


class Scrapbook:
    def __init__(self):
        self.boards = {}

    def paste(self, tiles, board):
        self.boards[tiles] = board

    def closest(self, tiles):
        """The largest board that uses only these tiles."""
        have = Counter(tiles)
        best = None
        for rack, board in self.boards.items():
            if Counter(rack) <= have and (best is None or len(board) > len(best)):
                best = board
        return best
