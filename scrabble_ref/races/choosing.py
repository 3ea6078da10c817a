"""Which schedules to try.

Most are random: a `Chooser` makes up their changes while they are played. That soon finds a race
that needs one thread to be held up at one line. Many need a second: while A is held up, B gets to
a certain line, and just then A goes on. So wherever B was seen while A was held up, a `CutIn` is
noted, and `CutIns` tries each pair of lines on purpose, first those that use the same names.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple, Self

from scrabble_ref.races.schedule import LAST_VISIT, MOST_CHANGES, Change, Place, Schedule
from scrabble_ref.races.scheduler import Site

HOT_LINE = 0.1
"""The weight of a line in a search's inner loop. Any other has 1."""
PAUSES = [0, 200, 2_000, 7_000, 20_000, 20_000, 60_000, 300_000]
"""In microseconds. The long ones stand for a hard rack, as the games here have none."""
TRIES_A_PAIR = 3
"""For lines that use the same names. What came before them differs from try to try."""


class Weights(NamedTuple):
    by_line: dict[int, float]
    total: float
    """Of one round of the plain schedule."""
    searches: list[Place]
    """Where each thread first gets to an inner loop, in the first round."""

    @classmethod
    def of(cls, places: list[Place], rounds: int) -> Self:
        hot = {place.line: HOT_LINE for place in places if place.visit == LAST_VISIT}
        first = {p.thread: p for p in reversed(places) if p.round == 1 and p.line in hot}
        weights = cls(hot, 0.0, [*first.values()])
        return weights._replace(total=sum(map(weights.at, places)) / rounds)

    def at(self, place: Place) -> float:
        """The nth visit is n² times less likely, so that a search does not drown all else."""
        return self.by_line.get(place.line, 1.0) / place.visit**2


class Chooser:
    """For one schedule. Schedules differ in how many changes they have, and of which sort."""

    def __init__(self, random: Random, weights: Weights) -> None:
        self._random = random
        self._weights = weights
        self._rate = random.choice([0.4, 0.7, 1, 2]) / max(weights.total, 4)
        self._share_of_deals = random.choice([0.2, 0.6, 0.6, 0.9])
        self._pauses = random.choice([[0], PAUSES])

    def choose(self, place: Place, *, others_paused: bool) -> Change | None:
        random = self._random
        if random.random() >= self._rate * self._weights.at(place):
            return None
        pause = random.choice(self._pauses)
        if others_paused and random.random() < 0.5:
            return Change(place, resumes=True, pause=pause)
        if random.random() >= self._share_of_deals:
            return Change(place, pause=pause)
        deals = 2 if random.random() < 0.15 else 1
        return Change(place, deals, pause=pause if random.random() < 0.7 else None)


class CutIn(NamedTuple):
    """One thread got to `site` while another was held up at `held_at`."""

    held_at: Site
    site: Site
    place: Place
    changes: int
    """How many had been made by then."""


class CutIns:
    def __init__(self) -> None:
        self._likely: deque[Schedule] = deque()
        self._others: deque[Schedule] = deque()
        self._tries: Counter[object] = Counter()

    def add(self, schedule: Schedule, cut_ins: Iterable[CutIn]) -> None:
        for held_at, site, place, count in cut_ins:
            before = schedule.changes[:count]
            pair = (held_at, site, place.visit, before[-1].deals, schedule.game in "bc")
            is_likely = bool(_names_in(held_at[3]) & _names_in(site[3]))
            if self._tries[pair] < (TRIES_A_PAIR if is_likely else 1) and count < MOST_CHANGES:
                self._tries[pair] += 1
                changes = (*before, Change(place, resumes=True, pause=0))
                waiting = self._likely if is_likely else self._others
                waiting.append(replace(schedule, changes=changes))

    def next(self, random: Random) -> Schedule | None:
        """None about half of the time, to leave room for random schedules."""
        if self._likely and random.random() < 0.5:
            return self._likely.popleft()
        return self._others.popleft() if self._others and random.random() < 0.3 else None


@cache
def _names_in(line: str) -> set[str]:
    """Its attributes or, if it has none, all its words."""
    code = line.partition("#")[0]
    return set(re.findall(r"\.([^\W\d]\w*)", code) or re.findall(r"[^\W\d]\w*", code))
