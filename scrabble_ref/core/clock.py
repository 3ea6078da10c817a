"""A clock decides in which order moves count, and when a round has run out of time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from scrabble_ref.game.moves import IllegalSubmission, Move, TimeOut


class Clock(Protocol):
    """The Referee thread adds each move as it arrives, and takes moves out as they count.

    `deadline` is the game time at which the current round runs out. The wall clock is below.
    The other kind, in `running/`, counts only the time for which each player has really run.
    """

    def start(self) -> None:
        """The opening racks are about to be dealt: game time is now zero."""

    def timeout(self, deadline: float) -> float | None:
        """How many real seconds the Referee may wait on its queue. None means for ever."""

    def add(self, move: Move | None) -> None:
        """Take in a move, or None if the Referee waited for `timeout` and nothing came."""

    def next_move(self, deadline: float) -> Move | TimeOut | None:
        """What counts next, or None if that is not known until more has arrived."""


class WallClock:
    """Game time is real time, and moves count in the order in which they reach the Referee."""

    def __init__(self, timer: Callable[[], float] = time.perf_counter) -> None:
        self._timer = timer
        self._zero = timer()
        self._arrived: deque[Move | None] = deque()

    def now(self) -> float:
        """Game time. The players' threads call this too, to stamp their moves."""
        return self._timer() - self._zero

    def start(self) -> None:
        self._zero = self._timer()

    def timeout(self, deadline: float) -> float:
        return min(max(0.0, deadline - self.now()), threading.TIMEOUT_MAX)

    def add(self, move: Move | None) -> None:
        self._arrived.append(move)

    def next_move(self, deadline: float) -> Move | TimeOut | None:
        # The Referee may get to run only after the deadline, while a board that was made in time
        # lies in its queue. So the time of day alone never ends a round. It ends when the queue
        # was found empty after the deadline, or when the next move was itself made too late.
        while self._arrived:
            move, now = self._arrived.popleft(), self.now()
            if move is None:
                if now >= deadline:
                    return TimeOut(now)
            elif isinstance(move, IllegalSubmission):  # only for the record, so it keeps its time
                return move
            elif move.time > deadline:
                self._arrived.appendleft(move)  # end the round first; the move will then be late
                return TimeOut(now)
            else:
                # It takes effect now, and so does any deal. `dataclasses.replace` is twice as slow.
                fields: dict[str, Any] = {**vars(move), "time": now}
                return type(move)(**fields)
        return None
