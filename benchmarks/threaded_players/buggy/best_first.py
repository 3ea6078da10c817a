# Bug (exception): both searchers can see one opening left, and the second get_nowait() raises.
from queue import PriorityQueue
from threading import Event, Thread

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


def searcher(seat, tiles, round, words, openings, settled):
    while not openings.empty():
        _, word = openings.get_nowait()
        if settled.is_set():
            continue
        board = stairs(word, spend(tiles, word), words, settled.is_set)
        if board and not settled.is_set():
            settled.set()
            seat.submit(board, round=round)


class BestFirst(PlayScrabble):
    def start_competition(self, seat):
        while True:
            words = candidates(seat.tiles, seat.dictionary, seat.rules)
            openings = PriorityQueue()
            for rank, word in enumerate(words[:20]):
                openings.put((rank, word))
            settled = Event()
            args = (seat, seat.tiles, seat.round, words, openings, settled)
            try:
                for _ in range(2):
                    Thread(target=searcher, args=args).start()
                seat.queue.latest()
            finally:
                settled.set()
