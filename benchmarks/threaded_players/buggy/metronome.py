# Bug (leak): a tick that has begun when the Timer is cancelled arms another, and ticking goes on.
from threading import Timer

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

PERIOD = 0.005
MOST_TICKS = 2000
TICKS_PER_RACK = 120


class Metronome(PlayScrabble):
    """Counts ticks, which is cheaper than reading the clock at each step of the search."""

    def __init__(self):
        self.ticks = 0
        self.timer = None

    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def schedule(self):
        timer = Timer(PERIOD, self.tick)
        timer.daemon = True
        self.timer = timer
        timer.start()

    def tick(self):
        self.ticks += 1
        if self.ticks < MOST_TICKS:
            self.schedule()

    def start_competition(self, seat):
        def checkpoint():
            if self.ticks > limit or not seat.queue.empty():
                raise Interrupted

        self.schedule()
        while True:
            limit = self.ticks + TICKS_PER_RACK
            try:
                board = self.solver.solve(seat.tiles, rules=seat.rules, checkpoint=checkpoint)
            except Interrupted:
                board = None
            if board:
                seat.submit(board)
            else:
                seat.give_up()
            seat.queue.latest()

    def stop_playing(self):
        if self.timer:
            self.timer.cancel()
