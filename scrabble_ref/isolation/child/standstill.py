"""On the CPU clock, a player's threads stand still while one of them awaits the referee.

An answer takes no game time, but any amount of real time. If the other threads went on, a slow
referee would change the game in two ways:

- A worker would search on, at its player's cost, while the news of a tile was on its way.
  So the thread that asks keeps the GIL until it has its answer.
- A worker's sleep would pass for nothing, as the referee charges none while it owes an answer.
  So `time.sleep`, `Event.wait` and asyncio's timers go by a clock that stops meanwhile.

None of this tells the referee anything. It measures all work and sleep from outside.
"""

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from time import monotonic

_real_sleep, _real_wait = time.sleep, threading.Event.wait
_stopped = (0.0, math.inf)
"""How long the earlier standstills lasted, and when the present one began. They are one tuple so
that no thread can read one of them new and the other old."""


def now() -> float:
    """As `time.monotonic`, but it stops during a standstill."""
    earlier, since = _stopped
    return min(monotonic(), since) - earlier


@contextmanager
def standstill() -> Iterator[None]:
    """For one thread at a time, around calls that keep the GIL."""
    global _stopped
    earlier, started = _stopped[0], monotonic()
    try:
        _stopped = (earlier, started)
        yield
    finally:
        _stopped = (earlier + monotonic() - started, math.inf)


class _Sleep:
    """An object, because a function that a player kept in a class would become a method."""

    def __call__(self, seconds: float, /) -> None:
        started = now()
        _real_sleep(seconds)
        while (left := started + seconds - now()) > 0:
            _real_sleep(left)

    def __reduce__(self) -> str:
        return "sleep"  # it is copied and pickled by name, as a function is


@wraps(_real_wait)
def _wait(event: threading.Event, timeout: float | None = None) -> bool:
    started, is_set = now(), _real_wait(event, timeout)
    while not is_set and timeout and (left := started + timeout - now()) > 0:
        is_set = _real_wait(event, left)
    return is_set


def wrap_sleeps() -> None:
    """Call it before the player is imported, which may say `from time import sleep`."""
    sleep = wraps(_real_sleep)(_Sleep())
    for owner, name, wrapper in ((time, "sleep", sleep), (threading.Event, "wait", _wait)):
        setattr(owner, name, wrapper)


def wrap_event_loops() -> None:
    """Call it after the player is imported. Importing asyncio for it would slow every start."""
    if asyncio := sys.modules.get("asyncio.base_events"):
        asyncio.BaseEventLoop.time = staticmethod(now)
