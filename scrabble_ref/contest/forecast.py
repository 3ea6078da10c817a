"""Telling the organiser early that a run will be long, and which entries never finish."""

import logging
import time
from collections.abc import Callable, Iterable

FIRST_LOOK = 10.0
"""Seconds of play before the pace is judged."""
LONG = 120.0
"""A run with fewer seconds than this to go is not worth a warning."""
NAMES_AFTER = 30.0
"""A shorter run leaves it to the standings to name the entries that never finish."""

_log = logging.getLogger("scrabble_ref")


class Forecast:
    """Warns how long `games` will take, and gives `advice` the first time.

    The first games are those of a few entries, which may be quicker or slower than the rest. So
    the pace is judged again each time that the run's age doubles, and a forecast that has
    changed by half is corrected. At those times it also asks who has `never_finished` a board,
    and names each of them once.
    """

    def __init__(
        self,
        games: int,
        advice: str = "",
        never_finished: Callable[[], Iterable[str]] = tuple,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._games = games
        self._advice = advice
        self._never_finished = never_finished
        self._named: set[str] = set()
        self._now = now
        self._started = now()
        self._played = 0
        self._next_look = FIRST_LOOK
        self._told = 0.0
        """The length of the whole run, by the last warning."""

    def count_game(self) -> None:
        self._played += 1
        age = self._now() - self._started
        if age < self._next_look:
            return
        self._next_look = 2 * age
        whole = age / self._played * self._games
        if whole - age >= LONG and not self._told / 1.5 < whole < self._told * 1.5:
            _log.warning(
                f"At the pace so far, the {self._games - self._played:,} games that are left will "
                f"take about {_in_words(whole - age)}. {self._advice}".rstrip()
            )
            self._told, self._advice = whole, ""
        if age >= NAMES_AFTER and (names := set(self._never_finished()) - self._named):
            _log.warning(
                "So far, these have never finished a board within the round's time: "
                f"{', '.join(sorted(names))}. If that time is too short, press Ctrl-C and start "
                "afresh with a longer --round-timeout and another --db."
            )
            self._named |= names


def _in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{minutes} minutes" if minutes < 120 else f"{round(minutes / 60):,} hours"
