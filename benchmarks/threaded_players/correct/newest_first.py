# No bug: two workers take the newest rack from a PriorityQueue, and a Semaphore limits searches.
import math
import queue
import threading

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


WORKERS = 2


class NewestFirst(PlayScrabble):
    def __init__(self):
        self.jobs = queue.PriorityQueue()
        self.processor = threading.Semaphore(1)
        self.newest = 0
        self.over = False

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        workers = [threading.Thread(target=self.work, args=(seat,)) for _ in range(WORKERS)]
        try:
            for worker in workers:
                worker.start()
            while True:
                self.newest = seat.round
                self.jobs.put((-seat.round, seat.tiles))
                seat.queue.get()
        finally:
            self.stop_playing()
            for worker in filter(threading.Thread.is_alive, workers):
                worker.join()

    def work(self, seat):
        while True:
            priority, tiles = self.jobs.get()
            if self.over:
                return
            self.solve(seat, tiles, -priority)

    def solve(self, seat, tiles, round):
        def outdated():
            return self.over or self.newest != round

        with self.processor:
            board = None if outdated() else search(self.solver, tiles, seat.rules, outdated)
        if board:
            seat.submit(board, round=round)

    def stop_playing(self):
        self.over = True
        for _ in range(WORKERS):
            self.jobs.put((-math.inf, ""))
