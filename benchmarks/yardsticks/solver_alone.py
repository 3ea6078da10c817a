"""The bundled solver, building on its last board, and doing nothing while it waits."""

from scrabble_ref import Dictionary, PlayScrabble, Seat
from scrabble_ref.solver import Solver


class SolverAlone(PlayScrabble):
    def set_dictionary(self, dictionary: Dictionary) -> None:
        self.solver = Solver(dictionary)

    def start_competition(self, seat: Seat) -> None:
        previous = None
        while True:
            board = self.solver.solve(seat.tiles, previous=previous)
            if board is not None:
                seat.submit(board)
                previous = board
            seat.queue.latest()
