"""Measuring the game time of a player that runs in threads of the referee's own process.

Each thread reads its own CPU clock as it enters and leaves a seat call, and is charged what lies
between the calls. A player that never makes a call would never be charged, so the Referee thread
also samples every player from outside whenever it has nothing else to do.

Real time that is not CPU time is sleep, waiting for a core, or waiting for the GIL. Only the first
is the player's doing, so sleep is charged on evidence alone, and errs in the player's favour.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

from scrabble_ref.isolation.linux import procfs

PATIENCE = 0.25
"""Where a thread cannot be read from outside: the seconds before an estimate is charged."""
IDLE_CPU = 0.00005
"""If the rest of the process used less CPU than this between two samples, it was idle."""
IDLE_SHARE = 0.02
"""Once it is idle, it may also use this share of the time, for the referee's own timed waits."""
PUNCTUAL = 0.002
"""Two samples that are further apart than this show that the machine is busy."""


class Window(NamedTuple):
    """The time between two samples."""

    seconds: float
    cpu: float
    """What the whole process used in it, apart from the sampling thread."""
    working: int
    """How many of the game's threads are outside a seat call."""


class _Stretch:
    """One thread's run from one seat call to the next. Only the sampler changes it."""

    def __init__(self, used_before: float) -> None:
        self.used_before = used_before
        self.sampled: float | None = None
        """The CPU used in this stretch as of the last sample, be it read or estimated."""
        self.idle = 0.0
        """For how long the process has been idle, as far as the samples show."""
        self.idle_cpu = 0.0
        """What the process has used in that time, beyond `IDLE_CPU` for each sample."""
        self.started = time.thread_time()


class Stopwatch:
    """The CPU that one thread has used outside seat calls. That thread makes it.

    The thread and the sampler share no lock, as waiting for one would look like sleep. Each writes
    a total of its own, which only grows, and the greater counts. So no CPU is charged twice.
    """

    def __init__(self) -> None:
        self.stretch: _Stretch | None = None
        """None during a seat call."""
        self.used = 0.0
        self.seen = 0.0
        """As `used`, but according to the sampler."""
        self.overcharged = False
        """Whether an estimate has turned out to be too high."""
        self._calls = 1
        self._task = f"self/task/{threading.get_native_id()}"
        readable = hasattr(time, "pthread_getcpuclockid") and self._state()
        self.clock = time.pthread_getcpuclockid(threading.get_ident()) if readable else None

    def stop(self) -> None:
        """A seat call begins, as with `with stopwatch`. Calls may nest."""
        now, stretch = time.thread_time(), self.stretch
        self.stretch = None
        self._calls += 1
        if stretch is not None:
            self.used = stretch.used_before + now - stretch.started
            self.overcharged |= self.clock is None and self.seen > self.used

    def start(self, *exception: object) -> None:
        self._calls -= 1
        if not self._calls:
            self.stretch = _Stretch(max(self.used, self.seen))

    __enter__, __exit__ = stop, start

    def running_for(self) -> float:
        """The CPU used since the last seat call. Only the thread itself may ask."""
        return time.thread_time() - self.stretch.started if self.stretch else 0.0

    def sample(self, stretch: _Stretch, window: Window) -> bool:
        """From outside: bring `seen` up to date, and say whether it slept through `window`."""
        if self.clock is None:
            return self._estimate(stretch, window)
        # Linux shows a thread that waits for the GIL as sleeping too. But reading /proc releases
        # the GIL, which wakes such a thread. From then on it is runnable, or else it has run, and
        # its clock has moved. So the state is read first, and the clock afterwards.
        blocked = self._state() == b"S"
        before, stretch.sampled = stretch.sampled, self.read(stretch)
        return blocked and before is not None and before == stretch.sampled

    def read(self, stretch: _Stretch) -> float | None:
        """From outside: bring `seen` up to date, and return the CPU of `stretch` if it is known."""
        if self.clock is None:
            return None
        try:
            cpu = time.clock_gettime(self.clock) - stretch.started
        except OSError:  # the thread has ended
            return None
        if self.stretch is not stretch:  # the reading may include a part of a seat call
            return None
        self.seen = stretch.used_before + cpu
        return cpu

    def _estimate(self, stretch: _Stretch, window: Window) -> bool:
        """With no clock to read, share the process's CPU among the threads that may have used it.

        A thread that is kept from a core looks just like one that sleeps. So nothing is charged
        until it has been silent for longer than a busy machine would explain.
        """
        if stretch.sampled is None:  # it may have begun in the middle of this window
            stretch.sampled = 0.0
            return False
        stretch.sampled += window.cpu / window.working
        self.seen = max(self.seen, stretch.used_before + stretch.sampled - PATIENCE)
        if window.cpu < IDLE_CPU or stretch.idle_cpu + window.cpu < IDLE_SHARE * stretch.idle:
            stretch.idle += window.seconds
            stretch.idle_cpu += max(0.0, window.cpu - IDLE_CPU)
        else:
            stretch.idle = stretch.idle_cpu = 0.0
        return stretch.idle > PATIENCE

    def _state(self) -> bytes:
        """R for runnable, S for sleeping. Empty if there is no /proc."""
        return procfs.read(f"{self._task}/stat").rpartition(b") ")[2][:1]


class ThreadMeter:
    """One player's game time: the CPU of all its threads, and the time that they all slept."""

    def __init__(self) -> None:
        self.slept = 0.0
        self.may_have_slept = False
        """True also for sleep that was too short to be charged."""
        self.threads = 0
        """How many threads have been timed."""
        self._stopwatches: dict[threading.Thread, Stopwatch] = {}
        self._lock = threading.Lock()
        """Held to add or remove a stopwatch, and to add them up."""
        self._ended = 0.0
        self._charged = 0.0

    def stopwatch(self) -> Stopwatch | None:
        """The calling thread's, if it has one."""
        return self._stopwatches.get(threading.current_thread())

    def add_this_thread(self) -> Stopwatch:
        stopwatch = Stopwatch()
        with self._lock:
            self._stopwatches[threading.current_thread()] = stopwatch
            self.threads += 1
        stopwatch.start()
        return stopwatch

    @contextmanager
    def timing_this_thread(self) -> Iterator[None]:
        """Charge the player for a thread of its own, or for a job in a pool."""
        stopwatch = self.add_this_thread()
        try:
            yield
        finally:
            stopwatch.stop()
            with self._lock:
                del self._stopwatches[threading.current_thread()]
                self._ended += max(stopwatch.used, stopwatch.seen)

    def off_the_clock(self) -> AbstractContextManager[None]:
        """If the calling thread is one of this player's, it is not charged meanwhile."""
        return self.stopwatch() or nullcontext()

    def why_inexact(self) -> str | None:
        if self.threads > 1:
            return "has threads of its own"
        if self.may_have_slept:
            return "seems to sleep, or to wait for something other than its seat"
        with self._lock:
            overcharged = any(each.overcharged for each in self._stopwatches.values())
        return "works for long without calling its seat" if overcharged else None

    def working(self) -> list[tuple[Stopwatch, _Stretch]]:
        with self._lock:
            living = [each for thread, each in self._stopwatches.items() if thread.is_alive()]
        return [(each, stretch) for each in living if (stretch := each.stretch)]

    def sample(self, window: Window) -> None:
        working = self.working()
        window = window._replace(working=max(window.working, 1))  # one may have begun since
        asleep = [stopwatch.sample(stretch, window) for stopwatch, stretch in working]
        if asleep and all(asleep):
            self.slept += window.seconds
            self.may_have_slept = True
        elif window.seconds < PUNCTUAL and any(stretch.idle for _, stretch in working):
            self.may_have_slept = True

    def lap(self) -> float:
        """The game time since the last lap."""
        if self.threads > 1:  # a worker may have found the board that this thread hands in
            for stopwatch, stretch in self.working():
                stopwatch.read(stretch)
        with self._lock:
            cpu = sum(max(each.used, each.seen) for each in self._stopwatches.values())
            lap = max(0.0, cpu + self._ended + self.slept - self._charged)
            self._charged += lap
        return lap
