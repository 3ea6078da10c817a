"""Keeping a table on one core.

A second of CPU buys less work on a core that is slower, throttled or sharing its hardware with
a busy neighbour. Rivals that take turns on the same core all get the same second.
"""

import os
from contextlib import suppress

from scrabble_ref.isolation.linux import procfs


def allowed_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def current_core() -> int:
    """Where the system has put this thread, which is as a rule a core with room."""
    return int(procfs.read("thread-self/stat").rpartition(b")")[2].split()[36])


def stay_on(core: int | None) -> None:
    """Bind the calling thread, and so every thread and process that it goes on to start."""
    if core is not None and hasattr(os, "sched_setaffinity"):
        with suppress(OSError):
            os.sched_setaffinity(0, [core])
