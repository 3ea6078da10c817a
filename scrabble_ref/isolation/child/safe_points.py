"""Where a signal handler may raise `GameOver` or `Interrupted`.

A handler runs in the main thread, between any two of its steps. It may raise anywhere in the
player's own code. But `threading`, asyncio and their like are not written to be left half-way.
Raise just after an Event has taken its lock, and the lock is held for ever. Raise just before a
Future wakes its task, and the task never ends. The player would be blamed for both.

So inside such code a handler raises only where the thread is waiting, as Ctrl-C usually would.
Anywhere else it returns, and the referee signals again a millisecond later.
"""

import sys
from collections.abc import Iterator
from types import CodeType, FrameType

_DELICATE = (
    "asyncio.",
    "concurrent.",
    "importlib.",
    "logging.",
    "queue.",
    "threading.",
    "weakref.",
    "scrabble_ref.player_threads.",
    "scrabble_ref.isolation.child.link.",
    "scrabble_ref.isolation.child.player_main._Game._on_",  # a handler can interrupt another
)
_LIBRARIES = {*sys.stdlib_module_names, "scrabble_ref"}


def may_raise_in(frame: FrameType | None) -> bool:
    """`frame` is the one that the signal interrupted."""
    if frame is not None and _is_waiting(frame):
        # `Thread.start` waits too, but a pool that called it has yet to note its new thread.
        return not any(_name(each) == "threading.Thread.start" for each in _stack(frame))
    for each in _stack(frame):  # outwards: a harmless helper may be serving delicate code
        name = _name(each)
        if name.startswith(_DELICATE):
            return False
        # A named tuple's constructor is made up for it, and belongs to no module.
        if name.partition(".")[0] not in _LIBRARIES and not name.startswith("namedtuple_"):
            break
    return True


def is_idle_event_loop(frame: FrameType | None) -> bool:
    """An event loop keeps what its tasks and callbacks raise, and goes back to waiting here."""
    names = map(_name, _stack(frame))
    return next(names, "").startswith("selectors.") and next(names, "").startswith("asyncio.")


def is_inside(code: CodeType, frame: FrameType | None) -> bool:
    return any(each.f_code is code for each in _stack(frame))


def _is_waiting(frame: FrameType) -> bool:
    match _name(frame).split("."):
        case ["threading", "Condition", "wait"]:
            return frame.f_locals.get("gotit") is False  # set on the line before its `try`
        case ["threading", "Thread", "join" | "_wait_for_tstate_lock"] | ["selectors", _, "select"]:
            return True
    return False


def _name(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back
