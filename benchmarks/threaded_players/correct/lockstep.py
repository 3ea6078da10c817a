# No bug: the main thread and two helpers share out the openings, and meet at a Barrier.
from threading import Barrier, BrokenBarrierError, Event, Thread

from scrabble_ref import Board, PlayScrabble

HELPERS = 2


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


class Lockstep(PlayScrabble):
    def __init__(self):
        self.barrier = Barrier(HELPERS + 1)
        self.enough = Event()
        self.found = [None] * (HELPERS + 1)

    def search_share(self, share, stop):
        for word in self.words[share : 24 : HELPERS + 1]:
            if stop():
                return
            if board := stairs(word, spend(self.tiles, word), self.words, stop):
                self.found[share] = board
                self.enough.set()
                return

    def helper(self, share):
        try:
            while True:
                self.barrier.wait()  # the rack is ready
                self.search_share(share, self.enough.is_set)
                self.barrier.wait()  # all the shares are done
        except BrokenBarrierError:
            return

    def play_rack(self, seat):
        def stop():
            if not seat.queue.empty():
                self.enough.set()
            return self.enough.is_set()

        self.tiles = seat.tiles
        self.words = candidates(seat.tiles, seat.dictionary, seat.rules)
        self.found = [None] * (HELPERS + 1)
        self.enough.clear()
        self.barrier.wait()
        self.search_share(HELPERS, stop)
        self.barrier.wait()
        if board := next(filter(None, self.found), None):
            seat.submit(board)
        else:
            seat.give_up()

    def start_competition(self, seat):
        helpers = [Thread(target=self.helper, args=(share,)) for share in range(HELPERS)]
        try:
            for helper in helpers:
                helper.start()
            while True:
                self.play_rack(seat)
                seat.queue.latest()
        except BrokenBarrierError:  # stop_playing ran in another thread
            return
        finally:
            self.stop_playing()
            for helper in helpers:
                if helper.is_alive():
                    helper.join()

    def stop_playing(self):
        self.enough.set()
        self.barrier.abort()
