"""Running threads one at a time, in an order that we choose, on a virtual clock.

The threads are real, but each waits on a real lock of its own, its `turn`. Only the `current`
thread runs. To switch, it releases another's turn and waits on its own, so nothing here needs any
other lock.

Left alone, a thread runs until it blocks or has used up a time slice, and threads take turns in
the order in which they became ready. An `Observer` changes that order by pausing a thread.

Time passes only when a line is run, or when every thread is blocked: it then jumps to the next
time-out. So a sleep takes no real time.
"""

import math
import sys
from _thread import allocate_lock, start_new_thread
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

Site = tuple[str, int, str, str]
"""A place in the author's code: the file's name, the line, the function, and the line's text."""
NOWHERE: Site = ("", 0, "", "")

LINE_TIME = 1e-6
SLICE = 100
"""The lines that a thread may run before the next one gets a turn."""
EVEN_SLICES = 20
"""After this many, each slice takes longer than the last. Otherwise a search that works until its
half second is up would run half a million lines in every round."""
LONGEST_SLICE = 0.01
SHORTEST_WAIT = 0.0001
LONGEST_YIELD = EVEN_SLICES * SLICE * LINE_TIME


class Stopped(BaseException):
    """The run is over. It unwinds a thread, and is raised again at each line if it is caught."""


@dataclass(eq=False)
class Pool:
    first_used_at: str


class ScheduledThread:
    def __init__(self, number: int, name: str) -> None:
        self.number = number
        self.name = name
        self.ident = 0
        self.turn = allocate_lock()
        self.turn.acquire()
        self.has_ended = False
        self.waiting_for: object = None
        """What it is blocked on: a Lock, a thread that it joins, `SLEEP` or `PAUSE`."""
        self.deadline = math.inf
        self.has_timed_out = False
        self.frame: FrameType | None = None
        """Where it is while another thread runs."""
        self.site = NOWHERE
        self.visits: dict[int, int] = {}
        """How often it has reached each line number. The observer may clear this."""
        self.lines = 0
        self.acquisitions = 0
        self.clock_reads = 0
        self.ranges = 0
        self.pool: Pool | None = None


SLEEP, PAUSE = object(), object()


class Observer:
    """Each method is called in the thread that has the turn."""

    def on_line(self, thread: ScheduledThread, visit: int) -> None:
        """The thread is about to run `thread.site`, for the `visit`th time."""

    def on_loop(self, site: Site) -> None:
        """The current thread is about to enter a `while` loop."""

    def on_turn(self, site: Site, counters: tuple[str, ...], frame: FrameType) -> None:
        """It is about to test that loop's condition. The loop only adds to its `counters`."""

    def on_slice(self, thread: ScheduledThread) -> None:
        """The thread has run a whole time slice without blocking."""

    def on_block(self, thread: ScheduledThread) -> None: ...

    def on_time_out(self, thread: ScheduledThread, target: object, seconds: float) -> None: ...

    def on_start(self, thread: ScheduledThread) -> None:
        """The current thread has started this one."""

    def on_end(self, thread: ScheduledThread) -> None: ...

    def on_error(self, error: BaseException, *, escaped: bool) -> None:
        """It has `escaped` a thread or a callback. If not, it is kept in a future or a task."""


class Scheduler:
    def __init__(self) -> None:
        self.runs = 0
        self._reset(Observer())

    def _reset(self, observer: Observer) -> None:
        self.observer = observer
        self.now = 0.0
        self.lines = 0
        self.slices = 0
        """Whole ones. The observer may set this to 0, and time then passes evenly again."""
        self.slice_ends = SLICE
        self.current = ScheduledThread(0, "start_competition")
        self.threads = [self.current]
        self.ready: deque[ScheduledThread] = deque()
        self.paused: list[ScheduledThread] = []
        self.is_stopping = False
        self._blocked: list[ScheduledThread] = []
        self._yielding: list[ScheduledThread] = []

    def run(self, main: Callable[[], object], observer: Observer) -> None:
        """Call `main` as the first thread. Return once all have ended, or after `stop`."""
        self._reset(observer)
        self.runs += 1
        first = self.current
        with suppress(Stopped):
            main()
            self._end(first)
            self.block(first)  # nothing wakes it, so this ends once no thread can run
        first.has_ended = self.is_stopping = True
        for thread in self.threads:
            if not thread.has_ended:
                self._switch_to(thread)

    def stop(self) -> None:
        self.is_stopping = True
        raise Stopped

    def start(self, function: Callable[[], object], name: str) -> ScheduledThread:
        """The new thread is ready, and the current one goes on."""
        if self.is_stopping:
            raise Stopped
        namesakes = sum(other.name.partition(" #")[0] == name for other in self.threads)
        thread = ScheduledThread(len(self.threads), name + f" #{namesakes + 1}" * (namesakes > 0))
        thread.ident = start_new_thread(self._live, (thread, [function]))
        self.threads.append(thread)
        self.ready.append(thread)
        return thread

    def _live(self, thread: ScheduledThread, function: list[Callable[[], object]]) -> None:
        thread.turn.acquire()
        # It is popped, so that what it holds is freed while this thread still has the turn.
        with suppress(Stopped):
            if not self.is_stopping:
                function.pop()()
        self._end(thread)
        self.current = self._next()
        self.slice_ends = self.lines + SLICE
        self.current.turn.release()

    def _end(self, thread: ScheduledThread) -> None:
        thread.has_ended = True
        if not self.is_stopping:
            self.wake_all(thread)
            self.observer.on_end(thread)

    def reach(self, site: Site, value: Any = None) -> Any:
        """A switch point. It returns `value`, so that it can stand inside an expression."""
        if self.is_stopping:
            raise Stopped
        thread = self.current
        thread.site = site
        thread.visits[site[1]] = visit = thread.visits.get(site[1], 0) + 1
        thread.lines += 1
        self.lines += 1
        self.now += LINE_TIME
        self.observer.on_line(thread, visit)
        if self.lines >= self.slice_ends:
            self.slices += 1
            if self.slices > EVEN_SLICES:
                self.now += min(LONGEST_SLICE, SLICE * LINE_TIME * (self.slices - EVEN_SLICES))
            self.observer.on_slice(thread)
            self._wake_due()
            self.ready.append(thread)
            self._switch()
        return value

    def count(self, numbers: Any) -> Any:
        """The current thread has made a `range`, which shows that it is at work."""
        self.current.ranges += 1
        return numbers

    def enter_loop(self, site: Site) -> None:
        self.observer.on_loop(site)

    def turn_loop(self, site: Site, counters: tuple[str, ...]) -> None:
        self.reach(site)
        self.observer.on_turn(site, counters, sys._getframe(1))

    def hand_over(self, thread: ScheduledThread) -> None:
        """Let a thread that is ready run now. The current one comes next."""
        self.ready.remove(thread)
        self.ready.extendleft([self.current, thread])
        self._switch()

    def pause(self, seconds: float) -> None:
        """Hold the current thread back. With 0, that is until no other thread is ready."""
        thread = self.current
        self.paused.append(thread)
        if not seconds:
            self._yielding.append(thread)
        self._wait(PAUSE, seconds or LONGEST_YIELD)
        self.paused.remove(thread)

    def block(self, target: object, timeout: float | None = None) -> bool:
        """Wait until another thread calls `wake`, and return True, or until the time-out."""
        thread = self.current
        was_woken = self._wait(target, math.inf if timeout is None else max(timeout, SHORTEST_WAIT))
        if not was_woken:
            self.observer.on_time_out(thread, target, timeout or 0.0)
        return was_woken

    def _wait(self, target: object, seconds: float) -> bool:
        if self.is_stopping:
            raise Stopped
        thread = self.current
        thread.waiting_for, thread.deadline = target, self.now + seconds
        self._blocked.append(thread)
        if target is not PAUSE and not thread.has_ended:
            self.observer.on_block(thread)
        self._switch()
        return not thread.has_timed_out

    def waiters(self, target: object) -> list[ScheduledThread]:
        return [thread for thread in self._blocked if thread.waiting_for is target]

    def wake(self, thread: ScheduledThread, *, timed_out: bool = False) -> None:
        self._blocked.remove(thread)
        if thread in self._yielding:
            self._yielding.remove(thread)
        thread.waiting_for, thread.deadline, thread.has_timed_out = None, math.inf, timed_out
        self.ready.append(thread)

    def wake_all(self, target: object) -> None:
        for thread in self.waiters(target):
            self.wake(thread)

    def _wake_due(self) -> None:
        for thread in [thread for thread in self._blocked if thread.deadline <= self.now]:
            self.wake(thread, timed_out=True)

    def _next(self) -> ScheduledThread:
        self._wake_due()
        if not self.ready and self._yielding:
            self.wake(self._yielding[0])
        elif not self.ready:
            earliest = min((thread.deadline for thread in self._blocked), default=math.inf)
            if earliest < math.inf:
                self.now = earliest
                self._wake_due()
        self.is_stopping |= not self.ready
        return self.threads[0] if self.is_stopping else self.ready.popleft()

    def _switch(self) -> None:
        self._switch_to(self._next())
        if self.is_stopping:
            raise Stopped

    def _switch_to(self, thread: ScheduledThread) -> None:
        previous, self.current = self.current, thread
        self.slice_ends = self.lines + SLICE
        if thread is not previous:
            previous.frame = sys._getframe(1)
            thread.turn.release()
            previous.turn.acquire()
            previous.frame = None


scheduler = Scheduler()
"""The standard library is changed for the whole process, so there is only one."""
