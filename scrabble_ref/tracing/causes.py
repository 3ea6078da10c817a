"""What a thread is about to wait for, in its author's terms. It is read off the thread's stack."""

import asyncio
import sys
from types import FrameType, ModuleType
from typing import Any

from scrabble_ref.core.faults import Origin, origin_of

Place = tuple[str, int]
NOWHERE = ("", 0)

_PYTHONS = {
    "Queue.get": "an item in a queue",
    "Queue.put": "room in a queue",
    "Queue.join": "a queue's items to be done",
    "Event.wait": "an Event",
    "Semaphore.acquire": "a Semaphore",
    "Barrier.wait": "a Barrier",
    "Future.result": "a Future",
    "Future.exception": "a Future",
    "wait": "Futures",
    "as_completed": "Futures",
    "Thread.start": "a new thread to start",
    "_worker": "a job from its pool",
}
"""These are built on each other, so the outermost is the one that the author called."""

_REFEREES = {
    "RefereeThread._next_move": "a board or a pass",
    "SolutionSubmitter._take_one": "a tile",
    "SolutionSubmitter.begin": "the end of its penalty for slow set-up",
    "CpuSubmitter._ask": "the CPU clock",
    "ThreadCpuSubmitter._call": "the CPU clock",
    "ThreadAwareLink.outlast_threads": "its other threads",
    "ThreadRunner.play": "the game to end",
    "ProcessRunner._answer": "the game to end",
    "RemoteLink.begin": "a tile",
    "RemoteLink.leave": "the game to end",
}
"""Of these, the innermost says most."""


_ON_STACKS = (
    "threading",
    "queue",
    "concurrent",
    "asyncio",
    "contextlib",
    "scrabble_ref",
    "__main__",
)
_OTHERS = {name for name in sys.modules if not name.startswith(_ON_STACKS)}


def look_up_origins() -> None:
    """Call it after set-up. The first `origin_of` a file goes to the disk, and gives up the GIL."""
    for name, module in list(sys.modules.items()):
        if name not in _OTHERS and type(module) is ModuleType:
            origin_of(str(vars(module).get("__file__")))


def cause_of_wait(plainly: str = "") -> tuple[str, Place]:
    """`plainly` is the answer unless the wait is a part of something larger."""
    frame: FrameType | None = sys._getframe(1)
    pythons, referees, library = plainly, "", NOWHERE
    while frame is not None:
        code = frame.f_code
        origin = origin_of(code.co_filename)
        if origin is Origin.AUTHOR:
            return referees or pythons, (code.co_filename, frame.f_lineno)
        if origin is Origin.PYTHON:
            pythons = _PYTHONS.get(code.co_qualname, pythons)
        elif origin is Origin.REFEREE:
            referees = referees or _REFEREES.get(code.co_qualname, "")
        else:  # the player itself may be an installed package
            library = (code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return referees or pythons, library


def awaited_in(loop: asyncio.AbstractEventLoop) -> Place:
    """The author's line at which a task is suspended. Of several, the last in the file."""
    places = [NOWHERE]
    for task in asyncio.all_tasks(loop):
        coroutine: Any = task.get_coro()
        place = NOWHERE
        while frame := getattr(coroutine, "cr_frame", None):
            if origin_of(frame.f_code.co_filename) is Origin.AUTHOR:
                place = (frame.f_code.co_filename, frame.f_lineno)
            coroutine = coroutine.cr_await
        places.append(place)
    return max(places)
