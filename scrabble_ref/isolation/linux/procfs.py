"""What Linux says about other processes. Any of them may vanish between two readings."""

import os
import re
import signal
import time
from contextlib import suppress
from typing import NamedTuple


class Thread(NamedTuple):
    running: bool
    """On a core, or waiting for one."""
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
            return os.read(descriptor, 2**14)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def cpu_time(pid: int) -> float | None:
    """The CPU used by all of a process's threads, without its children."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid() computes
    except OSError:
        return None


def threads_and_reaped(pid: int) -> tuple[list[int], float]:
    """A process's threads, and the CPU of the children that it has waited for (in 10 ms ticks)."""
    fields = read(f"{pid}/stat").rpartition(b")")[2].split()
    if not fields:
        return [], 0.0
    reaped = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    if fields[17] == b"1":
        return [pid], reaped
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")], reaped
    except (FileNotFoundError, ProcessLookupError):
        return [], reaped


def thread(pid: int, tid: int) -> Thread:
    status = read(f"{pid}/task/{tid}/status")
    memory = (_number(status, b"\nRssAnon:") + _number(status, b"\nRssShmem:")) * 1024
    blocks = _number(status, b"\nvoluntary_ctxt_switches:")
    return Thread(b"\nState:\tR" in status, queued(f"{pid}/task/{tid}"), blocks, memory)


def _number(status: bytes, label: bytes) -> int:
    _, found, rest = status.partition(label)
    return int(rest.split(None, 1)[0]) if found else 0


def queued(task: str = "thread-self") -> float:
    fields = read(f"{task}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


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


def children(pid: int, tids: list[int]) -> list[int]:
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


def kill(pids: list[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
