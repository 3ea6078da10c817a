"""Saying what a blocked thread waits for, in the author's own terms."""

import asyncio
import math
import threading
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from types import FrameType
from typing import Any

from scrabble_ref.races.library import AsyncLock, Lock, RLock, authors_frame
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
    return next(known, "a sleep to end" if thread.waiting_for is SLEEP else "another thread")


def _name_of(lock: Lock | AsyncLock, frame: FrameType | None) -> str:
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


def suspended_in(call: Any) -> Iterator[FrameType]:
    """The frames of a generator or coroutine, and of those that it waits for in turn."""
    while frame := getattr(call, "gi_frame", None) or getattr(call, "cr_frame", None):
        yield frame
        call = getattr(call, "gi_yieldfrom", None) or getattr(call, "cr_await", None)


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
    sentences = [*dict.fromkeys(s for thread in threads for s in _sentences_about(thread))]
    return " ".join(sentences[:most]) + " There are more." * (len(sentences) > most)


def _sentences_about(thread: ScheduledThread) -> list[str]:
    if thread.waiting_for is None:
        return [f"{thread.name} is still running{place(thread)}."]
    if thread.pool and not thread.site[1] and awaited(thread, thread.frame) == _BY_CLASS["Queue"]:
        first_use = thread.pool.first_used_at
        return [f"The pool{f' that is used at {first_use}' * bool(first_use)} has no job."]
    frame = thread.frame
    while frame and frame.f_code.co_name != "_run_once":
        frame = frame.f_back
    if frame and (tasks := [*_about_tasks(frame.f_locals["self"])]):
        return tasks
    sentence = f"{thread.name} waits{place(thread)} for {awaited(thread, thread.frame)}"
    if isinstance(lock := thread.waiting_for, Lock) and thread.deadline == math.inf:
        sentence += _about_lock(lock, thread, lock.holder.name, lock.holder.has_ended)
    return [f"{sentence}."]


def _about_tasks(loop: asyncio.AbstractEventLoop) -> Iterator[str]:
    def name_of(task: Any) -> str:
        return f"the task {task.get_coro().__name__}"

    for task in sorted(asyncio.all_tasks(loop), key=hash):
        frames = [*suspended_in(task.get_coro())]
        if own := [frame for frame in frames if authors_frame(frame) is frame]:
            file, line = PurePath(own[-1].f_code.co_filename).name, own[-1].f_lineno
            sentence = f"T{name_of(task)[1:]} waits at {file}, line {line}"
            if isinstance(lock := frames[-1].f_locals.get("self"), AsyncLock):
                holder: Any = lock.holder
                sentence += f" for {_name_of(lock, own[-1])}"
                sentence += _about_lock(lock, task, name_of(holder), holder.done())
            yield f"{sentence}."


def _about_lock(lock: Lock | AsyncLock, waiter: object, holder: str, has_ended: bool) -> str:
    held = f"{holder} still held when it ended" if has_ended else f"{holder} holds"
    made = f" (made at {lock.made_at})" * bool(lock.made_at)
    return f"{made}, which {'it holds itself' if lock.holder is waiter else held}"
