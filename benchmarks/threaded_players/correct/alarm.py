# No bug: the search runs in the main thread, and a Timer for each rack tells it when to give up.
from threading import Event, Timer

from scrabble_ref import Interrupted, PlayScrabble
from scrabble_ref.solver import Solver

PATIENCE = 0.75


class Alarm(PlayScrabble):
    def set_dictionary(self, dictionary):
        self.solver = Solver(dictionary)

    def think(self, seat, previous):
        rang = Event()

        def checkpoint():
            if rang.is_set() or not seat.queue.empty():
                raise Interrupted

        alarm = Timer(PATIENCE, rang.set)
        try:
            alarm.start()
            return self.solver.solve(
                seat.tiles, previous=previous, rules=seat.rules, checkpoint=checkpoint
            )
        except Interrupted:
            return None
        finally:
            alarm.cancel()
            if alarm.is_alive():
                alarm.join()

    def start_competition(self, seat):
        board = None
        while True:
            board = self.think(seat, board)
            if board:
                seat.submit(board)
            else:
                seat.give_up()
            seat.queue.latest()
