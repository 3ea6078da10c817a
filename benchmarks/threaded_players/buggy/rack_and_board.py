# Bug (deadlock): the manager and a worker take rack_lock and board_lock in opposite orders.
import threading

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


class RackAndBoard(PlayScrabble):
    def __init__(self):
        self.rack_lock = threading.Lock()
        self.board_lock = threading.Lock()
        self.round = 0
        self.board = None
        self.finished = False

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        while True:
            with self.rack_lock:
                self.round = seat.round
                with self.board_lock:
                    previous, self.board = self.board, None
            args = (seat, seat.tiles, seat.round, previous)
            threading.Thread(target=self.work, args=args, daemon=True).start()
            seat.queue.latest()

    def work(self, seat, tiles, number, previous):
        def checkpoint():
            if self.finished or self.round != number:
                raise Interrupted

        try:
            board = self.solver.solve(
                tiles, previous=previous, rules=seat.rules, checkpoint=checkpoint
            )
        except Interrupted:
            return
        if board is None:
            return
        with self.board_lock:
            kept = dict(board.items())
            with self.rack_lock:
                if self.round == number:
                    self.board = kept
        seat.submit(board, round=number)

    def stop_playing(self):
        self.finished = True
