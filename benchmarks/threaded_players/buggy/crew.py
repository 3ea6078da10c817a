# Bug (leak): stop_playing releases the semaphore once for two hands, so one can wait for ever.
import collections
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


class Hand(threading.Thread):
    def __init__(self, boss, seat):
        super().__init__(daemon=True)
        self.boss = boss
        self.seat = seat

    def run(self):
        while not self.boss.over:
            self.boss.available.acquire()
            if not self.boss.over:
                self.do(*self.boss.orders.popleft())

    def do(self, tiles, round):
        boss = self.boss
        board = search(boss.solver, tiles, self.seat.rules, lambda: boss.over or boss.round > round)
        if board:
            self.seat.submit(board, round=round)


class Crew(PlayScrabble):
    """Two hands, so that a new rack never waits for an old search to stop."""

    def __init__(self):
        self.orders = collections.deque()
        self.available = threading.Semaphore(0)
        self.round = 0
        self.over = False

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        for _ in range(2):
            Hand(self, seat).start()
        while True:
            self.round = seat.round
            self.orders.append((seat.tiles, seat.round))
            self.available.release()
            seat.queue.latest()

    def stop_playing(self):
        self.over = True
        self.available.release()
