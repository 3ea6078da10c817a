"""Noting what happens in a trial, and cutting that down to the few steps that matter."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby, takewhile
from pathlib import PurePath
from types import FrameType
from typing import NamedTuple

from scrabble_ref.races.findings import REFEREE, Step
from scrabble_ref.races.library import authors_frame
from scrabble_ref.races.schedule import LAST_VISIT
from scrabble_ref.races.scheduler import NOWHERE, ScheduledThread, Site
from scrabble_ref.races.stuck import awaited

MOST_STEPS = 24
MOST_THREADS = 4
HELD_UP = "is held up"
_SAY_NOTHING = ("", "while True:")
_TAKES_A_LOCK = re.compile(r"^with [\w.]+(, [\w.]+)*:|\.acquire\(")
_LEAD_IN = 3
"""Lines that are shown before the step at which the story begins."""


class Moment(NamedTuple):
    thread: str
    site: Site = NOWHERE
    note: str = ""


class Story:
    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self.first_change: int | None = None
        """The index of the moment at which the schedule first left the plain one."""
        self.latest: dict[str, int] = {}
        """The index of each thread's last moment."""
        self._sites: dict[tuple[str, int], Site] = {}

    def reached(self, thread: ScheduledThread) -> None:
        self._sites[thread.site[:2]] = thread.site
        self.note(thread, "")

    def note(self, thread: ScheduledThread, note: str, site: Site | None = None) -> None:
        self.latest[thread.name] = len(self.moments)
        self.moments.append(Moment(thread.name, site or thread.site, note))

    def announce(self, note: str) -> None:
        self.moments.append(Moment(REFEREE, NOWHERE, note))

    def begin(self) -> None:
        if self.first_change is None:
            self.first_change = len(self.moments) - 1

    def blocked(self, thread: ScheduledThread, frame: FrameType) -> None:
        site = self.locate(thread, frame)
        if site[1] and thread.visits.get(site[1], 0) <= LAST_VISIT:
            moment = Moment(thread.name, site, f"waits for {awaited(thread, frame)}")
            if moment != self.moments[self.latest.get(thread.name, 0)]:  # or it only polls
                self.note(thread, moment.note)

    def ended(self, thread: ScheduledThread) -> None:
        if thread.pool is None:
            self.note(thread, "ends", NOWHERE)

    def locate(self, thread: ScheduledThread, frame: FrameType | None) -> Site:
        """Its last switch point may have been in a call that has returned since."""
        own = authors_frame(frame)
        if own is None:
            thread.site = NOWHERE
        elif own.f_lineno != thread.site[1]:
            thread.site = self.site_at(own, own.f_lineno)
        return thread.site

    def site_at(self, frame: FrameType, line: int) -> Site:
        """That of the statement which holds the line."""
        code = frame.f_code
        file = PurePath(code.co_filename).name
        earlier = (self._sites.get((file, n)) for n in range(line, code.co_firstlineno - 1, -1))
        return next(filter(None, earlier), (file, line, code.co_name, ""))

    def trace(self, start: int, end: int, threads: Collection[str]) -> list[Step]:
        """Of `moments[start:end]`. With no `threads`, it is of those that matter most."""
        earlier = reversed(self.moments[:start] if self.moments[start].thread != REFEREE else [])
        this_round = [*takewhile(lambda moment: moment.thread != REFEREE, earlier)][::-1]
        lead_in = _merged([m for m in this_round if m.thread == self.moments[start].thread])
        story = [*lead_in[-_LEAD_IN:], *self.moments[start:end]]
        story = [moment for moment in story if moment.note or moment.site[3] not in _SAY_NOTHING]
        columns = {REFEREE, *(threads or _leading(story))}
        story = [moment for moment in story if moment.thread in columns]
        # A function that neither waits nor is paused, and that shares nothing, is part of a search.
        eventful = {moment.site[2] for moment in story if moment.note}
        story = _merged([m for m in story if m.site[2] in eventful or "self." in m.site[3]])
        for first, last in ((8, 8), (3, 4), (2, 3), (1, 2), (0, 1)):
            if len(shown := _trimmed(story, first, last)) <= MOST_STEPS:
                break
        else:
            half, extra = MOST_STEPS // 2, len(shown) - MOST_STEPS + 1
            shown[half : half + extra] = [Moment(REFEREE, note=f"{extra} steps are left out")]
        return [Step(thread, site[0], site[1], site[3], note) for thread, site, note in shown]


def _leading(moments: Sequence[Moment]) -> list[str]:
    """The thread of the last step, those that were held up, and then the latest to have run."""
    latest = [moment.thread for moment in reversed(moments) if moment.thread != REFEREE]
    held = [moment.thread for moment in moments if moment.note.startswith(HELD_UP)]
    return [*dict.fromkeys([*latest[:1], *held, *latest])][:MOST_THREADS]


def _merged(moments: Sequence[Moment]) -> list[Moment]:
    """A line has several switch points, and may have several notes. It becomes one step."""
    merged: list[Moment] = []
    for (thread, site), same in groupby(moments, lambda moment: moment[:2]):
        notes = dict.fromkeys(moment.note for moment in same if moment.note)
        # A thread that is held up at a line, as a tile comes, has not run that line yet.
        if merged[-2:-1] == [Moment(thread, site)] and merged[-1].thread == REFEREE:
            del merged[-2]
        merged.append(Moment(thread, site, ", then ".join(notes)))
    return merged


def _trimmed(moments: Sequence[Moment], first: int, last: int) -> list[Moment]:
    """Of each thread's turn: the `first` and `last` few steps, those that tell, and none twice."""
    kept = []
    for _, group in groupby(moments, lambda moment: moment.thread):
        turn = list(dict.fromkeys(reversed(list(group))))[::-1]
        for at, moment in enumerate(turn):
            is_telling = moment.note or _TAKES_A_LOCK.search(moment.site[3])
            if is_telling or not first <= at < len(turn) - last:
                kept.append(moment)
    return kept
