"""A crew on a dask.distributed cluster.

Each worker thread has one batch at a time. A batch is either answered or taken back from a lost
worker, never both, so no game is lost or doubled.
"""

import logging
import pickle
import queue
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import machine
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.tournament.crews.cluster_worker import Label, Reply, labels_for
from scrabble_ref.tournament.crews.crew import ATTEMPTS, TICK, next_batch
from scrabble_ref.tournament.crews.dask_link import DaskLink
from scrabble_ref.tournament.crews.venue import Job, Outcome, names_in
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

_LONGEST_BATCH = 200

_log = logging.getLogger("scrabble_ref")


class _Batch(NamedTuple):
    worker: str
    jobs: list[Job]
    task: Any


class ClusterCrew:
    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        parcels: Mapping[str, Parcel],
        address: str,
    ) -> None:
        _refuse_bare_commands(parcels)
        self._cargo: dict[Label, object] = {None: (settings, dictionary)}
        self._cargo.update(parcels.items())
        self._shipped: dict[Label, Any] = {}
        self._held: dict[str, frozenset[Label]] = {}
        self._batches: dict[Future[bytes | str], _Batch] = {}
        self._done: queue.SimpleQueue[Future[bytes | str]] = queue.SimpleQueue()
        self._lost = Counter[Job]()
        self._deserted = False
        self._link = DaskLink(address)

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome | None]:
        waiting = deque(jobs)
        threads: dict[str, int] = {}
        counted_at = float("-inf")
        while waiting or self._batches:
            with self._link.explaining_loss():
                if time.monotonic() > counted_at + TICK:
                    threads, counted_at = self._count_threads(), time.monotonic()
                    self._recall(waiting, threads)
                self._hand_out(waiting, threads)
                outcomes = self._collect(waiting)
            yield from outcomes
            if not outcomes:
                yield None

    def _count_threads(self) -> dict[str, int]:
        threads, address = self._link.threads(), self._link.address
        if not threads and not self._deserted:
            _log.warning(
                f"Waiting, as the cluster has no workers. Start one: dask worker {address}"
            )
        self._deserted = not threads
        return threads

    def _recall(self, waiting: deque[Job], threads: dict[str, int]) -> None:
        """Dask can move a task itself, but not to a worker that joins after the last has gone."""
        for fetch, batch in list(self._batches.items()):
            if batch.worker not in threads:
                del self._batches[fetch]
                self._take_back(batch, waiting)

    def _take_back(self, batch: _Batch, waiting: deque[Job]) -> None:
        batch.task.cancel()
        self._lost[batch.jobs[0]] += 1
        if self._lost[batch.jobs[0]] == ATTEMPTS:
            raise ScrabbleError(
                f"{ATTEMPTS} workers were lost while running "
                f"{', '.join(sorted(names_in(batch.jobs)))}. They may be short of memory: see "
                "their logs, and start fewer on each machine."
            )
        waiting.extendleft(reversed(batch.jobs))

    def _hand_out(self, waiting: deque[Job], threads: dict[str, int]) -> None:
        free = Counter(threads) - Counter(batch.worker for batch in self._batches.values())
        for worker in free.elements():
            if not waiting:
                return
            jobs = next_batch(waiting, sum(threads.values()), _LONGEST_BATCH)
            labels = list(labels_for(jobs) - self._held.get(worker, frozenset()))
            cargo = [self._ship(label) for label in labels]
            task, fetch = self._link.start(worker, pickle.dumps((jobs, labels)), cargo)
            self._batches[fetch] = _Batch(worker, jobs, task)
            fetch.add_done_callback(self._done.put)

    def _ship(self, label: Label) -> Any:
        if label not in self._shipped:
            self._shipped[label] = self._link.ship(pickle.dumps(self._cargo[label]))
        return self._shipped[label]

    def _collect(self, waiting: deque[Job]) -> list[Outcome]:
        try:
            fetch = self._done.get(timeout=TICK)
        except queue.Empty:
            return []
        if (batch := self._batches.pop(fetch, None)) is None:  # it was taken back
            return []
        if (answer := self._link.answer(fetch)) is None:
            self._take_back(batch, waiting)
            return []
        reply: Reply = pickle.loads(answer)
        self._held[batch.worker] = reply.held
        waiting.extendleft(reversed(batch.jobs[len(reply.outcomes) :]))
        if reply.shortcomings:
            machine.say_once(f"On a worker of the cluster: {reply.shortcomings}")
        return reply.outcomes

    def close(self) -> None:
        self._link.close()


def _refuse_bare_commands(parcels: Mapping[str, Parcel]) -> None:
    for name, parcel in parcels.items():
        if parcel.entry.command is not None and not parcel.files:
            raise ScrabbleError(
                f"{name} is an exec: command, so its files cannot travel to a cluster. "
                "Put them in a folder with a player.toml that gives the command."
            )
