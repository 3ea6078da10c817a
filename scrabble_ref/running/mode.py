"""How players are run: in threads or in processes, on which clock, and with what resources."""

import os
import re
from typing import NamedTuple

from scrabble_ref.errors import BadSetting, ScrabbleError, require_count
from scrabble_ref.isolation import capacity, host

MB = 2**20
DEFAULT_MEMORY = 1024 * MB
LEAST_MEMORY = 32 * MB


class _Default(str):
    """A value that can be told from the same one given on purpose."""


THREAD_UNLESS_CORES = _Default("thread")


class Mode(NamedTuple):
    isolation: str
    clock: str
    memory: int
    cores: int | None
    """Each player's. With None, the CPU clock adds up its threads."""


def mode_for(
    isolation: str, clock: str | None, memory: int | str | None, cores: int | None = None
) -> Mode:
    """What the caller asked for, with the defaults filled in, as far as this machine can do it."""
    if isolation is THREAD_UNLESS_CORES:
        isolation = "thread" if cores is None else "process"
    if isolation not in ("thread", "process"):
        raise BadSetting("isolation", f"must be 'thread' or 'process', not {isolation!r}.")
    if clock not in ("wall", "cpu", None):
        raise BadSetting("clock", f"must be 'wall' or 'cpu', not {clock!r}.")
    if cores is not None:
        check_cores(cores, isolation, clock)
        _require_cores(cores)
    if isolation == "process":
        clock = (clock or "cpu") if host.is_contest_platform() else "wall"
    elif clock == "cpu" and not host.thread_time_is_fine():
        host.say_once(
            "This machine counts a thread's CPU time in steps that are too coarse to time a "
            "round, so games run on the wall clock. For the cpu clock, use Linux or macOS."
        )
        clock = "wall"
    return Mode(isolation, clock or "wall", memory_in_bytes(memory), cores)


def check_cores(cores: int, isolation: str | None, clock: str | None) -> None:
    """Refuse what would not do on any machine."""
    require_count("cores", cores, least=1)
    if isolation == "thread":
        problem = "needs each player in a process, so it cannot go with isolation 'thread'."
        raise BadSetting("cores", problem, "isolation")
    if clock == "wall":
        problem = "needs the CPU clock, so it cannot go with clock 'wall'."
        raise BadSetting("cores", problem, "clock")


def _require_cores(cores: int) -> None:
    if why := host.why_cores_cannot_be_kept():
        problem = f"A player cannot be kept to its cores here, because {why}."
        way_out = "Use Linux."
    elif cores > (most := capacity.cores()):
        is_limited = most < (os.cpu_count() or most)
        owner = "this process or its container may use" if is_limited else "this machine has"
        problem = f"Each player is to have {cores:,} cores, and {owner} only {most}."
        way_out = "Ask for fewer, or use a larger machine."
    else:
        return
    raise ScrabbleError(
        f"{problem} {way_out} To try a player here in real time, `play`, `check` and `compare` "
        "take --clock wall in place of --cores.",
        settings=["cores"],
    )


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
