"""A lane for each thread: its spans of work and of waiting, and the arrows between lanes.

Times are microseconds of `time.perf_counter`, which is the same in every process of a machine.
"""

import linecache
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from scrabble_ref.formatting import printable

WORK = -1
"""In place of the number of a wait's cause."""
MOST_THREADS = 100
"""For each player."""
SPANS_A_ROUND = 300
"""After this many of one player's, short spans are merged."""
ARROWS_A_ROUND = 30
MOST_CAUSES = 1000
LONGEST_TEXT = 120

Kind = Literal["tile", "board", "pass", "item", "refused"]


class Span(NamedTuple):
    """Work, a wait or, if it has some of each, many short spans that have been merged."""

    start: int
    end: int
    work: int
    cpu: int
    """Less than `work` if the thread was kept from running. -1 if it could not be read."""
    waits: int
    cause: int
    round: int
    """Of the rack that the thread was working on."""


class Arrow(NamedTuple):
    kind: Kind
    round: int
    source: int
    sent: int
    target: int
    received: int


class Thread(NamedTuple):
    id: int
    name: str
    spans: list[Span]
    is_alive: bool
    """If so, its last span was cut off by the end of the recording."""


class Trace(NamedTuple):
    """All that was recorded of one player in one process, or of the Referee, as plain data."""

    threads: list[Thread]
    arrows: list[Arrow]
    causes: list[tuple[str, str, str]]
    """What a wait was for, the author's file and line, and the code on that line."""
    threads_left_out: int
    arrows_left_out: int


def now() -> int:
    return time.perf_counter_ns() // 1000


def shown(text: str) -> str:
    return printable(text[:LONGEST_TEXT])


class Group:
    """The lanes of one player, or the Referee's one. They share the bounds."""

    def __init__(self) -> None:
        self.round = 0
        """Of the newest tile that any of them has taken."""
        self.lanes: list[Lane] = []
        self.spans_in: Counter[int] = Counter()
        self.threads_started = 0
        self._arrows: list[Arrow] = []
        self._arrows_in: Counter[int] = Counter()
        self._causes = {("something else", "", 0): 0}
        self._numbers = count(1)

    def number_of(self, cause: tuple[str, str, int]) -> int:
        if cause not in self._causes and len(self._causes) < MOST_CAUSES:
            self._causes.setdefault(cause, next(self._numbers))
        return self._causes.get(cause, 0)

    def add_arrow(self, arrow: Arrow, *, always: bool = False) -> None:
        """`always` is for what the game itself limits to a few in each round."""
        self._arrows_in[self.round] += not always
        if always or self._arrows_in[self.round] <= ARROWS_A_ROUND:
            self._arrows.append(arrow)

    def trace(self) -> Trace:
        """Some of the threads may still be running, so each collection is copied first."""
        threads = [lane.so_far() for lane in self.lanes[:]]
        numbered = self._causes.copy()
        causes = [("", "", "")] * (max(numbered.values()) + 1)
        for (what, file, line), number in numbered.items():
            place = f"{Path(file).name}, line {line}" if file else ""
            causes[number] = shown(what), shown(place), shown(linecache.getline(file, line).strip())
        unfollowed = max(0, self.threads_started - MOST_THREADS)
        left_out = sum(max(0, n - ARROWS_A_ROUND) for n in list(self._arrows_in.values()))
        return Trace(threads, self._arrows[:], causes, unfollowed, left_out)


class Lane:
    """One thread's spans. That thread makes it, and alone changes it."""

    _ids = count()

    def __init__(self, group: Group, round: int = 0) -> None:
        self.id, self.name = next(self._ids), threading.current_thread().name
        self.group = group
        self.round = round
        self.takes_tiles = False
        self.origin = ("", 0)
        """The author's line that gave the thread its work, for when none is on its own stack."""
        self._spans: list[Span] = []
        self._open: tuple[int, int, int] | None = (now(), time.thread_time_ns() // 1000, WORK)
        """When the present span began, the CPU used by then, and its cause."""
        self._cpu_clock: int | None = None
        if hasattr(time, "pthread_getcpuclockid"):
            self._cpu_clock = time.pthread_getcpuclockid(threading.get_ident())
        group.lanes.append(self)

    def is_working(self) -> bool:
        return self._open is not None and self._open[2] == WORK

    def begin(self, cause: int | None) -> None:
        """End the present span and begin another or, with None, end the lane."""
        moment, cpu = now(), time.thread_time_ns() // 1000
        ended, self._open = self._open, None if cause is None else (moment, cpu, cause)
        if ended:
            self._add(self._span(*ended, moment, cpu))

    def turn_to(self, round: int) -> None:
        """From now on the thread works on the rack of `round`, if that is a newer one."""
        if round > self.round:
            if self.is_working():
                self.begin(WORK)
            self.round = round

    def was_working_on(self, round: int) -> None:
        """A worker's board shows which rack it had, and so corrects what has been inferred."""
        self.round = round
        for at in reversed(range(len(self._spans))):
            if self._spans[at].round <= round:
                break
            self._spans[at] = self._spans[at]._replace(round=round)

    def so_far(self) -> Thread:
        """For any thread to call."""
        spans, unfinished, cpu = self._spans[:], self._open, None
        if unfinished and self._cpu_clock is not None:
            with suppress(OSError):  # the thread has just ended
                cpu = time.clock_gettime_ns(self._cpu_clock) // 1000
        if unfinished:
            spans.append(self._span(*unfinished, now(), cpu))
        return Thread(self.id, shown(self.name), spans, unfinished is not None)

    def _span(self, start: int, cpu_then: int, cause: int, end: int, cpu: int | None) -> Span:
        if cause != WORK:
            return Span(start, end, 0, 0, 1, cause, self.round)
        used = -1 if cpu is None else max(0, cpu - cpu_then)
        return Span(start, end, end - start, used, 0, WORK, self.round)

    def _add(self, new: Span) -> None:
        excess = self.group.spans_in[self.group.round] - SPANS_A_ROUND
        if excess > 0 and self._spans:
            # What counts as short doubles with every 20 spans more, so their number is bounded.
            old, short = self._spans[-1], 2000 << excess // 20
            may_grow = (old.waits and old.work) or old.end - old.start < short
            is_alike = old.round == new.round or excess > SPANS_A_ROUND
            if may_grow and is_alike and new.end - new.start < short:
                sums = (old.work + new.work, old.cpu + new.cpu, old.waits + new.waits)
                cause = new.cause if new.waits else old.cause
                self._spans[-1] = Span(old.start, new.end, *sums, cause, new.round)
                return
        self.group.spans_in[self.group.round] += 1
        self._spans.append(new)
