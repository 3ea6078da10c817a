# Bug (deadlock): if the job is already done, its callback runs at once under the lock it takes.
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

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


class Callbacks(PlayScrabble):
    def set_dictionary(self, dictionary):
        self._solver = Solver(dictionary)
        self._lock = Lock()
        self._running = set()
        self._cancel = Event()

    def start_competition(self, seat):
        with ThreadPoolExecutor(1) as executor:
            try:
                while True:
                    self._launch(executor, seat)
                    seat.queue.latest()
                    self._cancel.set()
            finally:
                self._cancel.set()

    def _launch(self, executor, seat):
        self._cancel = Event()
        with self._lock:
            future = executor.submit(self._play, seat, seat.tiles, seat.round, self._cancel)
            self._running.add(future)
            future.add_done_callback(self._forget)

    def _forget(self, future):
        with self._lock:
            self._running.discard(future)

    def _play(self, seat, tiles, round, cancel):
        board = search(self._solver, tiles, seat.rules, cancel.is_set)
        if board:
            seat.submit(board, round=round)
