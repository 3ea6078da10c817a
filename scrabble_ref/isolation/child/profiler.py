"""Timing a Python player's functions, inside its own process, for `check --profile`.

cProfile will not do. From Python 3.12 a process can have only one, which mixes up the calls of
different threads. `sys.setprofile` is for one thread in every version, so each thread gets a
`_ThreadProfiler`, which Python tells of every call and return. It reads the thread's CPU clock,
and so a wait counts for nothing. The time between two events goes to:

- the function that is running, if the author wrote it;
- else the library function that the author called, as what that does inside is no help to them;
- nobody, if it is spent in the referee: in `seat.submit`, say.
"""

import concurrent.futures.thread as thread_pool
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.core.function_player import FunctionPlayer, Player, Turn
from scrabble_ref.isolation.host import thread_time_is_fine
from scrabble_ref.isolation.profiles import FunctionTime, Profile, Timings, summed

_PACKAGE = Path(__file__).resolve().parents[2]
_FOR_PLAYERS = [_PACKAGE / name for name in ("game", "solver", "words")]
"""The parts of this package that a player uses as a library."""
_STARTERS = (threading.Thread.run.__code__, thread_pool._WorkItem.run.__code__)
"""These call what the player gave them, which may be a library's function, such as `solve`."""
_sleep = time.sleep

_CALLS = 500
_EMPTY_LOOPS = """
def nothing(): pass
def python(calls):
    for _ in range(calls): nothing()
def built_in(calls):
    for _ in range(calls): len("")
"""


@cache
def _owner(file: str) -> Origin:
    """As `origin_of`, but by whose time it is: the solver, say, counts as a library."""
    if file.startswith("<"):  # built into Python, or generated, as a dataclass's methods are
        return Origin.PYTHON
    if origin_of(file) is Origin.AUTHOR:
        return Origin.AUTHOR
    path = Path(file).resolve()
    if origin_of(file) is Origin.LIBRARY or any(map(path.is_relative_to, _FOR_PLAYERS)):
        return Origin.LIBRARY
    return Origin.REFEREE if path.is_relative_to(_PACKAGE) else Origin.PYTHON


@dataclass
class _Tally:
    """One function's figures, in one thread."""

    code: CodeType
    calls: int = 0
    own_time: float = 0.0
    total_time: float = 0.0
    depth: int = 0
    """How many calls of it are under way. Only the outermost adds to `total_time`."""
    entered_at: float = 0.0

    def figures(self, now: float) -> FunctionTime:
        code = self.code
        name, file, line = code.co_qualname, Path(code.co_filename).name, code.co_firstlineno
        if "importlib._bootstrap" in file:
            name, file, line = "import", "", 0
        # Taking off the overhead, which is an estimate, can leave less than nothing.
        own = max(0.0, self.own_time)
        total = max(own, self.total_time + (now - self.entered_at if self.depth else 0.0))
        return FunctionTime(name[-60:], file[-40:], line, self.calls, own, total)


class _Overhead(NamedTuple):
    """The seconds that one event adds to the player's time, although the clock is stopped."""

    python: float = 0.0
    built_in: float = 0.0


class _ThreadProfiler:
    def __init__(self, clock: Callable[[], float], overhead: _Overhead) -> None:
        self.tallies: dict[int, _Tally] = {}
        """By the id of the code: two functions in different files can have equal code."""
        self.counted = 0.0
        self._clock = clock
        self._python_overhead, self._built_in_overhead = overhead
        self._stack: list[tuple[_Tally | None, bool]] = []
        """For each call: whose time it is, and whether it is that function's own call."""
        self._since = clock()
        self._fell_asleep = 0.0

    def on_event(self, frame: FrameType, event: str, built_in: object) -> None:
        # A built-in function's time is its caller's, so the clock, which is slow, is not read.
        if event[1] == "_" and built_in is not _sleep:  # c_call, c_return or c_exception
            self._since += self._built_in_overhead
            return
        spent = self._clock() - self._since - self._python_overhead
        if event == "c_call":
            self._fell_asleep = time.perf_counter()
        elif event[1] == "_":  # a sleep uses no CPU, but the game's clock charges for it
            spent = time.perf_counter() - self._fell_asleep
        tally, is_own_call = self._stack[-1] if self._stack else (None, False)
        if tally is not None:
            tally.own_time += spent
            self.counted += spent
        if event == "call":
            self._enter(frame, tally)
        elif event == "return" and self._stack:
            self._stack.pop()
            if tally is not None and is_own_call:
                tally.depth -= 1
                if not tally.depth:
                    tally.total_time += self.counted - tally.entered_at
        self._since = self._clock()

    def _enter(self, frame: FrameType, callers: _Tally | None) -> None:
        code = frame.f_code
        owner = _owner(code.co_filename)
        if owner is Origin.REFEREE:
            self._stack.append((None, False))
        elif owner is Origin.AUTHOR or _is_called_by_author(frame, owner):
            if (tally := self.tallies.get(id(code))) is None:
                tally = self.tallies[id(code)] = _Tally(code)
            if not tally.depth:
                tally.entered_at = self.counted
            tally.calls += 1
            tally.depth += 1
            self._stack.append((tally, True))
        else:
            self._stack.append((callers, False))

    def take_figures(self) -> list[FunctionTime]:
        """The figures so far. The thread may still be running, so its dict is not looped over."""
        tallies, self.tallies = self.tallies, {}
        return [tally.figures(self.counted) for tally in list(tallies.values())]


def _is_called_by_author(frame: FrameType, owner: Origin) -> bool:
    if frame.f_back is None:
        return False
    caller = frame.f_back.f_code
    if owner is Origin.LIBRARY and (caller is _STARTERS[0] or caller is _STARTERS[1]):
        return True
    return _owner(caller.co_filename) is Origin.AUTHOR


class Profiler:
    """Times the thread that makes it, and every thread that is started afterwards."""

    def __init__(self) -> None:
        # Windows counts a thread's CPU in steps of 16 ms, which is longer than most rounds.
        self._clock = time.thread_time if thread_time_is_fine() else time.perf_counter
        self._overhead = _measure_overhead(self._clock)
        self._threads: list[_ThreadProfiler] = []
        self._setup = Timings(0.0, [])
        threading.setprofile(self._follow_this_thread)
        self._follow_this_thread()

    def _follow_this_thread(self, *_event: object) -> None:
        thread = _ThreadProfiler(self._clock, self._overhead)
        self._threads.append(thread)
        sys.setprofile(thread.on_event)

    def following(self, player: Player) -> Player:
        """The same player, but still timed after it has been interrupted.

        The signal for a new tile raises `Interrupted` at any line. If that line is in `on_event`,
        Python turns profiling off. So it is turned on again for the next rack.
        """
        if not isinstance(player, FunctionPlayer):
            return player

        def take_turn(turn: Turn) -> object:
            if sys.getprofile() is None:
                self._follow_this_thread()
            return player.function(turn)

        return FunctionPlayer(take_turn, player.setup)

    def end_set_up(self) -> None:
        self._setup = self._take_timings()

    def end_game(self) -> Profile:
        return Profile(1, self._setup.shortened(), self._take_timings().shortened())

    def _take_timings(self) -> Timings:
        sys.setprofile(None)
        timings = summed(f for thread in list(self._threads) for f in thread.take_figures())
        self._follow_this_thread()
        return timings


def _measure_overhead(clock: Callable[[], float]) -> _Overhead:
    """Without this, a small function that is called often would seem slower than it is."""
    # Compiled under a name of their own, so that they are timed as an author's functions are.
    loops: dict[str, Any] = {}
    exec(compile(_EMPTY_LOOPS, "overhead.py", "exec"), loops)

    def per_event(loop: Callable[[int], None]) -> float:
        started = clock()
        loop(_CALLS)
        unprofiled = clock() - started
        thread = _ThreadProfiler(clock, _Overhead())
        sys.setprofile(thread.on_event)
        loop(_CALLS)
        sys.setprofile(None)
        return max(0.0, thread.counted - unprofiled) / (2 * _CALLS)

    # The least of several tries, as whatever else the machine does can only add to one.
    return _Overhead(
        *(min(per_event(loops[name]) for _ in range(10)) for name in _Overhead._fields)
    )
