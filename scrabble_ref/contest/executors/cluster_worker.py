"""What runs on a dask worker, and what it keeps between batches: payloads and job runners.

Dask calls `work` in several threads at once, and each borrows a runner of its own. All is let go
when the organiser calls `end`, or has been silent for so long that it may have been killed.
"""

import pickle
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from scrabble_ref.contest.executors.jobs import (
    Job,
    JobResult,
    JobRunner,
    names_in,
    require_confinement,
)
from scrabble_ref.isolation import host
from scrabble_ref.isolation.build_cache import remove_builds

SLICE = 2.0
"""Results travel only when a task ends, so after this many seconds it starts no further job."""
IDLE = 60.0
"""An organiser that has sent nothing for this many seconds may have been killed."""
BUILDS_IDLE = 840.0
"""Builds are kept this much longer, as this machine's other workers may be busy making them."""

Label = str | None
"""Names a payload: an entry's name, or None for the settings and the dictionary."""


class Reply(NamedTuple):
    results: list[JobResult]
    """For as many jobs as were done, from the first. There are none if a payload was missing."""
    held: frozenset[Label]
    warning: str | None


def labels_for(jobs: Sequence[Job]) -> set[Label]:
    return {None, *names_in(jobs)}


class _RunState:
    """What this worker keeps for one run of a tournament."""

    def __init__(self, run: str) -> None:
        self.over = False
        self._run = run
        self._payloads: dict[Any, Any] = {}
        self._idle: list[JobRunner] = []
        self._busy = 0
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def work(self, jobs: Sequence[Job], sent: dict[Label, bytes]) -> Reply:
        with self._lock:
            self._busy += 1
            runner = self._idle.pop() if self._idle else None
        results = []
        try:
            for label in sent.keys() - set(self._payloads):
                self._payloads[label] = pickle.loads(sent[label])
            if not self.over and labels_for(jobs) <= set(self._payloads):
                runner = runner or self._new_runner()
                deadline = time.monotonic() + SLICE
                for result in runner.run(jobs):
                    results.append(result)
                    if self.over or time.monotonic() > deadline:
                        break
            return Reply(results, frozenset(self._payloads), host.warning())
        finally:
            self._give_back(runner)

    def _new_runner(self) -> JobRunner:
        settings, dictionary, must_confine = self._payloads[None]
        if must_confine:
            require_confinement()
        return JobRunner(settings, dictionary, self._payloads, self._run)

    def _give_back(self, runner: JobRunner | None) -> None:
        with self._lock:
            self._busy -= 1
            if runner is not None:
                self._idle.append(runner)
            self._set_timer(IDLE, self.clear)
        # `end` cannot close a runner that is borrowed. It sets `over` and then clears, and we
        # return the runner and then read `over`, so at least one of the two closes it.
        if self.over:
            self.clear()

    def clear(self) -> None:
        """Let go of all that is not in use. A run that does go on sends its payloads again."""
        with self._lock:
            runners, self._idle = self._idle, []
            if not self._busy:
                self._payloads.clear()
                self._set_timer(BUILDS_IDLE, self._remove_builds)
        for runner in runners:
            runner.close()
        if self.over:
            self._remove_builds()

    def _remove_builds(self) -> None:
        with self._lock:
            if not self._busy:
                remove_builds(self._run)

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        """In place of the last. A run that is over needs none."""
        if self._timer is not None:
            self._timer.cancel()
        if not self.over:
            self._timer = threading.Timer(seconds, action)
            self._timer.daemon = True
            self._timer.start()


# A batch that was already on its way can arrive after `end`. If the ended run were forgotten, that
# batch would start it afresh and play on. So it stays here, empty and marked as over.
_runs: dict[str, _RunState] = {}


def work(run: str, request: bytes, *payloads: bytes) -> bytes:
    jobs, labels = pickle.loads(request)
    state = _runs.setdefault(run, _RunState(run))
    return pickle.dumps(state.work(jobs, dict(zip(labels, payloads, strict=True))))


def end(run: str) -> None:
    """A runner that is in mid-game closes when that game is over."""
    state = _runs.setdefault(run, _RunState(run))
    state.over = True
    state.clear()
