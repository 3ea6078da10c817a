"""Players that start threads of their own.

In `core/`, to wait for a tile is to pass. That is wrong for a manager that waits while its worker
solves. So a `ThreadAwareLink` stands between the Seat and the real link, and lets a wait through
only once the player's other threads have nothing to do. `PlayerThreads` knows when that is.

Python does not say which thread started which, nor whether a thread is waiting, and looking at a
running thread's frames can crash the interpreter. So each thread reports on itself, through the
functions of the standard library that `wrapped_library` lists. They are wrapped only for as long
as they are needed, and do nothing extra in any thread but a player's.
"""

import concurrent.futures.thread as thread_pool
import math
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from enum import IntEnum
from typing import Any
from weakref import WeakSet

from scrabble_ref.core.faults import place_of
from scrabble_ref.core.function_player import Interrupted
from scrabble_ref.core.player import GameOver, Link
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.game.events import Fault
from scrabble_ref.game.tiles import Draw
from scrabble_ref.patches import SharedChange, ThreadMark, wrapping

POLL_INTERVAL = 0.001
"""While a player's threads work, the most seconds between looks for a tile."""
LONG_SLEEP = 0.5
"""Seconds. A thread that sleeps for less is taken to be in the middle of its work."""
_ERRORS_KEPT = 20
_NEVER_CLOSED = ExitStack()

_this_task = ThreadMark()
_has_failed_alike = ThreadMark()
"""Set in a thread whose exception comes from the same line as its player's `failure()`."""


class Activity(IntEnum):
    IDLE = 0
    """Waiting, and only another thread can wake it."""
    ASLEEP = 1
    """Not working, but it may wake by itself."""
    WORKING = 2


class _Task:
    """One of a player's threads, or one of its jobs in a pool. It counts from when it is made."""

    def __init__(self, owner: "PlayerThreads", thread: threading.Thread | None = None) -> None:
        self.owner = owner
        self.thread = thread
        self.waiting_for: threading.Condition | threading.Thread | Future[Any] | None = None
        self.has_waited_for: WeakSet[threading.Condition] = WeakSet()
        self.has_timeout = False
        self.waiting_since = 0.0
        self.must_end = False
        self.is_left_over = False
        """Whether it is still busy with an earlier game. If so, this game does not wait for it."""
        self._cpu_clock: int | None = None
        self._cpu_used = 0.0
        self._still_for = 0.0
        with owner._lock:
            owner._tasks.add(self)

    @contextmanager
    def running(self) -> Iterator[None]:
        outer = _this_task.value  # a player may itself run a game, or `rehearse`
        _this_task.value, self.waiting_for = self, None
        try:
            if hasattr(time, "pthread_getcpuclockid"):
                self._cpu_clock = time.pthread_getcpuclockid(threading.get_ident())
            self.owner._on_start()
            yield
        finally:
            _this_task.value = outer
            self.end()

    def end(self) -> None:
        with self.owner._lock:
            self.owner._tasks.discard(self)
        self.owner.announce_change()

    def is_waiting(self) -> bool:
        match self.waiting_for:
            case threading.Condition() as condition:
                # A thread that has been notified is working, though it may not have run yet. It
                # cannot say so itself, but `notify` has taken it off the condition's list.
                return self.owner._unreported_waits(condition) >= 0
            case threading.Thread() as thread:
                return any(other.thread is thread for other in self.owner._tasks)
            case Future() as job:  # not yet begun
                return job.cancelled()
        return False

    def activity(self, elapsed: float) -> Activity:
        if self.is_waiting():
            return Activity.ASLEEP if self.has_timeout else Activity.IDLE
        if self.is_left_over:
            return Activity.IDLE
        if self._cpu_clock is not None:
            # A wait that is not reported, as in `time.sleep`, shows in the CPU that goes unused.
            # At a first look, with no time elapsed, the thread may just have been given work.
            # But it may be a wait for other processes, whose work then counts as its own.
            before = self._cpu_used
            self._cpu_used = time.clock_gettime(self._cpu_clock) + self.owner.cpu_of_children()
            is_still = elapsed and before == self._cpu_used
            self._still_for = self._still_for + elapsed if is_still else 0.0
        return Activity.ASLEEP if self._still_for > LONG_SLEEP else Activity.WORKING


class PlayerThreads:
    """One player's threads and pool jobs. Each calls `on_start` before it does anything else."""

    def __init__(
        self, ending: ExitStack = _NEVER_CLOSED, on_start: Callable[[], object] = lambda: None
    ) -> None:
        """They are followed until `ending` is closed or, in a player's own process, for good."""
        wrapped_library.keep_until(ending)
        self.started_any = False
        self.finds_deadlocks = False
        """Set it for `deadlocked_for`. Otherwise a lone thread need not report its waits."""
        self.around_task: Callable[[], AbstractContextManager[None]] = nullcontext
        """Entered by each thread that the player starts, and each job. The CPU clock times them."""
        self.cpu_of_children: Callable[[], float] = lambda: 0.0
        """Of its child processes. It is set where the player has a process to itself."""
        self._on_start = on_start
        self._lock = threading.RLock()  # a finalizer that waits may run while this is held
        self._tasks: set[_Task] = set()
        self._changed = threading.Lock()
        """Released to wake a poller. An Event would be simpler, but its wait would be reported."""
        self._errors: list[BaseException] = []
        self._job_errors: list[BaseException] = []

    def as_main_thread(self) -> AbstractContextManager[None]:
        """Count the calling thread as the player's, while it runs the player's code."""
        return _Task(self, threading.current_thread()).running()

    def take_over(self, earlier: "PlayerThreads") -> None:
        """Adopt the threads that an earlier game left behind: a module may keep its worker.

        One that is not waiting may be finishing its last search, or may spin for ever. So it
        counts as idle until it next waits, which is how it asks for new work. A wait that began
        between the games was not reported, so it is looked for where the thread has waited before.
        """
        self._lock = earlier._lock  # a thread may be about to take it, to report to its new owner
        with self._lock:
            self._tasks |= {task for task in earlier._tasks if task.thread}
            earlier._tasks -= self._tasks
            for task in self._tasks:
                task.owner, self.started_any = self, True
                found = (each for each in task.has_waited_for if self._unreported_waits(each) > 0)
                task.waiting_for = task.waiting_for or next(found, None)
                task.is_left_over = task.waiting_for is None

    def others(self, elapsed: float = 0.0) -> Activity:
        """What the busiest of the other threads is doing, `elapsed` seconds after the last look.

        The threads are looked at one by one. A could be found idle, and then be woken by B, which
        then waits and is found idle too. So a thread needs the lock to say that it waits or has
        finished: B still counts as working until this look is over.
        """
        with self._lock:
            tasks = self._tasks - {_this_task.value}
            return max((task.activity(elapsed) for task in tasks), default=Activity.IDLE)

    def deadlocked_for(self) -> float:
        """The seconds for which every thread has waited with no time-out. 0 if one can go on."""
        with self._lock:
            if any(task.has_timeout or not task.is_waiting() for task in self._tasks):
                return 0.0
            now = time.monotonic()
            return now - max((task.waiting_since for task in self._tasks), default=now)

    def end_waits(self) -> None:
        """Raise `GameOver` in each thread that waits on a Condition. Joins then end in turn."""
        with self._lock:
            waits = [(task, task.waiting_for) for task in self._tasks]
        for task, target in waits:
            if isinstance(target, threading.Condition):
                task.must_end = True
                with target:
                    target.notify_all()

    def await_change(self, timeout: float) -> None:
        """Sleep, but wake early if a thread finishes or begins to wait."""
        self._changed.acquire(timeout=timeout)

    def announce_change(self) -> None:
        if self._changed.locked():
            with suppress(RuntimeError):  # another thread has just announced one
                self._changed.release()

    def failure(self) -> Fault | None:
        """The first exception that escaped a thread."""
        return next(map(advised_fault, self._errors + self.unseen_job_errors()), None)

    def unseen_job_errors(self) -> list[BaseException]:
        # A job's exception is kept in its Future. If the player asked for the result, it was
        # raised again, and its traceback no longer begins in the pool.
        return [
            error
            for error in self._job_errors
            if error.__traceback__ and error.__traceback__.tb_frame.f_globals is vars(thread_pool)
        ]

    def _unreported_waits(self, condition: threading.Condition) -> int:
        """Negative if a thread that said that it waits has since been notified."""
        reported = sum(task.waiting_for is condition for task in self._tasks)
        return len(vars(condition)["_waiters"]) - reported


def _wait(task: _Task, wait: Callable[..., Any], target: Any, timeout: float | None = None) -> Any:
    if not (task.owner.started_any or task.owner.finds_deadlocks):
        return wait(target, timeout)
    # A short wait is a pause in the middle of work, unless it is a wait for work.
    is_short = timeout is not None and timeout <= LONG_SLEEP
    if is_short and sys._getframe(2).f_code is not queue.Queue.get.__code__:
        return wait(target, timeout)
    try:
        with task.owner._lock:
            task.waiting_for, task.has_timeout = target, timeout is not None
            task.waiting_since, task.is_left_over = time.monotonic(), False
            if isinstance(target, threading.Condition):
                task.has_waited_for.add(target)
        task.owner.announce_change()
        result = wait(target, timeout)
        if task.must_end:
            raise GameOver
        return result
    finally:
        with task.owner._lock:
            task.waiting_for = None


def _start_thread(parent: _Task, start: Callable[..., None], thread: threading.Thread) -> None:
    if vars(thread).get("_target") is thread_pool._worker or thread.ident is not None:
        return start(thread)  # it is a pool's, or Python will refuse to start it again
    # It counts as working from now, not from when the system first lets it run.
    task, run = _Task(parent.owner, thread), thread.run
    task.owner.started_any = True
    thread.daemon = True  # one that waits for ever must not keep Python from exiting

    def run_as_players() -> None:
        del vars(thread)["run"]
        with task.running(), task.owner.around_task(), ending_on(GameOver, Interrupted):
            try:
                run()
            except Exception as error:
                task.owner._errors = task.owner._errors or [error]
                _has_failed_alike.value = place_of(error) == place_of(task.owner._errors[0])
                raise  # Python prints it, as for any thread

    vars(thread)["run"] = run_as_players
    try:
        return start(thread)
    except RuntimeError:  # the system has no room for another thread
        task.end()
        raise


def _make_job(parent: _Task, make: Callable[..., None], item: Any, *arguments: object) -> None:
    make(item, *arguments)
    task, run, future = _Task(parent.owner), item.run, item.future
    task.waiting_for, task.owner.started_any = future, True

    def run_as_players(*context: object) -> None:
        del item.run
        # A done-callback may raise GameOver.
        with task.running(), task.owner.around_task(), suppress(GameOver, Interrupted):
            run(*context)
            error = None if future.cancelled() else future.exception()
            if isinstance(error, Exception) and len(task.owner._job_errors) < _ERRORS_KEPT:
                task.owner._job_errors.append(error)

    item.run = run_as_players


def _start_loop(_: _Task, set_hooks: Callable[..., None], *arguments: Any, **hooks: Any) -> None:
    """asyncio logs whatever ends a callback, or a task that nobody awaits.

    For a task, it does so when the task is freed, which may be long after the game. So it is the
    player's own loop that is told to leave out what we raise.
    """
    set_hooks(*arguments, **hooks)
    loop: Any = getattr(hooks.get("firstiter"), "__self__", None)
    if hasattr(loop, "set_exception_handler") and loop.get_exception_handler() is None:
        loop.set_exception_handler(_log_unless_ours)


def _log_unless_ours(loop: Any, context: dict[str, Any]) -> None:
    if not is_ours(context.get("exception")):
        loop.default_exception_handler(context)


@SharedChange
def wrapped_library() -> AbstractContextManager[None]:
    return wrapping(
        _this_task,
        # What a player's thread starts is that player's too.
        (threading.Thread, "start", _start_thread),
        # Jobs are followed, and not a pool's threads, as a pool may outlive the game.
        (thread_pool._WorkItem, "__init__", _make_job),
        # Event, Queue, Semaphore, Barrier and Future are all built on this.
        (threading.Condition, "wait", _wait),
        (threading.Thread, "join", _wait),
        # Every event loop calls this as it starts, and wrapping it needs no import of asyncio.
        (sys, "set_asyncgen_hooks", _start_loop),
    )


@contextmanager
def ending_on(*signals: type[BaseException]) -> Iterator[None]:
    """As `suppress`, which before Python 3.12 misses what an asyncio TaskGroup has wrapped."""
    try:
        yield
    except* signals:
        pass


def is_only(error: BaseException | None, *kinds: type[BaseException]) -> bool:
    """As `isinstance`, but also true of a group that holds nothing else, as from a TaskGroup."""
    if isinstance(error, BaseExceptionGroup):
        return all(is_only(each, *kinds) for each in error.exceptions)
    return isinstance(error, kinds)


def is_ours(error: BaseException | None) -> bool:
    """Whether it is how the referee stops a player, and so no bug."""
    return is_only(error, GameOver, Interrupted)


def print_no_reported_errors() -> None:
    """For a program that shows `failure()`: Python would print it again from every thread."""
    hook = threading.excepthook

    def unless_reported(details: threading.ExceptHookArgs) -> None:
        if not _has_failed_alike.value:
            hook(details)

    threading.excepthook = unless_reported


class ThreadAwareLink:
    """A link whose waits are no pass while another of the player's threads is working."""

    def __init__(
        self,
        link: Link,
        threads: PlayerThreads,
        time_to_next_look: Callable[[], float] = lambda: POLL_INTERVAL,
        has_children: Callable[[], bool] = lambda: False,
    ) -> None:
        self._link = link
        self.empty, self.submit, self.pass_round = link.empty, link.submit, link.pass_round
        self._time_to_next_look = time_to_next_look
        self._has_children = has_children
        self._threads = threads
        self._turn = threading.Semaphore()
        self._is_waiting = False

    @property
    def draw(self) -> Draw:
        return self._link.draw

    def take(self, timeout: float | None, newest: bool) -> Draw:
        # On the CPU clock a time-out passes in no real time, in which a child would get no further.
        must_poll = bool(timeout) and self._has_children()
        if not (self._threads.started_any or must_poll):
            return self._link.take(timeout, newest)
        end = time.perf_counter() + (math.inf if timeout is None else timeout)
        # Suppose that A and B both wait for a tile. B finds A idle, A then takes a draw, and B
        # passes on the very rack that A has begun to solve. So they wait one at a time.
        if not self._turn.acquire(timeout=timeout):
            raise queue.Empty
        try:
            self._is_waiting = True
            return self._wait_for_draw(end, newest, must_poll)
        finally:
            self._is_waiting = False
            self._turn.release()

    def _wait_for_draw(self, end: float, newest: bool, must_poll: bool) -> Draw:
        """Poll, because in a process a blocking wait would keep the others from submitting."""
        elapsed = 0.0
        while (activity := self._threads.others(elapsed)) is not Activity.IDLE or must_poll:
            if activity is Activity.ASLEEP and end == math.inf:
                self._link.pass_round()
            with suppress(queue.Empty):
                return self._link.take(0, newest)
            if time.perf_counter() >= end:
                raise queue.Empty
            elapsed = self._pause(end)
        left = max(0.0, end - time.perf_counter())
        return self._link.take(None if end == math.inf else left, newest)

    def _pause(self, end: float) -> float:
        """Return how long it lasted, less any time for which the whole process was stopped."""
        started = time.perf_counter()
        pause = min(self._time_to_next_look(), end - started)
        self._threads.await_change(max(0.0, pause))
        return min(time.perf_counter() - started, 20 * POLL_INTERVAL)

    def outlast_threads(self) -> None:
        """`start_competition` has returned, but the threads that it started may play on."""
        elapsed = 0.0
        while self._is_waiting or self._threads.others(elapsed) is Activity.WORKING:
            self._link.empty()  # raises GameOver at the end
            time.sleep(elapsed := 5 * POLL_INTERVAL)
