"""Stand-ins for locks, SimpleQueue and sleep, which are written in C and cannot be wrapped."""

import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import attrgetter
from typing import Any

from scrabble_ref.core.faults import Origin, origin_of
from scrabble_ref.tracing.hooks import (
    Call,
    note_got,
    note_put,
    this_lane,
    waiting,
    waiting_for_news,
)


class SimpleQueue(queue.SimpleQueue[Any]):
    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if lane := this_lane.value:
            note_put(lane, self, item)
        super().put(item)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if not (lane := this_lane.value):
            return super().get(block, timeout)
        if block and self.empty():
            item = waiting_for_news("an item in a queue", lane, super().get, block, timeout)
        else:
            item = super().get(block, timeout)
        return note_got(lane, self, item)

    def put_nowait(self, item: Any) -> None:
        self.put(item)

    def get_nowait(self) -> Any:
        return self.get(False)


class _Method(property):
    """A property that gives a method. An ExitStack looks it up on the class, and calls it."""

    def __call__(self, owner: object, /, *given: Any) -> Any:
        return self.__get__(owner)(*given)


class Lock:
    """Takes the place of the locks that an author makes, also by making a Condition.

    The CPU clock's lock is followed too, as a player's threads wait for it in their seat calls.
    """

    _make: Call = staticmethod(threading.Lock)
    _lock: Any

    def __new__(cls) -> Any:
        maker = sys._getframe(1)
        if maker.f_code.co_qualname == "Condition.__init__":
            maker = sys._getframe(2)
        is_clocks = maker.f_code.co_qualname == "ThreadCpuSubmitter.__init__"
        if not is_clocks and origin_of(maker.f_code.co_filename) is not Origin.AUTHOR:
            return cls._make()
        self = super().__new__(cls)
        vars(self).update(_lock=cls._make(), _brings_news=not is_clocks)
        return self

    def acquire(self, blocking: bool = True, timeout: float = -1) -> Any:
        return (self._way_in() if blocking else self._lock.acquire)(blocking, timeout)

    def _way_in(self) -> Any:
        if not (lane := this_lane.value):
            return self._lock.acquire
        if self._brings_news:
            lane.turn_to(lane.group.round)
        # An RLock has no `locked`, and a Lock no owner.
        if repr(self._lock).startswith("<unlocked") or getattr(self._lock, "_is_owned", bool)():
            return self._lock.acquire
        wait = waiting_for_news if self._brings_news else waiting
        return partial(wait, "a lock", lane, self._lock.acquire)

    # In a process, a signal may raise between any two steps of Python. `with` calls the real
    # lock's own methods, so that there is no such step at which the lock would be left held.
    __enter__ = _Method(_way_in)
    __exit__ = _Method(attrgetter("_lock.__exit__"))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_lock"), name)


class RLock(Lock):
    _make = staticmethod(threading.RLock)


@contextmanager
def stand_ins() -> Iterator[None]:
    real_sleep = time.sleep

    def sleep(seconds: float, /) -> None:
        if lane := this_lane.value:
            waiting_for_news("a sleep to end", lane, real_sleep, seconds)
        else:
            real_sleep(seconds)

    with ExitStack() as undo:
        for module, name, ours in (
            (time, "sleep", staticmethod(sleep)),  # or, kept in a class, it would become a method
            (threading, "Lock", Lock),
            (threading, "RLock", RLock),
            (queue, "SimpleQueue", SimpleQueue),
        ):
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, ours)
        yield
