# No bug: a pool runs one job for each rack, and a done-callback keeps a locked set of the jobs.
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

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


class TidyPool(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)
        self.lock = Lock()
        self.unfinished = set()
        self.best = (0, None)

    def start_competition(self, seat):
        with ThreadPoolExecutor(max_workers=3) as pool:
            while True:
                cancel = Event()
                try:
                    job = pool.submit(self.solve, seat, seat.tiles, seat.round, cancel)
                    with self.lock:
                        self.unfinished.add(job)
                    job.add_done_callback(self.finished)
                    seat.queue.latest()
                finally:
                    cancel.set()
                with self.lock:
                    old_jobs = list(self.unfinished)
                for job in old_jobs:
                    job.cancel()

    def finished(self, job):
        with self.lock:
            self.unfinished.discard(job)

    def solve(self, seat, tiles, round, cancel):
        with self.lock:
            best_round, previous = self.best
        if best_round > round:
            return
        board = search(self.solver, tiles, seat.rules, cancel.is_set, previous)
        if board:
            with self.lock:
                if round > self.best[0]:
                    self.best = (round, board)
            seat.submit(board, round=round)
