"""Measuring a player's game time from outside: its CPU, plus the time that it spends asleep.

CPU is read from the kernel's clocks. Sleep is what remains of the player's own real time after
CPU and waiting for a core. It is charged only on evidence that the player did block, so a player
that just works is charged its CPU and no more.

     answer written        request sent      request noticed      answer written
    -------|--------------------|-------------------|-------------------|------->
           |  the player's own  |             the referee's             |

The referee may be slow at any step, even in the middle of a sample: after each file that it reads,
it may wait for the GIL. So the end of the player's time is taken from the kernel, and not from when
the referee looked. Where a moment is in doubt, the one that charges less is used.
"""

import math
from contextlib import closing
from dataclasses import dataclass, field

from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.process import Timer

LATENCY = 0.00005
"""Allowed in each request for the kernel to wake threads, before any remainder counts as sleep."""
LAG_INTERVAL = 0.002
"""The lag of the scheduler's clock is read at most this often, so that quick games stay quick."""


@dataclass
class Sample:
    """A player's processes as read between two moments. `cpu` is the total so far."""

    started: float
    ended: float = 0.0
    cpu: float = 0.0
    threads: dict[int, procfs.Thread] = field(default_factory=dict)
    memory: dict[int, int] = field(default_factory=dict)

    @property
    def asleep(self) -> bool:
        return not any(thread.running for thread in self.threads.values())


class Meter:
    """Follows the first of the `idle` processes and all below it. Those named are ours, and are
    read only if they have run.

    Given the id of a game's process, `player`, it keeps files open, and must be closed.
    """

    def __init__(self, idle: list[int], now: Timer, player: int | None = None) -> None:
        self._now = now
        self._idle = idle
        self._clocks: dict[int, float] = {}
        self._details: dict[int, tuple[list[int], float]] = {}
        self._departed = 0.0
        self._reaped_before: float | None = None
        self._was_sleeping = False
        self._files = procfs.OpenFiles([] if player is None else _always_read(idle, player))
        self.last = self.sample()
        self._settled = self.last.ended
        """The moment up to which real time has been accounted for."""
        self._owes_answer = False
        self._lag = self._read_lag()
        """How far the scheduler's clock was behind ours, at about the end of the last lap."""
        self._lag_read_at = -math.inf

    def close(self) -> None:
        self._files.close()

    def sample(self) -> Sample:
        read = self._files.read
        sample = Sample(self._now())
        clocks: dict[int, float] = {}
        pids, reaped = self._idle[:1], 0.0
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
        sample.ended = self._now()
        return sample

    def _read_threads(self, pid: int, tids: list[int], sample: Sample) -> None:
        for tid in tids:
            sample.threads[tid] = thread = procfs.thread(pid, tid, self._files.read)
            sample.memory[pid] = max(thread.memory, sample.memory.get(pid, 0))

    def lap(self, sample: Sample, *, requested: bool, hindered: bool = False) -> float:
        """The game time since the last lap.

        `requested`: the player has just sent a request, and is blocked on the answer.
        `hindered`: it may have been blocked because the referee was slow to read its output.
        """
        last, self.last = self.last, sample
        cpu = max(0.0, sample.cpu - last.cpu)
        sample.cpu = last.cpu + cpu
        queued, blocks = _changes(last, sample)
        awake_until = self._settled + cpu + queued
        if requested:
            # Waiting for this answer is one block. If the player was still running at the last
            # sample, it had yet to block for the last answer, which is another. More mean sleep.
            blocked = blocks > (1 if last.asleep else 2)
            # A thread that ends takes with it the record of its wait for a core.
            slept = self._was_sleeping or (blocked and last.threads.keys() <= sample.threads.keys())
            slept = slept and sample.started > awake_until + LATENCY
            end = self._time_of_request(last, sample) - LATENCY if slept else 0.0
        else:
            slept, end = sample.asleep, sample.started
        self._was_sleeping, self._owes_answer = slept and not requested, requested
        # The player ran on while it was sampled. What was counted of that is not sleep next time.
        self._settled = min(max(awake_until, sample.started), sample.ended)
        self._keep_lag_fresh(sample.ended)
        sleep = max(0.0, end - awake_until) if slept and not hindered else 0.0
        return self._work(last, sample) + sleep

    def _work(self, last: Sample, sample: Sample) -> float:
        """The game time for the CPU that was used between two samples."""
        return sample.cpu - last.cpu

    def _time_of_request(self, last: Sample, sample: Sample) -> float:
        """When the player sent the request that the referee has just noticed, or earlier.

        The thread that sent it has run since the last sample, and stopped just after sending.
        """
        runnable, stopped = [], []
        for tid, thread in sample.threads.items():
            if thread.running:
                runnable.append(f"{tid}/task/{tid}")
            elif tid not in last.threads or thread.blocks > last.threads[tid].blocks:
                stopped.append(f"{tid}/task/{tid}")
        senders = [task for task in stopped if procfs.is_reading_a_pipe(task)] or stopped
        # A runnable thread may be the sender too. Or it may have been waiting for a core ever
        # since it last ran, which the kernel adds up only once it gets one.
        time = self._first_to_stop(senders + runnable)
        return self._settled if time is None else min(sample.started, time)

    def _first_to_stop(self, tasks: list[str]) -> float | None:
        """The earliest of the moments at which these threads last ran, by our clock."""
        times = [procfs.scheduler_time(task) or 0.0 for task in tasks]
        # The scheduler's clock stops while a virtual machine's host has the core. That may have
        # been after the request, so the present lag alone would make the request seem later.
        if (lag := self._read_lag()) is None or self._lag is None:
            return None
        return min(times, default=0.0) + min(lag, self._lag)

    def _keep_lag_fresh(self, now: float) -> None:
        if now - self._lag_read_at > LAG_INTERVAL:
            self._lag, self._lag_read_at = self._read_lag(), now

    def _read_lag(self) -> float | None:
        # Opened first, or a wait for the GIL would come between the two readings of the present.
        with closing(procfs.OpenFiles(["thread-self/sched"])) as files:
            now, scheduler_now = self._now(), procfs.scheduler_now(files.read)
        return None if scheduler_now is None else now - scheduler_now

    def resume(self) -> float:
        """Return the CPU used since the last lap, while the referee made up its mind."""
        last = self.last
        if not self._owes_answer:
            return self._catch_up()
        if len(last.threads) <= 1:  # should it have run on, the next lap will show that
            return 0.0
        self.last = self.sample()
        self.last.cpu = max(last.cpu, self.last.cpu)
        return self.last.cpu - last.cpu

    def _catch_up(self) -> float:
        """Read just the CPU clocks. That keeps the GIL, so the caller can act on them at once."""
        for tid in self.last.threads:
            procfs.refresh_clock(tid)
        clocks = {pid: procfs.cpu_time(pid) or clock for pid, clock in self._clocks.items()}
        used = sum(clocks.values()) - sum(self._clocks.values())
        self._clocks, self._settled = clocks, self._now()
        self.last.cpu += used
        return used

    def answered(self) -> None:
        """The referee has just written its answer, so the player's own time begins."""
        self._settled, self._owes_answer = self._now(), False


def _always_read(idle: list[int], player: int) -> list[str]:
    """The files that every sample reads, which are all if the player has just one thread."""
    paths = [f"{player}/stat"]
    paths += [f"{player}/task/{player}/{name}" for name in ("status", "schedstat")]
    return paths + [f"{pid}/task/{pid}/children" for pid in (*idle, player)]


def _changes(last: Sample, sample: Sample) -> tuple[float, int]:
    queued, blocks = 0.0, 0
    for tid, thread in sample.threads.items():
        before = last.threads.get(tid)
        queued += max(0.0, thread.queued - (before.queued if before else 0.0))
        blocks += max(0, thread.blocks - (before.blocks if before else 0))
    return queued, blocks
