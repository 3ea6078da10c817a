"""The referee's side of one seat. Its methods run in the player's own thread."""

import queue
import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import STALE, Verdict, judge
from scrabble_ref.game.events import Fault
from scrabble_ref.game.moves import Leave, Mistake, Move, Pass, Submission
from scrabble_ref.game.rules import Rules, rack_sizes
from scrabble_ref.game.solution import copy_solution
from scrabble_ref.game.tiles import Draw
from scrabble_ref.plugin.seat import GameOver
from scrabble_ref.words.dictionary import Dictionary

MISTAKES_KEPT = 3
"""How many of a player's illegal boards are recorded in each round."""


class Delivery(NamedTuple):
    draw: Draw
    visible_at: float


class Desk:
    """Holds a player's tile queue and checks its boards. It knows no hidden tile and no rival."""

    draw: Draw

    def __init__(
        self,
        seat: int,
        dictionary: Dictionary,
        rules: Rules,
        post: Callable[[Move], None],
        now: Callable[[], float],
    ) -> None:
        self.seat = seat
        self.draw = Draw(0, "", "")
        # Room for every draw and the end of the game, so that dealing never blocks.
        self.tiles: queue.Queue[Delivery | None] = queue.Queue(len(rack_sizes(rules)) + 1)
        self.mistakes: deque[Mistake] = deque()
        """Illegal boards wait here for the record; they never enter the Referee's queue."""
        self.closed = threading.Event()
        self.interruptible = False
        """A function player in a process, which is sent a signal when a tile arrives."""
        self.has_left = False
        self.longest_lag = (0.0, 0)
        """The most seconds that a draw lay untaken, and its round."""
        self._dictionary = dictionary
        self._rules = rules
        self._post = post
        self._now = now
        self._solved_round = 0
        self._mistakes_in: Counter[int] = Counter()
        self._main_thread: int | None = None

    def close(self) -> None:
        """End the game for this player. Called by the Referee thread."""
        if not self.closed.is_set():
            self.closed.set()
            self.tiles.put_nowait(None)

    def begin(self, penalty: float) -> None:
        """Wait for the opening rack, and then for `penalty` seconds of overlong set-up."""
        self._main_thread = threading.get_ident()
        self.draw = self._next(None)
        if penalty > 0 and self.closed.wait(penalty):
            raise GameOver

    def take(self, timeout: float | None, newest: bool) -> Draw:
        if self.empty() and timeout is None and threading.get_ident() == self._main_thread:
            self.pass_round()
        self.draw = self._next(timeout)
        while newest and not self.empty():
            try:
                self.draw = self._next(0)
            except queue.Empty:  # another of the player's threads was quicker
                break
        return self.draw

    def empty(self) -> bool:
        # Look before asking whether it is over: the mark that ends the game is no tile.
        empty = self.tiles.empty()
        self.raise_if_over()
        return empty

    def raise_if_over(self) -> None:
        if self.closed.is_set():
            raise GameOver

    def submit(self, solution: object) -> Verdict:
        draw = self.draw
        if not self.empty():
            return STALE
        board = copy_solution(solution, draw.tiles)
        verdict = judge(board, draw.tiles, self._dictionary, self._rules)
        copy = board if isinstance(board, Board) else Board()
        if not verdict:
            self._mistakes_in[draw.round] += 1
            if self._mistakes_in[draw.round] <= MISTAKES_KEPT:
                self.mistakes.append(Mistake(self.seat, self._now(), draw.round, copy, verdict))
        elif self._solved_round < draw.round:
            self._solved_round = draw.round
            self._post(Submission(self.seat, self._now(), draw.round, copy))
        return verdict

    def pass_round(self) -> None:
        self._post(Pass(self.seat, self._now(), self.draw.round))

    def leave(self, fault: Fault | None) -> None:
        self.has_left = not self.closed.is_set()
        self._post(Leave(self.seat, self._now(), self.draw.round, fault))

    def should_interrupt(self) -> bool:
        """True for as long as the rack is stale: a signal is lost if it overtakes its draw."""
        return self.interruptible and not self.empty()

    def quiet(self) -> float:
        """For how many seconds a player in a process need not poll again."""
        return 0.0002

    def spend(self, seconds: float, *, working: bool = False) -> None:
        """Charge game time to the player. The wall clock runs by itself."""

    def spend_while_waiting(self, seconds: float) -> None:
        """Charge what the player's other threads used while it awaited an answer."""

    def _next(self, timeout: float | None) -> Draw:
        delivery = self.tiles.get(timeout=timeout)
        if delivery is None:
            self.tiles.put_nowait(None)  # for the player's other threads
            raise GameOver
        self.longest_lag = max(
            self.longest_lag, (self._now() - delivery.visible_at, delivery.draw.round)
        )
        return delivery.draw
