# Bug (exception): two threads can be in disarm(), and one sets self.timer to None under the other.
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


class EggTimer(PlayScrabble):
    THINKING_TIME = 0.6

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)
        self.timer = None

    def arm(self, action):
        self.timer = threading.Timer(self.THINKING_TIME, action)
        self.timer.start()

    def disarm(self):
        if self.timer is not None:
            self.timer.cancel()
            self.timer.join()
            self.timer = None

    def start_competition(self, seat):
        while True:
            enough = threading.Event()
            self.arm(enough.set)
            worker = threading.Thread(
                target=self.think, args=(seat, seat.tiles, seat.round, enough)
            )
            worker.start()
            try:
                seat.queue.latest()
            finally:
                enough.set()
                self.disarm()
                worker.join()

    def think(self, seat, tiles, round, enough):
        board = search(self.solver, tiles, seat.rules, enough.is_set)
        if enough.is_set():
            return
        self.disarm()
        if board:
            seat.submit(board, round=round)
