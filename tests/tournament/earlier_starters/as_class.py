"""A speed-Scrabble player. Try it with: scrabble-ref check as_class.py"""

from collections import Counter

from scrabble_ref import Board, PlayScrabble, check


class AsClass(PlayScrabble):
    def start_competition(self, seat):
        """Plays one whole game. The referee ends the loop when the game is over."""
        while True:
            if board := build(seat.tiles, seat.dictionary, seat.rules):
                seat.submit(board)
            seat.queue.latest()  # wait for the next tile


def build(tiles, dictionary, rules):
    """One word across, with more words hanging from it. None if that leaves tiles over."""
    for spine in longest_first(dictionary.words_from(tiles))[:20]:
        board = Board().across(spine)
        left = Counter(tiles) - Counter(spine)
        for column in range(0, len(spine), 2):  # skip a column, so that words do not touch
            anchor = spine[column]
            for word in longest_first(dictionary.words_from([anchor, *left.elements()])):
                if anchor in word:
                    board = board.down(word, at=(-word.index(anchor), column))
                    left -= Counter(word.replace(anchor, "", 1))
                    break
        if check(board, tiles, dictionary, rules=rules):
            return board
    return None


def longest_first(words):
    # An idea to start with: lay awkward letters such as Q and V first.
    return sorted(words, key=len, reverse=True)
