# No bug: a monitor, made of a Condition over an RLock, holds the newest rack for one worker.
import threading
from dataclasses import dataclass

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver


@dataclass(frozen=True)
class Rack:
    round: int
    tiles: str


class RackMonitor:
    def __init__(self):
        self._changed = threading.Condition(threading.RLock())
        self._rack = None
        self._closed = False

    def publish(self, rack):
        with self._changed:
            self._rack = rack
            self._changed.notify_all()

    def close(self):
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def moved_on_from(self, rack):
        with self._changed:
            return self._closed or self._rack is not rack

    def after(self, rack):
        """Wait for a newer rack. Returns None once the monitor is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self.moved_on_from(rack))
            return None if self._closed else self._rack


class MonitorPlayer(PlayScrabble):
    def __init__(self):
        self.racks = RackMonitor()

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def start_competition(self, seat):
        worker = threading.Thread(target=self.work, args=(seat,))
        worker.start()
        try:
            while True:
                self.racks.publish(Rack(seat.round, seat.tiles))
                seat.queue.latest()
        finally:
            self.racks.close()
            worker.join()

    def work(self, seat):
        def checkpoint():
            if self.racks.moved_on_from(rack):
                raise Interrupted

        rack = None
        while rack := self.racks.after(rack):
            try:
                board = self.solver.solve(rack.tiles, rules=seat.rules, checkpoint=checkpoint)
            except Interrupted:
                continue
            if board:
                seat.submit(board, round=rack.round)

    def stop_playing(self):
        self.racks.close()
