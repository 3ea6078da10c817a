"""A bound for the exhaustive search: could words cover these tiles, if geometry were no object?

A tile lies in at most two words, one across and one down. So the tiles still in hand must be
covered by words that use each of them at most twice, and each uncrossed tile on the board at
most once. That question has far fewer states than the board has, and a "no" is a proof.
"""

from scrabble_ref.solver.stock import Stock, best_first

EFFORT = 150
"""Words tried for one question, after which the answer is "perhaps".

A "perhaps" is remembered as a yes. That can cost time but never a board: only a no prunes.
"""
MEMORY = 500_000


class Cover:
    def __init__(self, stock: Stock) -> None:
        self._stock = stock
        self._known: dict[tuple[int, int, int], bool] = {}
        self._effort = 0

    def is_possible(self, hand: int, spare: int, blanks: int) -> bool:
        """`hand` counts the tiles to be covered, and `spare` the board's uncrossed ones."""
        if len(self._known) > MEMORY:
            self._known.clear()
        self._effort = EFFORT // (1 + len(self._stock) // 3000)  # a step must stay short
        return self._covers(hand, spare, blanks)

    def _covers(self, hand: int, spare: int, blanks: int) -> bool:
        if not hand:
            return True
        key = (hand, spare, blanks)
        if key not in self._known:
            self._known[key] = self._search(hand, spare, blanks)
        return self._known[key]

    def _search(self, hand: int, spare: int, blanks: int) -> bool:
        stock = self._stock
        fitting = stock.fitting(-1, hand + spare, blanks)
        fewest, rest = None, hand
        while rest:
            letter = stock.hardest(rest)
            rest = stock.without(rest, letter)
            words = fitting & stock.holding(letter)
            if not words:
                return False
            if fewest is None or words.bit_count() < fewest.bit_count():
                fewest = words
        for bit in best_first(fewest or 0):
            self._effort -= 1
            if self._effort < 0:
                return True
            # Taking a letter from the hand rather than the board never does harm here.
            word = stock.count_of(bit)
            left, crossed = stock.minus(hand, word), stock.minus(word, hand)
            wild = stock.minus(crossed, spare)
            blanks_left = blanks - stock.size(wild)
            # A blank that is left might have served here and saved a board's tile for later.
            # Letting the word keep both allows for either choice.
            kept = spare if blanks_left else stock.minus(spare, crossed)
            if self._covers(left, kept + (hand - left) + wild, blanks_left):
                return True
        return False
