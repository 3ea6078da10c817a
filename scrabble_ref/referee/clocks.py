"""A clock decides in which order moves count, and when a round has run out of time."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from scrabble_ref.game.events import Event
from scrabble_ref.game.moves import Mistake, Move
from scrabble_ref.game.state import Game
from scrabble_ref.game.timeline import Timeline
from scrabble_ref.isolation.cores import stay_on
from scrabble_ref.referee.cpu_desk import CpuDesk


class Stopwatch:
    """Real seconds since the opening deal. Desks share it, so it knows nothing of the game."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._zero = time.perf_counter()

    def forget(self, seconds: float) -> None:
        self._zero += seconds

    def now(self) -> float:
        return time.perf_counter() - self._zero


class WallClock:
    """Moves count in the order in which they reach the Referee."""

    name = "wall"

    def __init__(self, game: Game, stopwatch: Stopwatch) -> None:
        self._game = game
        self._stopwatch = stopwatch

    def prepare(self) -> None:
        """Called in the Referee thread before it starts any other."""

    def start(self) -> list[Event]:
        self._stopwatch.restart()
        return self._game.start()

    def patience(self) -> float:
        """How long the Referee may wait on its queue."""
        return max(0.0, self._game.deadline - self._stopwatch.now())

    def hear(self, move: Move | None) -> list[Event]:
        """Take a move, or None when patience has run out."""
        now = self._stopwatch.now()
        if self._game.over:
            return []
        if move is None:
            return self._game.time_out(now) if now >= self._game.deadline else []
        move = replace(move, time=min(move.time, now))  # it may be from a forgotten pause
        if isinstance(move, Mistake):  # collected some time after it was made
            return self._game.apply(move)
        overdue = self._game.time_out(now) if move.time > self._game.deadline else []
        return overdue + self._game.apply(replace(move, time=now))

    def forget(self, seconds: float) -> None:
        """Leave a pause in a debugger out of the game's time."""
        self._stopwatch.forget(seconds)

    def answer(self) -> None:
        """Nobody asks: under this clock a player sees each tile as soon as it is dealt."""


class CpuClock:
    """Moves count in order of game time, which only the players' reports can advance."""

    name = "cpu"

    def __init__(
        self, game: Game, desks: Sequence[CpuDesk], precedence: Sequence[int], core: int
    ) -> None:
        self._core = core
        self._game = game
        self._desks = desks
        self._timeline = Timeline(game, precedence)

    def prepare(self) -> None:
        stay_on(self._core)

    def start(self) -> list[Event]:
        return self._game.start()

    def patience(self) -> float:
        return math.inf

    def hear(self, move: Move | None) -> list[Event]:
        return self._timeline.hear(move) if move else []

    def answer(self) -> None:
        """Release the desks that were waiting to know. Their draws must have been delivered."""
        for seat, answer in self._timeline.answers().items():
            self._desks[seat].answers.put(answer)


Clock = WallClock | CpuClock
