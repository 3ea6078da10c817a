# Bug (lost_wake_up): the manager's notify() can wake the sender in place of the thinker.
from threading import Condition, Thread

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


class ThreeRoles(PlayScrabble):
    """A manager, a thinker and a sender, around one monitor."""

    def __init__(self):
        self.monitor = Condition()
        self.rack = None
        self.answer = None
        self.open = True

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        self.rack = (seat.round, seat.tiles)
        Thread(target=self.sender, args=[seat], daemon=True).start()
        Thread(target=self.thinker, args=[seat], daemon=True).start()
        while True:
            draw = seat.queue.latest()
            with self.monitor:
                self.rack = (draw.round, draw.tiles)
                self.monitor.notify()

    def superseded(self):
        return self.rack is not None or not self.open

    def thinker(self, seat):
        while True:
            with self.monitor:
                while self.open and self.rack is None:
                    self.monitor.wait()
                if not self.open:
                    return
                (number, tiles), self.rack = self.rack, None
            board = search(self.solver, tiles, seat.rules, self.superseded)
            with self.monitor:
                self.answer = (number, board)
                self.monitor.notify()

    def sender(self, seat):
        while True:
            with self.monitor:
                while self.open and self.answer is None:
                    self.monitor.wait()
                if not self.open:
                    return
                (number, board), self.answer = self.answer, None
            if board:
                seat.submit(board, round=number)

    def stop_playing(self):
        with self.monitor:
            self.open = False
            self.monitor.notify_all()
