"""A pool that runs two searches for each rack: from the last board, and from nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

solver_for = cache(Solver)


class Pool(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = solver_for(dictionary)

    def start_competition(self, seat):
        starts = [None]
        with ThreadPoolExecutor(2) as pool:
            while True:
                cancel = threading.Event()
                rack = (seat, seat.tiles, seat.round, cancel)
                jobs = [pool.submit(self.work, *rack, start) for start in starts]
                try:
                    seat.queue.latest()
                finally:
                    cancel.set()
                boards = [board for job in jobs if (board := job.result())]
                starts = [*boards[:1], None]

    def work(self, seat, tiles, round, cancel, start):
        def checkpoint():
            if cancel.is_set():
                raise Interrupted

        with suppress(Interrupted):
            board = self.solver.solve(
                tiles, previous=start, rules=seat.rules, checkpoint=checkpoint
            )
            cancel.set()  # the rack is settled, so the other search can stop
            if board:
                seat.submit(board, round=round)
            return board
        return None
