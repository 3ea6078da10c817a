"""How players are run: in threads or in processes, on which clock, and with how much memory."""

import re
from typing import NamedTuple

from scrabble_ref.errors import BadSetting
from scrabble_ref.isolation import host

MB = 2**20
DEFAULT_MEMORY = 1024 * MB
LEAST_MEMORY = 32 * MB


class Mode(NamedTuple):
    isolation: str
    clock: str
    memory: int


def mode_for(isolation: str, clock: str | None, memory: int | str | None) -> Mode:
    """What the caller asked for, with the defaults filled in, as far as this machine can do it."""
    if isolation not in ("thread", "process"):
        raise BadSetting("isolation", f"must be 'thread' or 'process', not {isolation!r}.")
    if clock not in ("wall", "cpu", None):
        raise BadSetting("clock", f"must be 'wall' or 'cpu', not {clock!r}.")
    if isolation == "process":
        clock = (clock or "cpu") if host.is_contest_platform() else "wall"
    elif clock == "cpu" and not host.thread_time_is_fine():
        host.say_once(
            "This machine counts a thread's CPU time in steps that are too coarse to time a "
            "round, so games run on the wall clock. For the cpu clock, use Linux or macOS."
        )
        clock = "wall"
    return Mode(isolation, clock or "wall", memory_in_bytes(memory))


def memory_in_bytes(memory: int | str | None) -> int:
    """From bytes or text such as `512MB`. A bare number too small to be bytes means MB."""
    if memory is None:
        return DEFAULT_MEMORY
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *(?:([KMG])I?)?(B?)", str(memory).strip().upper())
    if found is None:
        raise BadSetting("memory", f"must be a size such as 512MB or 2GB, not {memory!r}.")
    number = float(found[1])
    unit = found[2] or ("M" if number < MB and not found[3] else "")
    size = int(number * {"": 1, "K": 2**10, "M": MB, "G": 2**30}[unit])
    if size < LEAST_MEMORY:
        raise BadSetting("memory", f"must be at least 32MB for Python to start, not {memory!r}.")
    return min(size, 2**60)
