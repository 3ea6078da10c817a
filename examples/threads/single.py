"""One thread, which looks for a new tile between the steps of its search."""

from contextlib import suppress
from functools import cache

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

solver_for = cache(Solver)


class Single(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = solver_for(dictionary)

    def start_competition(self, seat):
        def checkpoint():
            if not seat.queue.empty():
                raise Interrupted

        while True:
            with suppress(Interrupted):
                if board := self.solver.solve(seat.tiles, rules=seat.rules, checkpoint=checkpoint):
                    seat.submit(board)
            seat.queue.latest()
