# Bug (wrong_rack): a tile can be taken between the worker's last check and its roundless submit.
import queue
import threading

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


class Generations(PlayScrabble):
    def __init__(self):
        self.todo = queue.Queue()
        self.generation = 0

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        worker = threading.Thread(target=self.loop, args=(seat,))
        worker.start()
        try:
            while True:
                self.todo.put((self.generation, seat.tiles))
                seat.queue.latest()
                self.generation += 1
        finally:
            self.generation += 1
            self.todo.put(None)
            worker.join()

    def loop(self, seat):
        for generation, tiles in iter(self.todo.get, None):
            try:
                self.attempt(seat, generation, tiles)
            except Interrupted:
                continue

    def attempt(self, seat, generation, tiles):
        def ensure_current():
            if generation != self.generation:
                raise Interrupted

        board = self.solver.solve(tiles, rules=seat.rules, checkpoint=ensure_current)
        if board:
            ensure_current()
            seat.submit(board)
