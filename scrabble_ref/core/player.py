"""The class that players subclass, and all that a player can see and do during a game."""

import math
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from random import Random
from typing import NoReturn, Protocol

from scrabble_ref.core.faults import fault_from
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.tiles import Draw
from scrabble_ref.words.dictionary import Dictionary

LONGEST_WAIT = 1e6
"""Seconds. A longer time-out would overflow the system's timers."""

SETUP_STAGES = ("import", "the constructor", "set_dictionary")
"""The runner imports the player's file, and `set_up` below does the rest."""


class GameOver(BaseException):
    """The game has ended. Do not catch it: it unwinds the player, and `stop_playing` follows.

    It is not an `Exception`, so that a player's `except Exception` lets it through.
    """


class PlayScrabble(ABC):
    """A player. It is made with no arguments, and every game starts from a clean one."""

    def set_dictionary(self, dictionary: Dictionary) -> None:  # noqa: B027 - optional
        """Build indexes here, before the clock starts."""

    @abstractmethod
    def start_competition(self, seat: "Seat") -> None:
        """Play one whole game: submit boards, and take new tiles from `seat.queue`."""

    def stop_playing(self) -> None:  # noqa: B027 - optional
        """Stop any search and tidy up, within a quarter of a second. It is called exactly once.

        If `start_competition` is still running soon after the end, another thread calls this.
        """


class Link(Protocol):
    """What is behind a seat: the SolutionSubmitter or, from a process, a pipe that leads to it."""

    @property
    def draw(self) -> Draw:
        """The last draw that the player took."""

    def empty(self) -> bool: ...

    def take(self, timeout: float | None, newest: bool) -> Draw: ...

    def submit(self, solution: object, round: int | None) -> Verdict: ...

    def pass_round(self, round: int | None = None) -> None: ...


class TileQueue:
    """The read end of a player's tile queue. Every method raises `GameOver` after the end."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def get(self, timeout: float | None = None) -> Draw:
        """Take the next draw, or raise `queue.Empty` after `timeout` seconds.

        Waiting with no time-out is a pass, once no other thread of the player's is working.
        """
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

    @property
    def round(self) -> int:
        """The round of the last draw taken, from 1."""
        return self._link.draw.round

    def submit(self, solution: object, *, round: int | None = None) -> Verdict:
        """Hand in a board. A true verdict means that it is legal, not that it was first.

        A worker thread names the `round` that it was solving. Its manager may have taken a new
        draw since, and the board is then stale instead of being judged against the wrong rack.
        """
        return self._link.submit(solution, self._checked(round))

    def give_up(self, *, round: int | None = None) -> None:
        """Pass on this rack, without waiting for the next tile.

        A worker names its `round`, as for `submit`, so that it cannot pass on a later rack.
        """
        self._link.pass_round(self._checked(round))

    def _checked(self, round: int | None) -> int | None:
        if round is not None and round not in range(1, self._link.draw.round + 1):
            raise ValueError(f"round must be seat.round or an earlier one, not {round!r}")
        return round

    def _not_letters(self, *_: object) -> NoReturn:
        raise TypeError("the seat is not the letters. They are the string seat.tiles")

    # Loops and `in` fall back on __getitem__. Truth would fall back on __len__, so it is given.
    __len__ = __getitem__ = _not_letters

    def __bool__(self) -> bool:
        return True


def _seconds(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    if math.isnan(timeout) or timeout < 0:
        raise ValueError(f"timeout must be 0 or more seconds, or None, not {timeout!r}")
    return min(float(timeout), LONGEST_WAIT)


def set_up(
    make_player: Callable[[], PlayScrabble], dictionary: Dictionary, enter: Callable[[str], object]
) -> PlayScrabble:
    """A player's life before the game. `enter` is told each stage, so that a hang can be placed."""
    enter("the constructor")
    player = make_player()
    enter("set_dictionary")
    player.set_dictionary(dictionary)
    return player


class Stopper:
    """A player's life after the game. If it hangs, the last stage told to `enter` is blamed."""

    def __init__(self, player: PlayScrabble, enter: Callable[[str], object]) -> None:
        self._player = player
        self._enter = enter
        self._lock = threading.Lock()
        self._called = False

    def stop(self) -> None:
        """Call `stop_playing`, unless that has been done.

        The player's own thread comes here when `start_competition` ends. If that takes too long,
        so does a thread from outside. Both may arrive together, and the lock lets just one call.
        """
        with self._lock:
            if self._called:
                return
            self._called = True
            # A player with no stop_playing of its own must never be blamed for a slow one.
            has_own = type(self._player).stop_playing is not PlayScrabble.stop_playing
            if has_own:
                self._enter("stop_playing")
            try:
                self._player.stop_playing()
            except GameOver:
                pass
            except BaseException as error:  # too late to be a fault, but its author should know
                print(fault_from(error).traceback, end="", file=sys.stderr)
            if has_own:
                self._enter("after stop_playing")
