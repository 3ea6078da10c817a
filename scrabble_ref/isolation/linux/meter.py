"""Measuring a player's game time from outside: its CPU, plus the time that it spends asleep.

CPU is read from the kernel's clocks. Sleep is what remains of real time after CPU and waiting
for a core. That remainder also holds the referee's own delays, so it is charged only on
evidence that the player did block. A player that just works is charged its CPU and no more.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.process import Timer

LATENCY = 0.0002
"""Allowed for the referee to notice a request, before any remainder counts as sleep."""


@dataclass
class Sample:
    """A player's processes at one moment. `cpu` is the total so far."""

    wall: float
    cpu: float = 0.0
    own_queued: float = 0.0
    threads: dict[int, procfs.Thread] = field(default_factory=dict)
    memory: dict[int, int] = field(default_factory=dict)

    @property
    def asleep(self) -> bool:
        return not any(thread.running for thread in self.threads.values())


class Meter:
    """Follows every descendant of `root`. The `idle` ones are read only if they have run.

    Given the id of a game's process, `player`, it keeps files open, and must be closed.
    """

    def __init__(
        self, root: int, idle: Collection[int], now: Timer, player: int | None = None
    ) -> None:
        self._now = now
        self._root = root
        self._idle = idle
        self._clocks: dict[int, float] = {}
        self._details: dict[int, tuple[list[int], float]] = {}
        self._departed = 0.0
        self._reaped_before: float | None = None
        self._was_sleeping = False
        self._files = procfs.OpenFiles([] if player is None else _always_read(idle, player))
        self._last = self.sample()

    def close(self) -> None:
        self._files.close()

    def sample(self) -> Sample:
        read = self._files.read
        sample = Sample(self._now(), own_queued=procfs.queued("thread-self", read))
        clocks: dict[int, float] = {}
        pids, reaped = [self._root], 0.0
        for pid in pids:
            if pid in self._idle:
                clock = procfs.cpu_time(pid)
                if clock is None or clock != self._clocks.get(pid):
                    self._details[pid] = procfs.threads_and_reaped(pid, read)
                tids, reaped_by_it = self._details[pid]
            else:
                tids, reaped_by_it = procfs.threads_and_reaped(pid, read)
                self._read_threads(pid, tids, sample)
                clock = procfs.cpu_time(pid)
            if clock is not None:
                clocks[pid] = clock
                reaped += reaped_by_it
            pids += procfs.children(pid, tids, read)
        for pid in self._clocks.keys() - clocks.keys():
            self._departed += self._clocks[pid]
        self._clocks = clocks
        if self._reaped_before is None:
            self._reaped_before = reaped
        # A child that has ended is known from its last sample and from its parent's coarse
        # total, which also holds children too brief to be seen. The larger is nearer the truth.
        sample.cpu = sum(clocks.values()) + max(self._departed, reaped - self._reaped_before)
        return sample

    def _read_threads(self, pid: int, tids: list[int], sample: Sample) -> None:
        for tid in tids:
            sample.threads[tid] = thread = procfs.thread(pid, tid, self._files.read)
            sample.memory[pid] = max(thread.memory, sample.memory.get(pid, 0))
            if thread.running:
                procfs.refresh_clock(tid)

    def lap(self, sample: Sample, *, requested: bool, hindered: bool = False) -> float:
        """The game time since the last lap.

        `requested`: the player has just sent a request, and is blocked on the answer.
        `hindered`: it may have been blocked because the referee was slow to read its output.
        """
        last, self._last = self._last, sample
        cpu = max(0.0, sample.cpu - last.cpu)
        sample.cpu = last.cpu + cpu
        queued, blocks = _changes(last, sample)
        remainder = sample.wall - last.wall - cpu - queued
        if requested:
            # Waiting for this answer is one block. If the player was still running at the last
            # sample, it had yet to block for the last answer, which is another. More mean sleep.
            slept = self._was_sleeping or blocks > (1 if last.asleep else 2)
            remainder -= sample.own_queued - last.own_queued + LATENCY
        else:
            slept = sample.asleep
        self._was_sleeping = slept and not requested
        return cpu + (max(0.0, remainder) if slept and not hindered else 0.0)

    def resume(self) -> float:
        """The referee is about to answer. Return the CPU used while the player waited for that."""
        if len(self._last.threads) <= 1:  # should it have run on, the next lap will show that
            self._last.wall = self._now()
            return 0.0
        last, self._last = self._last, self.sample()
        self._last.cpu = max(last.cpu, self._last.cpu)
        return self._last.cpu - last.cpu

    def memory_over(self, limit: int) -> bool:
        memory = self._last.memory
        return sum(memory.values()) > limit and sum(map(procfs.share_of_memory, memory)) > limit

    def processes(self) -> int:
        return len(self._last.memory)


def _always_read(idle: Collection[int], player: int) -> list[str]:
    """The files that every sample reads, which are all if the player has just one thread."""
    paths = ["thread-self/schedstat", f"{player}/stat"]
    paths += [f"{player}/task/{player}/{name}" for name in ("status", "schedstat")]
    return paths + [f"{pid}/task/{pid}/children" for pid in (*idle, player)]


def _changes(last: Sample, sample: Sample) -> tuple[float, int]:
    queued, blocks = 0.0, 0
    for tid, thread in sample.threads.items():
        before = last.threads.get(tid)
        queued += max(0.0, thread.queued - (before.queued if before else 0.0))
        blocks += max(0, thread.blocks - (before.blocks if before else 0))
    return queued, blocks
