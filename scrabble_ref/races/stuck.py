"""Saying what a blocked thread waits for, in the author's own terms."""

import math
import threading
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from types import FrameType

from scrabble_ref.races.library import Lock, RLock, authors_frame
from scrabble_ref.races.scheduler import SLEEP, ScheduledThread

_BY_CLASS = {
    "TileQueue": "a tile",
    "Queue": "a queue",
    "_PySimpleQueue": "a queue",
    "Event": "an Event",
    "Condition": "a notify",
    "Semaphore": "a Semaphore",
    "Barrier": "a Barrier",
    "Future": "a job's result",
    "wait": "a job's result",
    "as_completed": "a job's result",
    "Timer": "its time to come",
    "BaseEventLoop": "something to happen in its event loop",
}


def place(thread: ScheduledThread) -> str:
    return f" at {thread.site[0]}, line {thread.site[1]}" if thread.site[1] else ""


def awaited(thread: ScheduledThread, frame: FrameType | None) -> str:
    """What the thread is blocked on. `frame` is its innermost."""
    own, classes = authors_frame(frame), []
    while frame is not None and frame is not own:
        classes.append(frame.f_code.co_qualname.partition(".")[0])
        frame = frame.f_back
    match thread.waiting_for:
        case Lock() as lock if "TileQueue" not in classes:
            return _name_of(lock, own)
        case ScheduledThread(name=name):
            return f"{name} to end"
    # The call that the author made is the outermost: a Queue in turn waits on a Condition.
    known = (_BY_CLASS[name] for name in reversed(classes) if name in _BY_CLASS)
    idle = "a job" if thread.pool else "another thread"
    return next(known, "a sleep to end" if thread.waiting_for is SLEEP else idle)


def _name_of(lock: Lock, frame: FrameType | None) -> str:
    for name, value in _variables(frame):
        if isinstance(value, threading.Condition):
            value = vars(value)["_lock"]
        if value is lock or (isinstance(value, RLock) and vars(value)["_block"] is lock):
            return name if "lock" in name.lower() and name != "lock" else f"the lock named {name}"
    return "a lock"


def _variables(frame: FrameType | None) -> Iterator[tuple[str, object]]:
    """Those that a line in this frame can name, and their attributes."""
    for name, value in [*frame.f_locals.items(), *frame.f_globals.items()] if frame else []:
        yield name, value
        if not (name.startswith("__") or isinstance(value, (RLock, threading.Condition))):
            attributes = {**vars(type(value)), **attributes_of(value)}
            yield from ((f"{name}.{key}", each) for key, each in attributes.items())


def attributes_of(thing: object) -> dict[str, object]:
    """As `vars`, but empty if it has none, and with no call of the author's `__getattr__`."""
    try:
        return dict(object.__getattribute__(thing, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def blocker_of(thread: ScheduledThread) -> ScheduledThread | None:
    """The one thread that it waits for with no time-out, if that is known."""
    target = thread.waiting_for if thread.deadline == math.inf else None
    target = target.holder if isinstance(target, Lock) else target
    return target if isinstance(target, ScheduledThread) else None


def waits_for_ever(thread: ScheduledThread) -> bool:
    """Whether it is blocked with no time-out, as is whichever thread it waits for, and so on."""
    seen, next_one = set(), thread
    while next_one not in seen and not next_one.has_ended:
        seen.add(next_one)
        if next_one.waiting_for is None or next_one.deadline < math.inf:
            return False
        next_one = blocker_of(next_one) or next_one
    return True


def starved_pool(threads: Sequence[ScheduledThread]) -> list[ScheduledThread]:
    """Those of a pool, if each waits for a job's result: none is left to run a job."""
    for pool in (thread.pool for thread in threads if thread.pool):
        own = [thread for thread in threads if thread.pool is pool]
        if all(waits_for_ever(t) and awaited(t, t.frame) == _BY_CLASS["Future"] for t in own):
            return own
    return []


def describe(threads: Sequence[ScheduledThread], most: int = 4) -> str:
    """A sentence for each of the first few."""
    sentences = []
    for thread in threads[:most]:
        if thread.waiting_for is None:
            sentences.append(f"{thread.name} is still running{place(thread)}.")
            continue
        sentence = f"{thread.name} waits{place(thread)} for {awaited(thread, thread.frame)}"
        if isinstance(lock := thread.waiting_for, Lock) and thread.deadline == math.inf:
            if lock.made_at:
                sentence += f" (made at {PurePath(lock.made_at[0]).name}, line {lock.made_at[1]})"
            if lock.holder is thread:
                sentence += ", which it holds itself"
            elif lock.holder.has_ended:
                sentence += f", which {lock.holder.name} still held when it ended"
            else:
                sentence += f", which {lock.holder.name} holds"
        sentences.append(f"{sentence}.")
    return " ".join(sentences) + f" {len(threads) - most} more are left." * (len(threads) > most)
