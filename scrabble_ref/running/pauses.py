"""Real time that counts against no player: a suspension, or a stop at pdb's prompt.

A suspension, as by Ctrl-Z or a paused virtual machine, stops this whole process. The `Heartbeat`
notices it, and every real-time limit is read from its clock, in threads and in processes.

A prompt pauses one game. The player's own thread reports it, through two methods of `pdb.Pdb`
that are wrapped during games in threads. Looking at its stack from outside would be simpler, but
reading the frames of a running thread can crash the interpreter.
"""

import _thread
import math
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple

from scrabble_ref.core.clock import WallClock
from scrabble_ref.game.moves import Move, TimeOut
from scrabble_ref.patches import SharedChange, ThreadMark, wrapping

POLL_INTERVAL = 0.05
"""During a pause, the seconds between looks at whether it has ended."""
STEP_TIME = 0.1
"""A pause lasts this long after the prompt closes, because `next` and `step` open it again."""

BEAT_INTERVAL = 0.05
LONGEST_GAP = 0.1
"""Of the time between two beats, only this much counts, beyond the CPU that the process used."""
SUSPENSION = 0.5
"""A shorter gap may be no more than a busy machine."""

_this_threads_timer = ThreadMark()
_timers_paused: set["PausableTimer"] = set()
_drawing = threading.Lock()


class _Beat(NamedTuple):
    real: float
    cpu: float
    awake: float
    suspensions: int


class Heartbeat:
    """A clock that stands still while this process is suspended.

    While any game runs, a thread notes the time every `BEAT_INTERVAL`. A late beat means that the
    process was not running, unless it used CPU meanwhile, as in a long C call that held the GIL.

    After a suspension, a thread that checks a limit may wake before the beating thread does. So
    readers do not wait to be told: each works out for itself how late the next beat is.
    """

    def __init__(self) -> None:
        self._last = _Beat(time.perf_counter(), time.process_time(), 0.0, 0)
        """Replaced whole, as readers take no lock."""
        self._thread_runs: bool
        self._reset()
        if hasattr(os, "register_at_fork"):  # a fork has none of its parent's threads
            os.register_at_fork(after_in_child=self._reset)

    def now(self) -> float:
        last = self._last
        gap = time.perf_counter() - last.real
        if gap <= LONGEST_GAP or not self._thread_runs:
            return last.awake + gap
        return self._after(last).awake

    def suspensions(self) -> int:
        """How often the process has been suspended while the heartbeat ran."""
        with self._lock:
            return (self._after(self._last) if self._thread_runs else self._last).suspensions

    @contextmanager
    def running(self) -> Iterator[None]:
        user = object()
        with self._lock:
            self._users.add(user)
            if not self._thread_runs:
                real, cpu = time.perf_counter(), time.process_time()
                self._last = _Beat(real, cpu, self.now(), self._last.suspensions)
                _thread.start_new_thread(self._beat, ())  # a Thread could count as a player's
                self._thread_runs = True
        try:
            yield
        finally:
            self._users.discard(user)

    def _beat(self) -> None:
        while True:
            time.sleep(BEAT_INTERVAL)
            with self._lock:
                self._last = self._after(self._last)
                if not self._users:
                    self._thread_runs = False
                    return

    @staticmethod
    def _after(last: _Beat) -> _Beat:
        real, cpu = time.perf_counter(), time.process_time()
        gap, used = real - last.real, max(0.0, cpu - last.cpu)
        suspended = gap > SUSPENSION and used < gap / 10
        awake = last.awake + min(gap, LONGEST_GAP + used)
        return _Beat(real, cpu, awake, last.suspensions + suspended)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._users: set[object] = set()
        self._thread_runs = False


heartbeat = Heartbeat()


class PausableTimer:
    """The heartbeat's time, less the time that one game has spent in the debugger."""

    def __init__(self) -> None:
        self.has_paused = False
        self.around_pause: list[Callable[[], AbstractContextManager[object]]] = []
        """Entered by the thread that is at the prompt. The CPU clock stops charging it."""
        self._cancelled = False
        self._lock = threading.Lock()
        self._prompts = 0
        # The length of all earlier pauses, and the start and end of the latest. Readers take no
        # lock, so the three are replaced together.
        self._pauses = (0.0, -1.0, -1.0)

    def now(self) -> float:
        real = heartbeat.now()
        if not self.has_paused:
            return real
        earlier, start, end = self._pauses
        return real - earlier - max(0.0, min(real, end) - start)

    def is_paused(self) -> bool:
        return self.has_paused and heartbeat.now() < self._pauses[2] and not self._cancelled

    def wait_out_pause(self) -> bool:
        """Return when the game is not paused, and say whether it was."""
        was_paused = self.is_paused()
        while self.is_paused():
            time.sleep(POLL_INTERVAL)
        return was_paused

    def cancel(self) -> None:
        """The game is called off, so nothing need wait for a prompt that may never close."""
        self._cancelled = True

    def follow_this_thread(self) -> None:
        """From now on, a prompt in the calling thread pauses this timer."""
        _this_threads_timer.value = self

    @contextmanager
    def pause(self) -> Iterator[None]:
        with self._lock:
            self.has_paused = True
            self._prompts += 1
            real = heartbeat.now()
            earlier, start, end = self._pauses
            self._pauses = (earlier + min(real, end) - start, real, math.inf)
            _timers_paused.add(self)
        try:
            with ExitStack() as stack:
                for context in self.around_pause:
                    stack.enter_context(context())
                with _drawing:
                    pass  # a picture that was begun before the pause is now whole
                yield
        finally:
            with self._lock:
                self._prompts -= 1
                if not self._prompts:
                    self._pauses = (*self._pauses[:2], heartbeat.now() + STEP_TIME)
                    _timers_paused.remove(self)


class PausableClock(WallClock):
    """During a pause it holds every move back, so that no rival wins while an author is reading."""

    def __init__(self, timer: PausableTimer) -> None:
        super().__init__(timer.now)
        self._is_paused = timer.is_paused

    def timeout(self, deadline: float) -> float:
        # A pause may have ended since next_move() held these back, and nothing else would wake
        # the Referee for them.
        return POLL_INTERVAL if self._arrived or self._is_paused() else super().timeout(deadline)

    def next_move(self, deadline: float) -> Move | TimeOut | None:
        return None if self._is_paused() else super().next_move(deadline)


@SharedChange
def listening_to_pdb() -> AbstractContextManager[None]:
    return wrapping(_this_threads_timer, *_prompts())


@cache
def _prompts() -> list[tuple[object, str, Callable[..., Any]]]:
    """Importing pdb now also keeps a rival from winning while `breakpoint()` imports it."""
    try:
        from pdb import Pdb
    except Exception:  # an author's own code.py or cmd.py can break the import
        return []
    return [(Pdb, "__init__", _paused), (Pdb, "interaction", _paused)]  # starting, and each stop


def _paused(timer: PausableTimer, method: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
    with timer.pause():
        return method(*given, **named)


def is_quit(error: BaseException) -> bool:
    """`quit` raises BdbQuit in bdb. Since Python 3.14, it may call `sys.exit` in pdb instead."""
    modules = [
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    return modules[-1] == ("pdb" if isinstance(error, SystemExit) else "bdb")


@contextmanager
def no_prompt_open() -> Iterator[None]:
    """For a view to draw in. All games share the terminal, so it waits for every game's prompt.

    Looking and drawing are one step, under the lock. Otherwise a prompt could open between the
    two, and the picture would land in the middle of it.
    """
    while True:
        with _drawing:
            paused = [timer for timer in list(_timers_paused) if timer.is_paused()]
            if not paused:
                yield
                return
        paused[0].wait_out_pause()
