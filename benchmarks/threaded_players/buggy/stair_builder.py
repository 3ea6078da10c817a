# Bug (deadlock): the manager joins the builder while holding the lock that record() needs.
from threading import Event, RLock, Thread

from scrabble_ref import Board, PlayScrabble


def spend(letters, used):
    """The letters left after using some, or None if they are not all there."""
    for letter in used:
        if letter not in letters:
            return None
        letters = letters.replace(letter, "", 1)
    return letters


def candidates(tiles, dictionary, rules):
    words = dictionary.words_from(tiles.replace("?", ""))
    words = [word for word in words if len(word) >= rules.min_word_length]
    return sorted(words, key=lambda word: -len(word) - 3 * sum(c in "JQXZVK" for c in word))


def stairs(word, left, words, stop, board=None, at=(0, 0), across=True):
    """Lay words as a staircase: each begins with the last letter of the one before."""
    board = board or Board()
    board = board.across(word, at=at) if across else board.down(word, at=at)
    if not left:
        return board
    step = len(word) - 1
    end = (at[0], at[1] + step) if across else (at[0] + step, at[1])
    words = [w for w in words if spend(left, w[1:]) is not None]
    for following in [w for w in words if w[0] == word[-1]][:4]:
        if stop():
            return None
        if done := stairs(
            following, spend(left, following[1:]), words, stop, board, end, not across
        ):
            return done
    return None


class Builder(Thread):
    def __init__(self, owner, seat):
        super().__init__(daemon=True)
        self.owner = owner
        self.seat = seat
        self.tiles = seat.tiles
        self.round = seat.round
        self.halt = Event()

    def run(self):
        words = candidates(self.tiles, self.seat.dictionary, self.seat.rules)
        for word in words[:25]:
            board = stairs(word, spend(self.tiles, word), words, self.halt.is_set)
            if self.halt.is_set():
                return
            if board:
                self.owner.record(self.round, board.words())
                self.seat.submit(board, round=self.round)
                return


class StairBuilder(PlayScrabble):
    def __init__(self):
        self.lock = RLock()
        self.builder = None
        self.played = {}

    def record(self, round, words):
        with self.lock:
            self.played[round] = words

    def replace_builder(self, seat):
        with self.lock:
            if self.builder is not None:
                self.builder.halt.set()
                self.builder.join()
            self.builder = Builder(self, seat)
            self.builder.start()

    def start_competition(self, seat):
        try:
            while True:
                self.replace_builder(seat)
                seat.queue.latest()
        finally:
            if self.builder is not None:
                self.builder.halt.set()
