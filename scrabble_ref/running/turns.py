"""With `--cores`, the players of a game take turns on its cores, so that none slows another.

A CompetitorThread takes the turn before it lets its player run, and ends it when the player makes
a request, falls asleep or is well ahead of a rival in game time. No thread waits for the Referee
while it has the turn, so the two kinds of waiting cannot deadlock.

Who runs first decides nothing: the CPU clock puts the moves in order of game time.
"""

import threading

LONGEST_LEAD = 0.01
"""Seconds of game time. A change of turns leaves the caches cold, so it should not come often."""


class Turns:
    """A lock that goes to the waiting player who is furthest behind."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holder: int | None = None
        self._waiting: dict[int, float] = {}
        """The game time of each seat that waits."""

    def take(self, seat: int, time: float) -> None:
        """Block until it is this seat's turn, which it may be already."""
        with self._changed:
            if self._holder == seat:
                return
            waiting = self._waiting
            waiting[seat] = time
            self._changed.wait_for(lambda: self._holder is None and time <= min(waiting.values()))
            del waiting[seat]
            self._holder = seat

    def end(self, seat: int) -> None:
        """This does nothing if the seat does not have the turn."""
        with self._changed:
            if self._holder == seat:
                self._holder = None
                self._changed.notify_all()

    def may_go_on(self, seat: int, time: float) -> bool:
        with self._changed:
            is_ahead = any(time > other + LONGEST_LEAD for other in self._waiting.values())
            return self._holder == seat and not is_ahead
