"""Uses the complete solver, and while it waits works out a board for each tile that may come."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from scrabble_ref import Board, Dictionary, Interrupted, PlayScrabble, Seat
from scrabble_ref.solver import Solver

# On the CPU clock a tile comes 1 ms after a go, so no round is shorter than that. To be caught
# guessing when the tile comes costs more than a right guess saves.
GUESS_TIME = 0.0007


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
        self.guess_until = time.thread_time() + GUESS_TIME
        board = self.guesses[rack] if rack in self.guesses else self.solve(rack, self.stop_for_tile)
        if board is None:
            return  # proved impossible, so pass
        self.seat.submit(board)
        self.board = board
        if self.seat.rules.tiles_per_go == 1 and len(rack) < self.seat.rules.final_tiles:
            self.guess(rack)

    def guess(self, rack: str) -> None:
        """First the tiles that just hook on, which takes no search. Then the others."""
        for timeout in (0, None):
            for letter in self.likeliest_first:
                if rack + letter not in self.guesses:
                    with suppress(TimeoutError):
                        board = self.solve(rack + letter, self.stop_guessing, timeout)
                        self.guesses[rack + letter] = board

    def solve(
        self, rack: str, checkpoint: Callable[[], None], timeout: float | None = None
    ) -> Board | None:
        return self.solver.solve(
            rack, previous=self.board, timeout=timeout, checkpoint=checkpoint, rules=self.seat.rules
        )

    def stop_guessing(self) -> None:
        if time.thread_time() > self.guess_until:
            raise Interrupted
        self.stop_for_tile()

    def stop_for_tile(self) -> None:
        if not self.seat.queue.empty():
            raise Interrupted
