"""A manager that waits for tiles, and a worker for each rack, which the manager cancels."""

import threading
from contextlib import suppress
from functools import cache

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

solver_for = cache(Solver)


class Manager(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = solver_for(dictionary)

    def start_competition(self, seat):
        while True:
            cancel = threading.Event()
            threading.Thread(target=self.work, args=(seat, seat.tiles, seat.round, cancel)).start()
            try:
                seat.queue.latest()
            finally:  # a new tile, or GameOver
                cancel.set()

    def work(self, seat, tiles, round, cancel):
        def checkpoint():
            if cancel.is_set():
                raise Interrupted

        with suppress(Interrupted):
            if board := self.solver.solve(tiles, rules=seat.rules, checkpoint=checkpoint):
                seat.submit(board, round=round)
