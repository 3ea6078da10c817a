"""Uses the complete solver, and while it waits works out a board for each tile that may come."""

from collections import Counter
from contextlib import suppress
from functools import cache

from scrabble_ref import Board, Dictionary, Interrupted, PlayScrabble, Seat
from scrabble_ref.solver import Solver

GUESS_TIME = 0.001  # seconds spent at most on a tile that may never come


@cache  # set-up runs before every game
def prepare(dictionary: Dictionary) -> tuple[Solver, list[str]]:
    letters = Counter("".join(word for word in dictionary if len(word) <= 5))
    return Solver(dictionary), [letter for letter, _ in letters.most_common()]


class Champion(PlayScrabble):
    def set_dictionary(self, dictionary: Dictionary) -> None:
        self.solver, self.likeliest_first = prepare(dictionary)

    def start_competition(self, seat: Seat) -> None:
        self.seat = seat
        self.board: Board | None = None
        self.guesses: dict[str, Board | None] = {}
        while True:
            with suppress(Interrupted):
                self.play_round(seat.tiles)
            seat.queue.latest()

    def play_round(self, rack: str) -> None:
        board = self.guesses[rack] if rack in self.guesses else self.solve(rack)
        if board is None:
            return  # proved impossible, so pass
        self.board = board
        self.seat.submit(board)
        rules = self.seat.rules
        if rules.tiles_per_go == 1 and len(rack) < rules.final_tiles:
            for letter in self.likeliest_first:
                with suppress(TimeoutError):
                    self.guesses[rack + letter] = self.solve(rack + letter, GUESS_TIME)

    def solve(self, rack: str, timeout: float | None = None) -> Board | None:
        return self.solver.solve(
            rack,
            previous=self.board,
            timeout=timeout,
            checkpoint=self.stop_for_a_tile,
            rules=self.seat.rules,
        )

    def stop_for_a_tile(self) -> None:
        if not self.seat.queue.empty():
            raise Interrupted
