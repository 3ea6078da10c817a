"""Telling a loop that spins from a loop that works.

A loop works if something changes from one turn to the next. If two turns leave all the same, the
loop is suspect, and its thread runs on alone. A loop that is still the same hundreds of turns
later can be ended only by another thread. So it waits, and it does so without blocking.
"""

import asyncio
import random
from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from types import CoroutineType, FrameType, GeneratorType, ModuleType
from typing import Any

from scrabble_ref.races.scheduler import SLICE, ScheduledThread, Site, scheduler
from scrabble_ref.races.stuck import attributes_of, suspended_in

FIRST_LOOK = 8
LOOK_EVERY = 256
TURNS_ALONE = 200
_DEPTH = 3
_MOST_ITEMS = 100


@dataclass
class _Loop:
    turns: int = 0
    state: object = None
    kept: list[object] = field(default_factory=list)
    """The objects whose ids are in `state`. If one were freed, another might get its id."""
    time: float = 0.0


class SpinWatch:
    def __init__(self, generator: random.Random) -> None:
        self._generators = [generator, vars(random)["_inst"]]
        self._loops: dict[ScheduledThread, dict[Site, _Loop]] = {}

    def forget(self, thread: ScheduledThread) -> None:
        """It has blocked, so none of its loops is a busy one so far."""
        self._loops.pop(thread, None)

    def enter(self, site: Site) -> None:
        self._loops.get(scheduler.current, {}).pop(site, None)

    def turn(self, site: Site, counters: tuple[str, ...], frame: FrameType) -> bool:
        """Whether the loop has now been shown to spin."""
        loops = self._loops.setdefault(scheduler.current, {})
        loop = loops.get(site) or loops.setdefault(site, _Loop())
        loop.turns += 1
        since_look = (loop.turns - FIRST_LOOK) % LOOK_EVERY
        if since_look == 0:
            loop.state = self._state(frame, counters, loop.kept)
            loop.time = scheduler.now
        elif loop.state is None:
            return False
        elif since_look in (1, TURNS_ALONE):
            is_same = loop.state == self._state(frame, counters, loop.kept)
            if not is_same or since_look == TURNS_ALONE:
                loop.state, loop.kept = None, []
                return is_same
        else:  # it runs alone, and in no time, so that it makes no other thread late
            scheduler.now, scheduler.slice_ends = loop.time, scheduler.lines + SLICE
        return False

    def _state(self, frame: FrameType, counters: tuple[str, ...], kept: list[object]) -> object:
        def summary(value: Any, depth: int) -> object:
            """It is made of plain values, so that comparing two runs no code of the author's."""
            kind = type(value)
            if kind in (int, float, str, bytes, bool):
                return value
            if kind is random.Random:
                return value.getstate()
            if depth and kind is dict:
                items = (v for k, v in value.items() if type(k) is not str or k not in counters)
                return len(value), [summary(v, depth - 1) for v in islice(items, _MOST_ITEMS)]
            if depth and kind in (list, tuple, set, deque):
                return len(value), [summary(v, depth - 1) for v in islice(value, _MOST_ITEMS)]
            kept.append(value)
            if depth and kind in (GeneratorType, CoroutineType):
                return id(value), [summary(dict(f.f_locals), depth) for f in suspended_in(value)]
            if depth and not issubclass(kind, (type, ModuleType)):
                return id(value), summary(attributes_of(value), depth)
            return id(value)

        thread, loop = scheduler.current, asyncio._get_running_loop()
        tasks = [task.get_coro() for task in asyncio.all_tasks(loop)] if loop else []
        shared = {name: value for name, value in frame.f_globals.items() if name[:2] != "__"}
        progress = [thread.clock_reads, thread.ranges, *self._generators]
        return [summary(each, _DEPTH) for each in (dict(frame.f_locals), shared, tasks, progress)]
