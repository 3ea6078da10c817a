"""How long a player's work would have taken on N cores that had nothing else to do.

Real time would also count other programs, and the referee. So every few milliseconds the meter
reads what each thread has used, and that work is laid out again on N imaginary cores:

    as it ran    core 0  aaaaaaaa........      as it is charged    aaaaaaaa
                 core 1  bb##bb##bb##bb..                          bbbbbbbb

Here `#` is another program. Each thread has a time of its own, and the player's is the latest.

- A thread that has waited for nothing goes on from its own time, on a core that is free by then.
  So if it was kept from its core, it catches up at no cost.
- A thread that has been woken may have waited for any of the others, as for the GIL. So its work
  comes after theirs, unless that is longer than it all really took. If it was woken just once, and
  then goes on without waiting, it gets back the time for which it stood in line for a core.
- Threads that work side by side might have shared the work evenly, had none been held up. So they
  share one time. If the one that was held up then works on alone, the work was not shared after
  all, and it gets its own time back.

Where no thread waits for a core, these rules give real time. They never give more than the sum of
the CPU.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

LEAST_WORK = 0.0002
"""A thread that used less CPU between two samples is not taken to have worked beside another."""


class Use(NamedTuple):
    """What one thread did between two samples, in seconds."""

    cpu: float
    queued: float = 0.0
    """Waiting for a core. The kernel may add a wait up only when it ends, some samples later."""
    wakes: int = 0


@dataclass
class _Thread:
    time: float
    doubt: float = 0.0
    """How much too late `time` may be, since nothing tells just when the thread was woken."""
    queued: float = 0.0
    taken_on: float = 0.0
    """The work of others that it has been given by sharing, less its own that they have."""
    core: int = 0


class IdealCores:
    def __init__(self, count: int) -> None:
        self.time = 0.0
        self._free_at = [0.0] * count
        self._threads: dict[int, _Thread] = {}

    def run(self, uses: Mapping[int, Use], real: float) -> None:
        """Lay out what each thread did, in `real` seconds or less."""
        before, cores = self.time, self._free_at
        self._go_on({tid: use for tid, use in uses.items() if not use.wakes})
        if woken := {tid: use for tid, use in uses.items() if use.wakes}:
            cpu = [use.cpu for use in woken.values()]
            least = max(*cpu, sum(use.cpu for use in uses.values()) / len(cores))
            self.time = max(self.time, min(self.time + sum(cpu), before + max(real, least)))
        for tid, use in woken.items():
            cores[cores.index(min(cores))] += use.cpu
            doubt = self.time - before - use.cpu if use.wakes == 1 else 0.0
            self._threads[tid] = _Thread(self.time, doubt, use.queued)

    def _go_on(self, uses: Mapping[int, Use]) -> None:
        """For the threads that have not waited."""
        cores = self._free_at
        self._threads = threads = {tid: self._threads.get(tid, _Thread(self.time)) for tid in uses}
        for tid, thread in threads.items():
            forgiven = min(thread.doubt, thread.queued + uses[tid].queued)
            thread.time -= forgiven
            thread.doubt, thread.queued = thread.doubt - forgiven, 0.0
        self._stop_sharing_if_alone()
        for tid, thread in sorted(threads.items(), key=lambda item: -item[1].time):
            # The core that was the last to be free by its time, or else the first that will be.
            gaps = [(free > thread.time, abs(free - thread.time)) for free in cores]
            thread.core = gaps.index(min(gaps))
            cores[thread.core] = thread.time = max(cores[thread.core], thread.time) + uses[tid].cpu
        self._share([threads[tid] for tid, use in uses.items() if use.cpu > LEAST_WORK])
        self.time = max([self.time, *(thread.time for thread in threads.values())])

    def _share(self, busy: list[_Thread]) -> None:
        clocks = {thread.core: self._free_at[thread.core] for thread in busy}
        for thread in busy if len(clocks) > 1 else ():
            thread.time = self._free_at[thread.core] = fmean(clocks.values())
            if len(clocks) == len(busy):  # or else it was the player's own threads that held it up
                thread.taken_on += thread.time - clocks[thread.core]

    def _stop_sharing_if_alone(self) -> None:
        match [thread for thread in self._threads.values() if thread.taken_on]:
            case [thread] if thread.taken_on > 0:
                thread.time -= thread.taken_on
                self._free_at[thread.core] -= thread.taken_on
                thread.taken_on = 0.0
