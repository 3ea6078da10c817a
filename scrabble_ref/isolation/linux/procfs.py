"""What Linux says about other processes, and lets us do to them. Any may vanish at any moment."""

import os
import re
import signal
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

Reader = Callable[[str], bytes]
"""Gives the content of a file below /proc: `read`, or the quicker `OpenFiles.read`."""

_LONGEST_READ = 2**14
_TICKS = 100
"""In a second. It is the same for every program on Linux, whatever the kernel's own tick."""
_UNREADABLE = (FileNotFoundError, ProcessLookupError, PermissionError)


class Thread(NamedTuple):
    running: bool
    """On a core, or waiting for one."""
    stopped: bool
    """By a signal."""
    cpu: float
    queued: float
    """Seconds spent waiting for a core, up to when it last got one."""
    blocks: int
    """How often it has given up its core of its own accord."""
    memory: int


def read(path: str) -> bytes:
    """Empty if the process has gone. Three system calls, where `open()` would make seven."""
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            return os.read(descriptor, _LONGEST_READ)
        finally:
            os.close(descriptor)
    except _UNREADABLE:
        return b""


class OpenFiles:
    """Keeps open the files that will be read again and again, as opening costs more than reading.

    Any other file is opened for each reading, as are these when descriptors are scarce.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._descriptors: dict[str, int] = {}
        scarce_from = os.sysconf("SC_OPEN_MAX") // 4
        with suppress(OSError):
            for path in paths:
                descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
                if descriptor >= scarce_from:  # it is the lowest that was free
                    os.close(descriptor)
                    break
                self._descriptors[path] = descriptor

    def read(self, path: str) -> bytes:
        if path not in self._descriptors:
            return read(path)
        try:
            return os.pread(self._descriptors[path], _LONGEST_READ, 0)
        except _UNREADABLE:
            return b""

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])


def cpu_time(pid: int) -> float | None:
    """The CPU used by all of a process's threads, without its children."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid() computes
    except OSError:
        return None


def threads_and_reaped(pid: int, read: Reader = read) -> tuple[list[int], float]:
    """A process's threads, and the CPU of the children that it has waited for (in 10 ms ticks)."""
    fields = read(f"{pid}/stat").rpartition(b")")[2].split(None, 18)
    if not fields:
        return [], 0.0
    reaped = (int(fields[13]) + int(fields[14])) / _TICKS
    if fields[17] == b"1":
        return [pid], reaped
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")], reaped
    except (FileNotFoundError, ProcessLookupError):
        return [], reaped


def thread(pid: int, tid: int, read: Reader = read) -> Thread:
    status = read(f"{pid}/task/{tid}/status")
    memory = (_number(status, b"\nRssAnon:") + _number(status, b"\nRssShmem:")) * 1024
    blocks = _number(status, b"\nvoluntary_ctxt_switches:")
    if running := b"\nState:\tR" in status:
        refresh_clock(tid)
    cpu, queued, *_ = read(f"{pid}/task/{tid}/schedstat").split() or (b"0", b"0")
    stopped = b"\nState:\tT" in status
    return Thread(running, stopped, int(cpu) / 1e9, int(queued) / 1e9, blocks, memory)


def core_of(task: str) -> int | None:
    """The core on which a thread last ran."""
    fields = read(f"{task}/stat").rpartition(b")")[2].split()
    return int(fields[36]) if fields else None


def _number(status: bytes, label: bytes) -> int:
    _, found, rest = status.partition(label)
    return int(rest.split(None, 1)[0]) if found else 0


def scheduler_time(task: str, read: Reader = read) -> float | None:
    """When a thread last ran, by a clock of its core's. None if this kernel does not say."""
    found = re.search(rb"^se\.exec_start\s*:\s*([\d.]+)", read(f"{task}/sched"), re.MULTILINE)
    return float(found[1]) / 1000 if found else None


def scheduler_now(read: Reader = read) -> float | None:
    """The present on that clock, for the calling thread's core."""
    time.thread_time()  # this makes the kernel bring the thread's record up to date
    return scheduler_time("thread-self", read)


def is_reading_a_pipe(task: str) -> bool:
    return b"pipe_read" in read(f"{task}/wchan")


def use_more_than(memory: Mapping[int, int], limit: int) -> bool:
    """`memory` is by process. Its sum is quick, but counts a shared page once for each sharer."""
    return sum(memory.values()) > limit and sum(map(share_of_memory, memory)) > limit


def share_of_memory(pid: int) -> int:
    """A process's memory, with pages that it shares divided among their sharers. Slow."""
    found = re.findall(rb"^Pss_(?:Anon|Shmem):\s+(\d+)", read(f"{pid}/smaps_rollup"), re.MULTILINE)
    return sum(map(int, found)) * 1024


def refresh_clock(tid: int) -> None:
    """Bring a running thread's CPU clock up to date.

    Seen from outside, the clock may lag by a whole scheduler tick, which would favour a player
    that keeps running after it has submitted. Any change of policy makes the kernel update it.
    """
    with suppress(OSError):
        policy = os.sched_getscheduler(tid)
        other = os.SCHED_OTHER if policy == os.SCHED_BATCH else os.SCHED_BATCH
        os.sched_setscheduler(tid, other, os.sched_param(0))
        os.sched_setscheduler(tid, policy, os.sched_param(0))


def use_cores_of(model: int, tid: int) -> None:
    """Let thread `tid` run on the cores that `model` may use, where 0 is the calling thread."""
    with suppress(OSError):
        os.sched_setaffinity(tid, os.sched_getaffinity(model))


def children(pid: int, tids: list[int], read: Reader = read) -> list[int]:
    return [int(child) for tid in tids for child in read(f"{pid}/task/{tid}/children").split()]


def descendants(pid: int) -> list[int]:
    found = [pid]
    for parent in found:
        found += children(parent, threads_and_reaped(parent)[0])
    return found[1:]


def descriptors(pid: int) -> set[str]:
    try:
        return set(os.listdir(f"/proc/{pid}/fd"))
    except OSError:
        return set()


def unlinked_bytes(pid: int) -> int:
    """The size of the files that a process holds open, and that are in no folder any more."""
    sizes = {}
    for descriptor in descriptors(pid):
        with suppress(OSError):
            if (file := os.stat(f"/proc/{pid}/fd/{descriptor}")).st_nlink == 0:
                sizes[file.st_ino] = file.st_size
    return sum(sizes.values())


def kill(pids: list[int], name: str = "SIGKILL") -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.Signals[name])
