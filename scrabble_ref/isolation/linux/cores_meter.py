"""The meter for `--cores`. It reads each thread's CPU, and lays that out on `IdealCores`."""

import math
import os
from collections.abc import Container

from scrabble_ref.isolation import host
from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.linux.ideal_cores import IdealCores, Use
from scrabble_ref.isolation.linux.meter import Meter, Sample
from scrabble_ref.isolation.process import Timer

_NEW = procfs.Thread(running=False, stopped=False, cpu=0.0, queued=0.0, blocks=0, memory=0)
_UNSEEN = 0
"""In place of a thread's id, for threads that began and ended between two samples."""


class CoresMeter(Meter):
    def __init__(self, cores: int, idle: list[int], now: Timer, player: int | None = None) -> None:
        super().__init__(idle, now, player)
        self._cores = IdealCores(cores)
        self._counted = self.last.cpu
        """The CPU that has been charged so far."""
        self._since = (self.last.started, self.last.ended)
        self._stops = 0
        self._lags = self._read_lags(os.sched_getaffinity(0))
        """How far each core's scheduler's clock was behind ours, when it was last read."""

    def note_stop(self) -> None:
        """The referee has stopped the player. The kernel counts that as a wait of each thread."""
        self._stops += 1

    def resume(self) -> float:
        if self._owes_answer and len(self.last.threads) <= 1 and not self._stops:
            self._since = (now := self._now(), now)
            return 0.0  # should it have run on, the next lap will show that
        last, self.last = self.last, self.sample()
        self.last.cpu, self._settled = max(last.cpu, self.last.cpu), self.last.ended
        return self._work(last, self.last)

    def _work(self, last: Sample, sample: Sample) -> float:
        uses = {}
        for tid, thread in sample.threads.items():
            before = last.threads.get(tid, _NEW)
            waits = thread.blocks - before.blocks - self._stops
            # A thread that was only paused at its work goes on from its own time afterwards.
            if self._stops and thread.stopped and before.running and waits <= 0:
                sample.threads[tid] = thread = thread._replace(running=True)
            # Each wait ends in a wake. One may have begun earlier, and one may not be over yet.
            wakes = waits + (0 if before.running else 1) - (0 if thread.running else 1)
            if not before.running:  # the end of a pause wakes it too, only for it to wait again
                wakes = max(1, wakes - 1 if before.stopped else wakes)
            cpu, queued = thread.cpu - before.cpu, thread.queued - before.queued
            uses[tid] = Use(max(0.0, cpu), max(0.0, queued), max(0, wakes))
        self._counted += sum(use.cpu for use in uses.values())
        # What a thread used just before it ended is known only from its process's total.
        rest = max(0.0, sample.cpu - self._counted)
        self._counted += rest
        ended = [tid for tid in last.threads.keys() - uses.keys() if last.threads[tid].running]
        uses |= {tid: Use(rest / len(ended)) for tid in ended} or {_UNSEEN: Use(rest, wakes=1)}
        # The referee may have been held up in the middle of either sample.
        real = max(sample.started - self._since[0], sample.ended - self._since[1])
        earlier, self._since, self._stops = self._cores.time, (sample.started, sample.ended), 0
        self._cores.run(uses, real)
        return self._cores.time - earlier

    def _first_to_stop(self, tasks: list[str]) -> float | None:
        stops = [(procfs.core_of(task), procfs.scheduler_time(task)) for task in tasks]
        # As on one core, the smaller lag is used, as the host may have had the core meanwhile.
        earlier, later = self._lags, self._read_lags({core for core, _ in stops})
        self._lags = earlier | later
        times = [
            time + min(earlier.get(core, -math.inf), later[core])
            if time and core in later
            else -math.inf
            for core, time in stops
        ]
        return min(times, default=None)

    def _keep_lag_fresh(self, now: float) -> None:
        """To move from core to core is slow, so the lags are read only when they are used."""

    def _read_lags(self, cores: Container[int | None]) -> dict[int | None, float]:
        """Each core has a scheduler's clock of its own, which can be read only on that core."""
        ours, lags = os.sched_getaffinity(0), dict[int | None, float]()
        for core in filter(cores.__contains__, ours):
            host.stay_on([core])
            lags[core] = self._read_lag() or -math.inf
        host.stay_on(ours)
        return lags
