# Bug (wrong_rack): tiles and round are read separately, so old tiles can get the new round.
from threading import RLock, Semaphore, Thread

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


class Whiteboard:
    """Every method is synchronized."""

    def __init__(self):
        self._lock = RLock()
        self._tiles = ""
        self._round = 0

    def write(self, tiles, round):
        with self._lock:
            self._tiles = tiles
            self._round = round

    def get_tiles(self):
        with self._lock:
            return self._tiles

    def get_round(self):
        with self._lock:
            return self._round


class WhiteboardPlayer(PlayScrabble):
    def __init__(self):
        self.shared = Whiteboard()
        self.updates = Semaphore(0)
        self.running = True

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        Thread(target=self.reader, args=(seat,)).start()
        while True:
            self.shared.write(seat.tiles, seat.round)
            self.updates.release()
            seat.queue.get()

    def reader(self, seat):
        while self.updates.acquire() and self.running:
            self.solve_current(seat)

    def solve_current(self, seat):
        tiles = self.shared.get_tiles()
        round = self.shared.get_round()
        board = search(
            self.solver,
            tiles,
            seat.rules,
            lambda: not self.running or self.shared.get_round() != round,
        )
        if board:
            seat.submit(board, round=round)

    def stop_playing(self):
        self.running = False
        self.updates.release()
