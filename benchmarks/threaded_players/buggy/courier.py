# Bug (leak): two racers can each start a courier, and only one courier is ever told to stop.
import queue
import threading

from scrabble_ref import GameOver, Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


def search(solver, tiles, rules, cancelled, previous=None):
    def checkpoint():
        if cancelled():
            raise Interrupted

    try:
        return solver.solve(tiles, previous=previous, rules=rules, checkpoint=checkpoint)
    except Interrupted:
        return None


def deliver(seat, outbox):
    while (parcel := outbox.get()) is not None:
        board, round = parcel
        try:
            seat.submit(board, round=round)
        except GameOver:
            return


class Courier(PlayScrabble):
    """Races a fresh search against one from the last board. A courier hands in what they find."""

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)
        self.outbox = None
        self.last = None

    def get_outbox(self, seat):
        outbox = self.outbox
        if outbox is None:
            outbox = queue.Queue()
            threading.Thread(target=deliver, args=(seat, outbox), daemon=True).start()
            self.outbox = outbox
        return outbox

    def race(self, seat, tiles, round, start, decided):
        board = search(self.solver, tiles, seat.rules, decided.is_set, start)
        if board:
            decided.set()
            self.last = board
            self.get_outbox(seat).put((board, round))

    def play_rack(self, seat):
        decided = threading.Event()
        racers = []
        try:
            for start in (self.last, None):
                racer = threading.Thread(
                    target=self.race, args=(seat, seat.tiles, seat.round, start, decided)
                )
                racer.start()
                racers.append(racer)
            seat.queue.latest()
        finally:
            decided.set()
            for racer in racers:
                racer.join()

    def start_competition(self, seat):
        try:
            while True:
                self.play_rack(seat)
        finally:
            if self.outbox is not None:
                self.outbox.put(None)
