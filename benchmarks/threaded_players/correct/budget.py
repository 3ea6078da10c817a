# No bug: a Thread subclass for each rack, which reads the clock to keep to a time budget.
import threading
import time

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


class Attempt(threading.Thread):
    def __init__(self, solver, seat, previous):
        super().__init__()
        self.solver = solver
        self.seat = seat
        self.tiles = seat.tiles
        self.round = seat.round
        self.board = previous
        self.cancelled = threading.Event()

    def checkpoint(self):
        if self.cancelled.is_set() or time.monotonic() > self.deadline:
            raise Interrupted

    def run(self):
        self.deadline = time.monotonic() + 0.8
        try:
            board = self.solver.solve(
                self.tiles, previous=self.board, rules=self.seat.rules, checkpoint=self.checkpoint
            )
        except Interrupted:
            return
        if board:
            self.board = board
            self.seat.submit(board, round=self.round)


class Budget(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        board = None
        while True:
            attempt = Attempt(self.solver, seat, board)
            try:
                attempt.start()
                seat.queue.latest()
            finally:
                attempt.cancelled.set()
                if attempt.is_alive():
                    attempt.join()
            board = attempt.board
