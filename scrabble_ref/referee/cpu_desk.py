"""A seat under the CPU clock: it keeps the player's game time, and shows it the game as of then."""

import math
import queue
from collections.abc import Callable

from scrabble_ref.game.moves import Move
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import Draw
from scrabble_ref.game.timeline import Answer, Position
from scrabble_ref.plugin.seat import GameOver
from scrabble_ref.referee.desk import Desk
from scrabble_ref.words.dictionary import Dictionary


class CpuDesk(Desk):
    """Its methods run in the CompetitorThread, while the player's process awaits an answer."""

    def __init__(
        self, seat: int, dictionary: Dictionary, rules: Rules, post: Callable[[Move], None]
    ) -> None:
        super().__init__(seat, dictionary, rules, self._post_move, lambda: self.time)
        self.time = 0.0
        self.answers: queue.SimpleQueue[Answer | None] = queue.SimpleQueue()
        self._send = post
        self._known = Answer(0.0, 1, 0.0)
        self._asked_at = 0.0
        self._turn_started: float | None = None
        """For a function player, how far back a new tile may take it."""

    def close(self) -> None:
        super().close()
        self.answers.put(None)

    def begin(self, penalty: float) -> None:
        super().begin(0.0)
        self.time = self._asked_at = penalty
        self._start_turn()

    def spend(self, seconds: float, *, working: bool = False) -> None:
        self.time = self._asked_at = self.time + seconds
        if working:  # rivals may be waiting to hear that this player is past some moment
            self._send(self._position(self.time, asking=False))

    def spend_while_waiting(self, seconds: float) -> None:
        self.time = max(self.time, min(self._asked_at, self.time) + seconds)

    def quiet(self) -> float:
        return max(0.0, self._known.quiet_until - self.time)

    def should_interrupt(self) -> bool:
        if not self.interruptible or self.tiles.empty():
            return False
        delivery = self.tiles.queue[0]  # only this thread takes from the queue
        if delivery is None or self.time < delivery.visible_at:
            return False
        if self._turn_started is not None:
            # The overshoot was the referee's delay. From the signal on, the time is the player's.
            self.time = max(self._turn_started, delivery.visible_at)
            self._turn_started = None
        return True

    def empty(self) -> bool:
        self.raise_if_over()
        if self.time >= self._known.quiet_until:
            self._ask(until=self.time)
        return self._known.round == self.draw.round

    def take(self, timeout: float | None, newest: bool) -> Draw:
        self.raise_if_over()
        if timeout is None:
            self.pass_round()  # the game ignores this if a tile has been dealt by now
            self._ask(until=math.inf)
        elif timeout > 0:
            self._ask(until=self.time + timeout)
        elif self.time >= self._known.quiet_until:
            self._ask(until=self.time)
        if self._known.round == self.draw.round:
            raise queue.Empty
        self.draw = self._next(None)
        while newest and self.draw.round < self._known.round:
            self.draw = self._next(None)
        self._start_turn()
        return self.draw

    def _start_turn(self) -> None:
        self._turn_started = self.time if self.interruptible else None

    def _post_move(self, move: Move) -> None:
        self._known = self._known._replace(quiet_until=0.0)  # its own move may bring on a deal
        self._send(move)

    def _position(self, until: float, asking: bool) -> Position:
        since = self.time if self._turn_started is None else self._turn_started
        return Position(self.seat, since, self.draw.round, until, asking)

    def _ask(self, until: float) -> None:
        """Block until the Referee knows what the player should see next."""
        self._send(self._position(until, asking=True))
        answer = self.answers.get()
        if answer is None:
            self.answers.put(None)
            raise GameOver
        self._known, self.time = answer, answer.time
        if answer.round > self.draw.round:
            self._turn_started = None  # it has been taken back once, and will not be again
