# Bug (exception): one worker iterates over the dict of boards while an older one adds to it.
import threading

from pages import Scrapbook

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


def search(solver, tiles, rules, cancelled, previous=None):
    def checkpoint():
        if cancelled():
            raise Interrupted

    try:
        return solver.solve(tiles, previous=previous, rules=rules, checkpoint=checkpoint)
    except Interrupted:
        return None


class ScrapbookPlayer(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)
        self.book = Scrapbook()

    def start_competition(self, seat):
        while True:
            cancel = threading.Event()
            try:
                threading.Thread(
                    target=self.work, args=(seat, seat.tiles, seat.round, cancel)
                ).start()
                seat.queue.latest()
            finally:
                cancel.set()

    def work(self, seat, tiles, round, cancel):
        board = search(self.solver, tiles, seat.rules, cancel.is_set, self.book.closest(tiles))
        if board and seat.submit(board, round=round):
            self.book.paste(tiles, board)
