"""A schedule: which short game is played, and how the order of its threads is changed.

As text, `a3-2.0.41.1dp0` is three rounds of game `a`, with one change. In round 2, thread 0 is
about to run line 41 for the 1st time. A rival then calls go (`d`, for deal), and the thread is
paused (`p`) for 0 microseconds, which means until no other thread can run.

A change names its place in this way, and not by counting steps from the start, so that it keeps its
meaning when an earlier change is dropped. That is what lets a schedule be shrunk.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, Self

from scrabble_ref.errors import ScrabbleError

TILES = {
    # Any row of As is a word, so every search succeeds at its first try, and games are quick.
    "a": "A" * 15,
    # Bs alone make no word, so in the opening rounds every search fails as quickly.
    "b": "BBBBBBBAA",
    "c": "BBBBBBBBAA",
    # With English words, for the parts of a player that the others do not reach.
    "e": "TEAORINSLE",
    # With the full list and hard tiles. It is slow, and only for a player that the others fail.
    "f": "QUIZTEAJOXNWRVS",
}
START_TILES = 7
LAST_VISIT = 12
"""No later visit to a line in one round is changed."""
MOST_CHANGES = 12


def rounds_in(game: str) -> int:
    return len(TILES[game]) - START_TILES + 1


class Place(NamedTuple):
    round: int
    thread: int
    line: int
    visit: int


class Change(NamedTuple):
    place: Place
    deals: int = 0
    """How many tiles arrive here, as if a rival had called go."""
    resumes: bool = False
    """Whether the threads that were paused before now go on."""
    pause: int | None = None
    """In microseconds."""

    def __str__(self) -> str:
        pause = "" if self.pause is None else f"p{self.pause}"
        return ".".join(map(str, self.place)) + "d" * self.deals + "r" * self.resumes + pause

    def a_round_earlier(self, fewer_threads: int) -> "Change":
        round, thread, line, visit = self.place
        return self._replace(place=Place(round - 1, max(0, thread - fewer_threads), line, visit))

    def simpler(self) -> Iterator["Change"]:
        if self.deals:
            yield self._replace(deals=self.deals - 1)
        if self.resumes:
            yield self._replace(resumes=False)
        if self.pause is not None:
            yield self._replace(pause=None)
        if self.pause:
            yield self._replace(pause=0)


_NUMBER = "([0-9]{1,6})"
_CHANGE = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}\.{_NUMBER}(d?d?)(r?)(?:p{_NUMBER})?")


@dataclass(frozen=True)
class Schedule:
    game: str
    rounds: int
    eager: bool = False
    """Whether a new thread runs at once, before the thread that started it goes on."""
    changes: tuple[Change, ...] = ()
    """With none, this is a plain schedule."""

    def __str__(self) -> str:
        return "-".join([f"{self.game}{self.rounds}{'e' * self.eager}", *map(str, self.changes)])

    @classmethod
    def parse(cls, text: str) -> Self:
        first, *rest = str(text).strip().split("-")
        head = re.fullmatch(f"({'|'.join(TILES)})([1-9])(e?)", first)
        parts = [found for found in map(_CHANGE.fullmatch, rest) if found]
        changes_are_sound = len(parts) == len(rest) <= MOST_CHANGES
        if not (head and int(head[2]) <= rounds_in(head[1]) and changes_are_sound):
            raise ScrabbleError(
                f"{text!r} is not a schedule. Copy one from a finding, such as a2-1.2.41.1dp0. "
                "For the number of schedules to try, write --schedules."
            )
        changes = []
        for *place, deals, resumes, pause in (part.groups() for part in parts):
            length = None if pause is None else int(pause)
            changes.append(Change(Place(*map(int, place)), len(deals), bool(resumes), length))
        return cls(head[1], int(head[2]), bool(head[3]), tuple(changes))

    def simpler(self) -> Iterator["Schedule"]:
        """Those that are one step simpler, the largest steps first."""
        changes = self.changes
        if changes:
            yield replace(self, changes=())
        for dropped in [*combinations(changes, 2), *combinations(changes, 1)]:
            yield replace(self, changes=tuple(each for each in changes if each not in dropped))
        for rounds in range(1, self.rounds):
            yield replace(self, rounds=rounds)
        if self.rounds > 1 and all(change.place.round > 1 for change in changes):
            for fewer in range(3):  # the threads that the first round started
                earlier = tuple(change.a_round_earlier(fewer) for change in changes)
                yield replace(self, rounds=self.rounds - 1, changes=earlier)
        if self.game != "a":
            yield replace(self, game="a")
        for at, change in enumerate(changes):
            for other in change.simpler():
                yield replace(self, changes=(*changes[:at], other, *changes[at + 1 :]))
