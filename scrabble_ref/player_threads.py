"""Players that start threads of their own.

In `core/`, to wait for a tile is to pass. That is wrong for a manager that waits while its worker
solves. So a `ThreadAwareLink` stands between the Seat and the real link, and lets a wait through
only once the player's other threads have nothing to do. `PlayerThreads` knows when that is.

Python does not say which thread started which, nor whether a thread is waiting, and looking at a
running thread's frames can crash the interpreter. So each thread reports on itself, through four
wrapped methods of the standard library. They do nothing extra in any thread but a player's.

- `Thread.start`: what a player's thread starts is that player's too.
- The making of a `ThreadPoolExecutor`'s work item. Jobs are followed, and not the pool's threads,
  as a pool may outlive the game.
- `Condition.wait`, on which Event, Queue, Semaphore, Barrier and Future are all built.
- `Thread.join`.
"""

import concurrent.futures.thread as thread_pool
import logging
import math
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from enum import IntEnum
from functools import cache, wraps
from typing import Any

from scrabble_ref.core.faults import place_of
from scrabble_ref.core.function_player import Interrupted
from scrabble_ref.core.player import GameOver, Link
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.game.checker import Verdict
from scrabble_ref.game.events import Fault
from scrabble_ref.game.tiles import Draw

POLL_INTERVAL = 0.001
"""While a player's threads work, the most seconds between looks for a tile."""
LONG_SLEEP = 0.5
"""Seconds. A thread that sleeps for less is taken to be in the middle of its work."""
_ERRORS_KEPT = 20

_this_thread = threading.local()


class Activity(IntEnum):
    IDLE = 0
    """Waiting, and only another thread can wake it."""
    ASLEEP = 1
    """Not working, but it may wake by itself."""
    WORKING = 2


class _Task:
    """One of a player's threads, or one of its jobs in a pool."""

    def __init__(self, owner: "PlayerThreads", thread: threading.Thread | None = None) -> None:
        self.owner = owner
        self.thread = thread
        self.waiting_for: threading.Condition | threading.Thread | Future[Any] | None = None
        self.has_timeout = False
        self.waiting_since = 0.0
        self.must_end = False
        self.is_left_over = False
        """Whether it is still busy with an earlier game. If so, this game does not wait for it."""
        self.cpu_clock: int | None = None
        self.cpu_used = 0.0
        self.still_for = 0.0

    def note_cpu(self, elapsed: float) -> None:
        """Notice a wait that is not reported, as in `time.sleep`, by the CPU that goes unused."""
        if self.cpu_clock is not None:
            used = time.clock_gettime(self.cpu_clock)
            self.still_for = self.still_for + elapsed if used == self.cpu_used else 0.0
            self.cpu_used = used


class PlayerThreads:
    """One player's threads and pool jobs. Each calls `on_start` before it does anything else."""

    def __init__(self, on_start: Callable[[], object] = lambda: None) -> None:
        _wrap_standard_library()
        self.started_any = False
        self.around_task: Callable[[], AbstractContextManager[None]] = nullcontext
        """Entered by each thread that the player starts, and each job. The CPU clock times them."""
        self._on_start = on_start
        self._lock = threading.RLock()  # a finalizer that waits may run while this is held
        self._tasks: set[_Task] = set()
        self._changed = threading.Lock()
        """Released to wake a poller. An Event would be simpler, but its wait would be reported."""
        self._errors: list[BaseException] = []
        self._job_errors: list[BaseException] = []

    @contextmanager
    def as_main_thread(self) -> Iterator[None]:
        """Count the calling thread as the player's, while it runs the player's code."""
        with self._running(self._add(threading.current_thread())):
            yield

    def take_over(self, earlier: "PlayerThreads") -> None:
        """Adopt the threads that an earlier game left behind: a module may keep its worker.

        One that is not waiting may be finishing its last search, or may spin for ever. So it
        counts as idle until it next waits, which is how it asks for new work.
        """
        with earlier._lock, self._lock:
            for task in [task for task in earlier._tasks if task.thread]:
                earlier._tasks.remove(task)
                self._tasks.add(task)
                task.owner, self.started_any = self, True
                task.is_left_over = task.waiting_for is None

    def others(self, elapsed: float = 0.0) -> Activity:
        """What the busiest of the other threads is doing, `elapsed` seconds after the last look.

        The threads are looked at one by one. A could be found idle, and then be woken by B, which
        then waits and is found idle too. So a thread needs the lock to say that it waits or has
        finished: B still counts as working until this look is over.
        """
        with self._lock:
            tasks = self._tasks - {getattr(_this_thread, "task", None)}
            return max((self._activity(task, elapsed) for task in tasks), default=Activity.IDLE)

    def deadlocked_for(self) -> float:
        """The seconds for which every thread has waited with no time-out. 0 if one can go on."""
        with self._lock:
            if any(task.has_timeout or not self._is_waiting(task) for task in self._tasks):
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

    def failure(self) -> Fault | None:
        """The first exception that escaped a thread."""
        return None if (error := self._first_error()) is None else advised_fault(error)

    def _first_error(self) -> BaseException | None:
        # A job's exception is kept in its Future. If the player asked for the result, it was
        # raised again, and its traceback no longer begins in the pool.
        unseen = [
            error
            for error in self._job_errors
            if error.__traceback__ and error.__traceback__.tb_frame.f_globals is vars(thread_pool)
        ]
        return next(iter(self._errors + unseen), None)

    def _is_waiting(self, task: _Task) -> bool:
        match task.waiting_for:
            case threading.Condition() as condition:
                # A thread that has been notified is working, though it may not have run yet. It
                # cannot say so itself, but `notify` has taken it off the condition's list.
                said_so = sum(other.waiting_for is condition for other in self._tasks)
                return len(vars(condition)["_waiters"]) >= said_so
            case threading.Thread() as thread:
                return any(other.thread is thread for other in self._tasks)
            case Future() as job:  # not yet begun
                return job.cancelled()
        return False

    def _activity(self, task: _Task, elapsed: float) -> Activity:
        if self._is_waiting(task):
            return Activity.ASLEEP if task.has_timeout else Activity.IDLE
        if task.is_left_over:
            return Activity.IDLE
        if not elapsed:  # a first look: it may just have been given work
            task.still_for = 0.0
        task.note_cpu(elapsed)
        return Activity.ASLEEP if task.still_for > LONG_SLEEP else Activity.WORKING

    def _add(self, thread: threading.Thread | None) -> _Task:
        task = _Task(self, thread)
        with self._lock:
            self._tasks.add(task)
        return task

    def _remove(self, task: _Task) -> None:
        with self._lock:
            self._tasks.discard(task)
        self._announce_change()

    def _announce_change(self) -> None:
        if self._changed.locked():
            with suppress(RuntimeError):  # another thread has just announced one
                self._changed.release()

    @contextmanager
    def _running(self, task: _Task) -> Iterator[None]:
        outer = vars(_this_thread).copy()  # a player may itself run a game, or `rehearse`
        _this_thread.task, task.waiting_for = task, None
        try:
            if hasattr(time, "pthread_getcpuclockid"):
                task.cpu_clock = time.pthread_getcpuclockid(threading.get_ident())
            self._on_start()
            yield
        finally:
            del _this_thread.task
            vars(_this_thread).update(outer)
            task.owner._remove(task)

    def _wait(
        self,
        task: _Task,
        method: Callable[[Any, float | None], object],
        target: threading.Condition | threading.Thread,
        timeout: float | None,
    ) -> object:
        try:
            with self._lock:
                task.waiting_for, task.has_timeout = target, timeout is not None
                task.waiting_since, task.is_left_over = time.monotonic(), False
            self._announce_change()
            result = method(target, timeout)
            if task.must_end:
                raise GameOver
            return result
        finally:
            with task.owner._lock:
                task.waiting_for = None

    def _start_thread(self, thread: threading.Thread, start: Callable[[], None]) -> None:
        # It counts as working from now, not from when the system first lets it run.
        task, run = self._add(thread), thread.run
        self.started_any = True
        thread.daemon = True  # one that waits for ever must not keep Python from exiting

        def run_as_players() -> None:
            del vars(thread)["run"]
            with self._running(task), self.around_task(), ending_on(GameOver, Interrupted):
                try:
                    run()
                except Exception as error:
                    task.owner._errors = task.owner._errors or [error]
                    _this_thread.is_reported = place_of(error) == place_of(task.owner._errors[0])
                    raise  # Python prints it, as for any thread

        vars(thread)["run"] = run_as_players
        try:
            start()
        except RuntimeError:  # the system has no room for another thread
            self._remove(task)
            raise

    def _follow_job(self, item: Any) -> None:
        task, run, future = self._add(None), item.run, item.future
        task.waiting_for, self.started_any = future, True

        def run_as_players(*arguments: object) -> None:
            del item.run
            # A done-callback may raise GameOver.
            with self._running(task), self.around_task(), suppress(GameOver, Interrupted):
                run(*arguments)
                error = None if future.cancelled() else future.exception()
                if isinstance(error, Exception) and len(self._job_errors) < _ERRORS_KEPT:
                    self._job_errors.append(error)

        item.run = run_as_players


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
        if not getattr(_this_thread, "is_reported", False):
            hook(details)

    threading.excepthook = unless_reported


@cache
def _wrap_standard_library() -> None:
    start, join, wait = threading.Thread.start, threading.Thread.join, threading.Condition.wait
    make_work_item = thread_pool._WorkItem.__init__

    @wraps(start)
    def start_as_players(thread: threading.Thread) -> None:
        task = getattr(_this_thread, "task", None)
        is_pools = vars(thread).get("_target") is thread_pool._worker
        if task is None or is_pools or thread.ident is not None:
            return start(thread)
        task.owner._start_thread(thread, lambda: start(thread))
        return None

    @wraps(make_work_item)
    def make_players_work_item(item: Any, *arguments: Any) -> None:
        make_work_item(item, *arguments)
        if task := getattr(_this_thread, "task", None):
            task.owner._follow_job(item)

    def reported(method: Callable[[Any, float | None], object]) -> Callable[..., object]:
        @wraps(method)
        def report_wait(target: Any, timeout: float | None = None) -> object:
            task = getattr(_this_thread, "task", None)
            if task is None:
                return method(target, timeout)
            # A short wait is a pause in the middle of work, unless it is a wait for work.
            is_short = timeout is not None and timeout <= LONG_SLEEP
            if is_short and sys._getframe(1).f_code is not queue.Queue.get.__code__:
                return method(target, timeout)
            return task.owner._wait(task, method, target, timeout)

        return report_wait

    for owner, name, wrapper in (
        (threading.Thread, "start", start_as_players),
        (thread_pool._WorkItem, "__init__", make_players_work_item),
        (threading.Condition, "wait", reported(wait)),
        (threading.Thread, "join", reported(join)),
    ):
        setattr(owner, name, wrapper)
    # asyncio logs whatever ends a callback, or a task that nobody awaits.
    logging.getLogger("asyncio").addFilter(
        lambda log: not (log.exc_info and is_ours(log.exc_info[1]))
    )


class ThreadAwareLink:
    """A link whose waits are no pass while another of the player's threads is working."""

    def __init__(
        self,
        link: Link,
        threads: PlayerThreads,
        time_to_next_look: Callable[[], float] = lambda: POLL_INTERVAL,
    ) -> None:
        self._link = link
        self._time_to_next_look = time_to_next_look
        self._threads = threads
        self._turn = threading.Semaphore()
        self._is_waiting = False

    @property
    def draw(self) -> Draw:
        return self._link.draw

    def empty(self) -> bool:
        return self._link.empty()

    def submit(self, solution: object, round: int | None) -> Verdict:
        return self._link.submit(solution, round)

    def pass_round(self) -> None:
        self._link.pass_round()

    def take(self, timeout: float | None, newest: bool) -> Draw:
        if not self._threads.started_any:
            return self._link.take(timeout, newest)
        end = time.perf_counter() + (math.inf if timeout is None else timeout)
        # Suppose that A and B both wait for a tile. B finds A idle, A then takes a draw, and B
        # passes on the very rack that A has begun to solve. So they wait one at a time.
        if not self._turn.acquire(timeout=timeout):
            raise queue.Empty
        try:
            self._is_waiting = True
            return self._wait_for_draw(end, newest)
        finally:
            self._is_waiting = False
            self._turn.release()

    def _wait_for_draw(self, end: float, newest: bool) -> Draw:
        """Poll, because in a process a blocking wait would keep the others from submitting."""
        elapsed = 0.0
        while (activity := self._threads.others(elapsed)) is not Activity.IDLE:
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
        pause = min(POLL_INTERVAL, self._time_to_next_look(), end - started)
        self._threads.await_change(max(0.0, pause))
        return min(time.perf_counter() - started, 20 * POLL_INTERVAL)

    def outlast_threads(self) -> None:
        """`start_competition` has returned, but the threads that it started may play on."""
        elapsed = 0.0
        while self._is_waiting or self._threads.others(elapsed) is Activity.WORKING:
            self._link.empty()  # raises GameOver at the end
            time.sleep(elapsed := 5 * POLL_INTERVAL)
