"""Validation in the player's own thread.

Checking a board takes time, and reading it runs the player's code, which may never return. Doing
both in the thread that submits means that a slow board delays nobody but its owner, and that the
Referee's queue holds only boards that are known to be legal.
"""

import queue
import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from scrabble_ref.core.player import GameOver
from scrabble_ref.game.board import Board
from scrabble_ref.game.checker import STALE, Verdict, judge
from scrabble_ref.game.events import Fault
from scrabble_ref.game.moves import IllegalSubmission, Leave, Move, Pass, Submission
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.solution import copy_solution
from scrabble_ref.game.tiles import Draw
from scrabble_ref.words.dictionary import Dictionary

ILLEGAL_BOARDS_KEPT = 3
"""How many of a player's illegal boards are recorded in each round."""


class Delivery(NamedTuple):
    """A draw in a tile queue, with the game time from which the player could have seen it.

    On the wall clock that is the moment of the deal. The CPU clock adds a small, fixed delay.
    """

    draw: Draw
    visible_at: float


Deliveries = queue.Queue[Delivery | None]
"""A tile queue. None is a sentinel that says that the game is over."""


class SolutionSubmitter:
    """What is behind a Seat: it takes draws off the tile queue, and checks boards against them.

    A player can reach this object, so it holds no hidden tile and nothing of a rival's.
    `seat` is the player's number, `send` puts a move on the Referee's queue, and `now` gives the
    game time.
    """

    def __init__(
        self,
        seat: int,
        send: Callable[[Move], None],
        now: Callable[[], float],
        dictionary: Dictionary,
        rules: Rules,
        tile_queue: Deliveries,
    ) -> None:
        self.seat = seat
        self.draw = Draw(0, "", "")
        """The newest draw that the player has taken, which holds its whole rack."""
        self.illegal: deque[IllegalSubmission] = deque()
        """Illegal boards, for the record. A deque is safe for one thread at each end."""
        self.closed = threading.Event()
        self._send = send
        self._now = now
        self._dictionary = dictionary
        self._rules = rules
        self._tile_queue = tile_queue
        self._lock = threading.Lock()
        """Held to change `draw` or a field below, as a player may have several threads."""
        self._solved_round = 0
        self._passed_round = 0
        self._illegal_in: Counter[int] = Counter()
        self._longest_lag = (0.0, 0)
        self._has_left = False

    def submit(self, solution: object, round: int | None = None) -> Verdict:
        """Check a board, and queue it for the Referee if it is legal."""
        # Note the rack before looking at the queue. Whatever is dealt after that, the board is
        # judged against this rack and carries its round, so it can never win a later one.
        draw = self.draw
        if not self.empty() or round not in (None, draw.round):
            return STALE
        # The player could change its object after the check, so only a copy is checked and sent.
        copy = copy_solution(solution, draw.tiles)
        verdict = judge(copy, draw.tiles, self._dictionary, self._rules)
        board = copy if isinstance(copy, Board) else Board()
        with self._lock:
            if not verdict:
                self._illegal_in[draw.round] += 1
                if self._illegal_in[draw.round] <= ILLEGAL_BOARDS_KEPT:
                    move = IllegalSubmission(self.seat, self._now(), draw.round, board, verdict)
                    self.illegal.append(move)
            elif self._solved_round < draw.round:  # one a round, so nobody can flood the queue
                self._solved_round = draw.round
                self._send(Submission(self.seat, self._now(), draw.round, board))
        return verdict

    def begin(self, penalty: float) -> None:
        """Wait for the opening rack, and then for the `penalty`: what set-up took too long."""
        self._take_one(None)
        if penalty > 0 and self.closed.wait(penalty):
            raise GameOver

    def take(self, timeout: float | None, newest: bool) -> Draw:
        """Take the next draw, or the newest. To wait with no time-out is to pass."""
        # A tile may be dealt between the look and the pass. The pass then names a round that has
        # ended, and the game ignores it.
        if self.empty() and timeout is None:
            self.pass_round()
        draw = self._take_one(timeout)
        while newest and not self.empty():
            try:
                draw = self._take_one(0)
            except queue.Empty:  # another of the player's threads was quicker
                break
        return draw

    def _take_one(self, timeout: float | None) -> Draw:
        delivery = self._tile_queue.get(timeout=timeout)
        if delivery is None:
            self._tile_queue.put_nowait(None)  # the player's other threads must wake too
            raise GameOver
        draw, lag = delivery.draw, self._now() - delivery.visible_at
        # Thread A may take draw 2 and be suspended here, while thread B takes and stores draw 3.
        # If A then stored its draw, the rack would lose a tile, so only a newer draw is stored.
        with self._lock:
            if draw.round > self.draw.round:
                self.draw = draw
            self._longest_lag = max(self._longest_lag, (lag, draw.round))
        return draw

    def empty(self) -> bool:
        # close() queues a None sentinel, so test for the end after looking, or it reads as a tile.
        empty = self._tile_queue.empty()
        self.raise_if_over()
        return empty

    def raise_if_over(self) -> None:
        if self.closed.is_set():
            raise GameOver

    def pass_round(self, round: int | None = None) -> None:
        self.raise_if_over()
        with self._lock:
            if round not in (None, self.draw.round):
                return
            # Also just one a round, and none after a legal board, which ends the round anyway.
            if max(self._passed_round, self._solved_round) < self.draw.round:
                self._passed_round = self.draw.round
                self._send(Pass(self.seat, self._now(), self.draw.round))

    def leave(self, fault: Fault | None) -> None:
        """The player has returned or, with a fault, crashed. It passes from now on."""
        with self._lock:
            # One that left in mid-game is not expected to take its tiles, so it has no lag.
            self._has_left = not self.closed.is_set()
        self._send(Leave(self.seat, self._now(), self.draw.round, fault))

    def close(self) -> None:
        """End the game for this player: every call, and every wait, raises `GameOver`."""
        if not self.closed.is_set():
            self.closed.set()
            self._tile_queue.put_nowait(None)

    def longest_lag(self, end: float) -> tuple[float, int]:
        """The most seconds that a draw lay untaken up to game time `end`, and its round."""
        with self._lock:
            if self._has_left or not self.draw.round or not (untaken := self._peek()):
                return self._longest_lag
            return max(self._longest_lag, (end - untaken.visible_at, untaken.draw.round))

    def _peek(self) -> Delivery | None:
        with self._tile_queue.mutex:
            return next(iter(self._tile_queue.queue), None)
