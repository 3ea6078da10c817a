# Bug (deadlock): two overlapping jobs fill the pool, and each waits for a sub-job queued in it.
import concurrent.futures as cf
import threading
from functools import cache

from scrabble_ref import Interrupted, PlayScrabble, check
from scrabble_ref.solver import Solver

make_solver = cache(Solver)


def search(solver, tiles, rules, cancelled, previous=None):
    def checkpoint():
        if cancelled():
            raise Interrupted

    try:
        return solver.solve(tiles, previous=previous, rules=rules, checkpoint=checkpoint)
    except Interrupted:
        return None


class TwoStagePool(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = make_solver(dictionary)
        self.last = {}

    def start_competition(self, seat):
        pool = cf.ThreadPoolExecutor(max_workers=2)
        outdated = threading.Event()
        try:
            while True:
                pool.submit(self.handle, pool, seat, seat.tiles, seat.round, outdated)
                seat.queue.latest()
                outdated.set()
                outdated = threading.Event()
        finally:
            outdated.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def append_tile(self, seat, tiles):
        last = self.last
        for row, col in last:
            for square in (row, col + 1), (row + 1, col):
                board = last | {square: tiles[-1]}
                if check(board, tiles, seat.dictionary, rules=seat.rules):
                    return board
        return None

    def handle(self, pool, seat, tiles, round_no, outdated):
        board = self.append_tile(seat, tiles)
        if board is None:
            try:
                board = pool.submit(
                    search, self.solver, tiles, seat.rules, outdated.is_set
                ).result()
            except (RuntimeError, cf.CancelledError):  # the pool was shut down
                return
        if board:
            self.last = dict(board.items())
            seat.submit(board, round=round_no)
