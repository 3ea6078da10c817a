# No bug: the main thread owns the seat, and polls a worker's results with a short time-out.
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


class Poller(PlayScrabble):
    def __init__(self):
        self.jobs = queue.SimpleQueue()
        self.results = queue.SimpleQueue()
        self.over = threading.Event()

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        worker = threading.Thread(target=self.work, args=(seat.rules,))
        worker.start()
        try:
            while True:
                self.jobs.put((seat.round, seat.tiles))
                self.await_result(seat)
                seat.queue.latest()
        finally:
            self.stop_playing()
            worker.join()

    def await_result(self, seat):
        while seat.queue.empty():
            try:
                round, board = self.results.get(timeout=0.005)
            except queue.Empty:
                continue
            if round != seat.round:
                continue
            if board:
                seat.submit(board)
            else:
                seat.give_up()
            return

    def outdated(self):
        return self.over.is_set() or not self.jobs.empty()

    def work(self, rules):
        for round, tiles in iter(self.jobs.get, None):
            self.results.put((round, search(self.solver, tiles, rules, self.outdated)))

    def stop_playing(self):
        self.over.set()
        self.jobs.put(None)
