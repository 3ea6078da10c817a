"""Putting the standard library on the scheduler. Nothing undoes it, so it needs its own process.

Only the bottom layer is replaced: a lock, a thread's `start`, `join` and `is_alive`, the clocks,
and an event loop with no sockets. Python has `RLock` and `SimpleQueue` in plain Python too, and
builds `Condition`, `Event`, `Queue`, `Timer` and pools on all these, so those work unchanged. That
rests on private names, which is why the tests play each of them.

Whatever else differs from run to run is fixed: random numbers, the number of cores, and the order
of a set of futures or threads.
"""

import _thread
import asyncio
import builtins
import concurrent.futures.thread
import functools
import itertools
import logging
import os
import queue
import random
import sys
import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from pathlib import PurePath
from types import FrameType, SimpleNamespace
from typing import Any, Literal

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.races.scheduler import SLEEP, Pool, Stopped, scheduler
from scrabble_ref.races.switch_points import COUNT, ENTER_LOOP, SWITCH, TURN_LOOP

CORES = 4
_EPOCH = 1_700_000_000.0

# Their private names are unknown to a type checker.
_threading: Any = threading
_events: Any = asyncio.events


def authors_frame(frame: FrameType | None) -> FrameType | None:
    """The innermost call of the author's, from `frame` outwards."""
    while frame is not None and origin_of(frame.f_code.co_filename) is not Origin.AUTHOR:
        frame = frame.f_back
    return frame


def authors_line() -> str:
    """`ada.py, line 3`, for the line that is being run. It is empty in a thread with none."""
    frame = authors_frame(sys._getframe(1))
    return f"{PurePath(frame.f_code.co_filename).name}, line {frame.f_lineno}" if frame else ""


class Signal:
    """A lock that is used to wake a thread, as in a Condition. It is handed on in order."""

    def __init__(self) -> None:
        self.holder: Any = None

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        scheduler.current.acquisitions += 1
        if self.holder is None:
            self.holder = scheduler.current
            return True
        may_wait = bool(blocking and timeout)
        return may_wait and scheduler.block(self, None if timeout < 0 else timeout)

    def release(self) -> None:
        if self.holder is None:
            raise RuntimeError("release unlocked lock")
        self.holder = next(iter(scheduler.waiters(self)), None)
        if self.holder is not None:
            scheduler.wake(self.holder)

    def locked(self) -> bool:
        return self.holder is not None

    __enter__ = acquire

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _at_fork_reinit(self) -> None:
        self.holder = None


class Lock(Signal):
    """One that guards something, so its holder matters. It knows which line made it."""

    def __init__(self) -> None:
        super().__init__()
        self.made_at = authors_line()


class RLock(_threading._PyRLock):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._block = Lock()


class AsyncLock(asyncio.Lock):
    """As `Lock`, it knows where it was made and who holds it."""

    def __init__(self) -> None:
        super().__init__()
        self.made_at = authors_line()
        self.holder: object = None

    async def acquire(self) -> Literal[True]:
        await super().acquire()
        self.holder = asyncio.current_task()
        return True


def _start(thread: Any) -> None:
    if not thread._initialized:
        raise RuntimeError("thread.__init__() not called")
    if thread._started.is_set():
        raise RuntimeError("threads can only be started once")

    def run() -> None:
        _threading._active[_thread.get_ident()] = thread
        try:
            thread.run()
        except (Stopped, SystemExit):
            pass
        except BaseException as error:
            scheduler.observer.on_error(error, escaped=True)
        finally:
            del _threading._active[_thread.get_ident()]

    is_pools = thread._target is concurrent.futures.thread._worker
    thread._scheduled = scheduler.start(run, "pool" if is_pools else _name_of(thread))
    if is_pools:  # its first argument is a weak reference to the pool
        thread._scheduled.pool = vars(thread._args[0]()).setdefault("_pool", Pool(authors_line()))
    thread._ident = thread._scheduled.ident
    thread._started.set()
    scheduler.observer.on_start(thread._scheduled)


def _name_of(thread: Any) -> str:
    """Python's own name for a thread has a number that counts on from game to game."""
    if not thread.name.startswith("Thread-"):
        return str(thread.name)
    return str(getattr(thread._target, "__name__", type(thread).__name__))


def _join(thread: Any, timeout: float | None = None) -> None:
    if not thread._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    if thread is threading.current_thread():
        raise RuntimeError("cannot join current thread")
    if _is_alive(thread) and (timeout is None or timeout > 0):
        scheduler.block(vars(thread).get("_scheduled", scheduler.threads[0]), timeout)


def _is_alive(thread: Any) -> bool:
    scheduled = vars(thread).get("_scheduled")  # the main thread has none
    return bool(thread._started.is_set() and not (scheduled and scheduled.has_ended))


def _start_bare_thread(function: Callable[..., object], arguments: Any, named: Any = None) -> Any:
    thread = threading.Thread(target=function, args=arguments, kwargs=named)
    thread.start()
    return thread.ident


class _Sleep:
    """An object, because a function that a player kept in a class would become a method."""

    def __call__(self, seconds: float, /) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if seconds:
            scheduler.block(SLEEP, seconds)


class _Clock:
    def __init__(self, zero: float = 0.0, *, in_nanoseconds: bool = False) -> None:
        self._zero = zero
        self._in_nanoseconds = in_nanoseconds

    def __call__(self) -> float:
        scheduler.current.clock_reads += _is_authors(sys._getframe(1))
        now = self._zero + scheduler.now
        return round(now * 1e9) if self._in_nanoseconds else now


def _is_authors(caller: FrameType) -> bool:
    """The solver counts too, as it reads the clock only for a time-out that the author gave it."""
    is_solver = caller.f_globals.get("__name__") == "scrabble_ref.solver.solver"
    return is_solver or origin_of(caller.f_code.co_filename) is Origin.AUTHOR


def _counted_hash(thing: Any) -> int:
    """An object's own hash is its address, which orders a set differently in every process."""
    if not hasattr(thing, "_number"):
        thing._number = next(_numbers)
    return int(thing._number)


class _Future(asyncio.Future[Any]):
    __hash__ = _counted_hash


class _Task(asyncio.Task[Any]):
    __hash__ = _counted_hash


class _EventLoop(asyncio.BaseEventLoop):
    """It is its own selector, and waits only for a time-out or for another thread's call."""

    is_used = False

    def __init__(self) -> None:
        super().__init__()
        _EventLoop.is_used = True
        self._selector = self
        self._clock_resolution = 1e-9  # that of the machine's clock would show in the schedule
        self._called = Signal()
        self._called.acquire()

    def select(self, timeout: float | None) -> list[object]:
        self._called.acquire(timeout=-1 if timeout is None else timeout)
        return []

    def _write_to_self(self) -> None:
        if self._called.locked():
            self._called.release()

    def _process_events(self, events: object) -> None:
        """There are no sockets to have any."""

    def time(self) -> float:
        scheduler.current.clock_reads += _is_authors(sys._getframe(1))
        return super().time()

    def call_at(self, *given: Any, **named: Any) -> asyncio.TimerHandle:  # type: ignore[override]
        scheduler.current.clock_reads += 1  # every time-out of asyncio's is set here
        return super().call_at(*given, **named)

    def create_future(self) -> asyncio.Future[Any]:
        return _Future(loop=self)

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        if self.get_task_factory() is not None or self.is_closed():
            return super().create_task(coro, **options)
        task = _Task(coro, loop=self, **options)
        task.add_done_callback(_note_failure, context=copy_context())
        return task


def _note_failure(task: Any) -> None:
    # Asking for `exception()` would count as the author's having seen it.
    if task._exception is not None:
        failed_tasks.append(task)
        scheduler.observer.on_error(task._exception, escaped=False)


class _CallbackErrors(logging.Handler):
    """A future or an event loop only logs what a callback raises."""

    def handle(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if error is not None and "never retrieved" not in str(record.msg):
            scheduler.observer.on_error(error, escaped=True)
        return True


_numbers, _seed = itertools.count(1), 0
failed_tasks: list[Any] = []


def has_made_a_loop() -> bool:
    return _EventLoop.is_used


def unseen_task_errors() -> list[BaseException]:
    return [task._exception for task in failed_tasks if task._log_traceback]


def reset(seed: int = 0) -> None:
    """Before each run, forget the one before. Any `seed` but 0 changes all random numbers."""
    global _numbers, _seed
    _numbers, _seed = itertools.count(1), seed
    failed_tasks.clear()
    random.seed(seed)
    _events._event_loop_policy = None  # it remembers the main thread's loop
    _events._set_running_loop(None)


def install() -> None:
    set_exception, seed = concurrent.futures.Future.set_exception, random.Random.seed

    def set_noted_exception(future: Any, error: BaseException) -> None:
        scheduler.observer.on_error(error, escaped=False)
        set_exception(future, error)

    def seed_alike(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, random.getrandbits(64) if a is None or _seed else a, version)

    policy = vars(_events).get("_BaseDefaultEventLoopPolicy") or _events.BaseDefaultEventLoopPolicy
    import_locks = SimpleNamespace(**vars(_thread) | {"allocate_lock": Signal})
    replacements: list[tuple[object, dict[str, object]]] = [
        (threading, {"Lock": Lock, "RLock": RLock, "_allocate_lock": Signal, "_time": _Clock()}),
        (threading.Thread, {"start": _start, "join": _join, "is_alive": _is_alive}),
        (builtins, {SWITCH: scheduler.reach, COUNT: scheduler.count}),
        (builtins, {ENTER_LOOP: scheduler.enter_loop, TURN_LOOP: scheduler.turn_loop}),
        (sys.modules["importlib._bootstrap"], {"_thread": import_locks}),
        (asyncio, {"Lock": AsyncLock}),
        (_thread, {"start_new_thread": _start_bare_thread}),
        (queue, {"SimpleQueue": vars(queue)["_PySimpleQueue"], "time": _Clock()}),
        (functools, {"RLock": RLock}),  # in Python 3.11, a cached_property has one
        (concurrent.futures.thread, {"_global_shutdown_lock": Signal()}),
        (concurrent.futures.Future, {"set_exception": set_noted_exception}),
        (policy, {"new_event_loop": staticmethod(_EventLoop)}),
        (time, {"sleep": _Sleep()}),
        (random.Random, {"seed": seed_alike}),
        (os, dict.fromkeys(["cpu_count", "process_cpu_count"], lambda: CORES)),
    ]
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
        zero = _EPOCH if name == "time" else 1000.0
        clocks: dict[str, object] = {name: _Clock(zero)}
        replacements.append((time, clocks | {f"{name}_ns": _Clock(zero, in_nanoseconds=True)}))
    for kind in (threading.Thread, threading.Event, concurrent.futures.Future):
        replacements.append((kind, {"__hash__": _counted_hash}))
    for owner, values in replacements:
        for name, value in values.items():
            setattr(owner, name, value)
    # PlayerThreads would read a real clock with it, and take a paused thread for a sleeping one.
    vars(time).pop("pthread_getcpuclockid", None)
    for logger in map(logging.getLogger, ["asyncio", "concurrent.futures"]):
        logger.handlers, logger.propagate = [_CallbackErrors()], False
