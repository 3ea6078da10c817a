"""Putting moves in order of game time, as if each player had a core of its own.

Players run whenever the system lets them, so their moves arrive in any order. Each also
reports its `Position`. A move is held until no player could still make an earlier one, and a
player that asks for news is answered once nothing can change what it should see.
"""

import heapq
import itertools
import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scrabble_ref.game.moves import Leave, Move, TimeOut
from scrabble_ref.game.state import Game

DEAL_DELAY = 0.001
"""A tile is visible this long after the go. So a player may run this far ahead of its rivals
and still know that it has missed nothing, and the one furthest behind never has to wait."""


@dataclass(frozen=True)
class Position(Move):
    """A promise: I do nothing before `until`, unless a new tile wakes me, and not before `time`.

    A working player gives its game time for both. A waiting one gives its time-out, or
    infinity, as `until`. A function player gives the start of its turn as `time`, because a
    new tile takes it back to the moment of the deal.
    """

    until: float
    asking: bool = False


class Answer(NamedTuple):
    """It is now `time` for the player, `round` is visible, and nothing new before `quiet_until`."""

    time: float
    round: int
    quiet_until: float


class Timeline:
    """`precedence` lists the seats in the order for ties, and for answers."""

    def __init__(self, game: Game, precedence: Sequence[int]) -> None:
        self._game = game
        self._rank = {seat: rank for rank, seat in enumerate(precedence)}
        self._positions = {seat: Position(seat, 0.0, 1, 0.0) for seat in precedence}
        self._asking: set[int] = set()
        self._held: list[tuple[float, int, int, Move]] = []
        self._arrivals = itertools.count()

    def add(self, move: Move) -> None:
        """Take in a move or a position."""
        if isinstance(move, Position):
            self._positions[move.seat] = move
            if move.asking:
                self._asking.add(move.seat)
        else:
            heapq.heappush(
                self._held, (move.time, self._rank[move.seat], next(self._arrivals), move)
            )
            if isinstance(move, Leave):
                self._positions[move.seat] = Position(move.seat, math.inf, move.round, math.inf)

    def next_move(self) -> Move | TimeOut | None:
        """What is now certain to come next. Apply it to the game before asking again."""
        deadline = self._game.deadline
        soonest = min((self._floor(seat), rank) for seat, rank in self._rank.items())
        if self._held and self._held[0][0] <= deadline:
            return heapq.heappop(self._held)[-1] if self._held[0][:2] <= soonest else None
        return TimeOut(deadline) if soonest[0] > deadline else None

    def answers(self) -> dict[int, Answer]:
        """The answers that can be given now, by seat. Every move that is due must be applied."""
        ready = {}
        # Who is woken first makes a difference of microseconds, so it must not always be one seat.
        for seat in sorted(self._asking, key=self._rank.__getitem__):
            time, horizon = self._floor(seat), self._horizon(seat)
            if time < horizon:
                seen = bisect_right(self._game.visible_at, time)
                ready[seat] = Answer(time, seen, min([horizon, *self._game.visible_at[seen:]]))
        self._asking -= ready.keys()
        return ready

    def _floor(self, seat: int) -> float:
        """The earliest time at which `seat` could act, given the deals so far."""
        position = self._positions[seat]
        if position.round < self._game.round:
            woken = max(position.time, self._game.visible_at[position.round])
            return min(position.until, woken)
        return position.until

    def _horizon(self, seat: int) -> float:
        """No tile still to be dealt is visible before this, unless `seat` itself brings it on."""
        causes = [self._floor(rival) for rival in self._rank if rival != seat]
        causes += [held[0] for held in self._held[:1]]
        return min([self._game.deadline, *causes]) + self._game.delay
