"""All that a player can see and do during a game."""

import math
from random import Random
from typing import Protocol

from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import Draw
from scrabble_ref.words.dictionary import Dictionary

LONGEST_WAIT = 1e6
"""Seconds. A longer time-out would overflow the system's timers."""


class GameOver(BaseException):
    """The game has ended. Let it pass: it unwinds the player, and `stop_playing` follows."""


class Link(Protocol):
    """What is behind a seat: the referee's side in a thread, or a pipe to it in a process."""

    draw: Draw
    """The last draw that the player took."""

    def take(self, timeout: float | None, newest: bool) -> Draw: ...

    def empty(self) -> bool: ...

    def submit(self, solution: object) -> Verdict: ...


class TileQueue:
    """The read end of a player's tile queue. Every method raises `GameOver` after the end."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def get(self, timeout: float | None = None) -> Draw:
        """Take the next draw. Waiting with no time-out passes; a time-out raises `queue.Empty`."""
        return self._link.take(_seconds(timeout), newest=False)

    def latest(self, timeout: float | None = None) -> Draw:
        """As `get`, but skip to the newest draw."""
        return self._link.take(_seconds(timeout), newest=True)

    def empty(self) -> bool:
        """Whether the rack is still current. Cheap enough to call in a loop."""
        return self._link.empty()


class Seat:
    """A player's place at the table."""

    def __init__(self, link: Link, dictionary: Dictionary, rules: Rules, random: Random) -> None:
        self._link = link
        self.queue = TileQueue(link)
        self.dictionary = dictionary
        self.rules = rules
        self.random = random

    @property
    def tiles(self) -> str:
        """The rack, as of the last draw taken. `?` is a blank."""
        return self._link.draw.tiles

    def submit(self, solution: object) -> Verdict:
        """Hand in a board. A true verdict means legal and queued, not first."""
        return self._link.submit(solution)


def _seconds(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    if math.isnan(timeout) or timeout < 0:
        raise ValueError(f"timeout must be 0 or more seconds, or None, not {timeout!r}")
    return min(float(timeout), LONGEST_WAIT)
