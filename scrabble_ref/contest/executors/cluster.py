"""An executor whose workers are on a dask.distributed cluster.

Each worker thread has one batch at a time. The settings, the word list and each snapshot go to
the scheduler once, as payloads, and a batch names those that its worker lacks. Tasks carry only
bytes, so the scheduler needs no scrabble-ref.

A worker can be reported lost while its answer is on the way. Whichever is seen first, the loss or
the answer, removes the batch from `_batches`, and the other then finds nothing. So a batch is
either answered or requeued, never both, and no game is lost or doubled.
"""

import asyncio
import logging
import os
import pickle
import queue
import time
import warnings
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from importlib import metadata
from typing import Any, NamedTuple

from scrabble_ref.contest.executors.cluster_worker import Label, Reply, labels_for
from scrabble_ref.contest.executors.jobs import ATTEMPTS, TICK, Backlog, Job, JobResult, names_in
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import host
from scrabble_ref.store.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

TIMEOUT = 10.0
"""Seconds to wait for the scheduler to answer."""
_INSTALL = 'run pip install ".[cluster]" in the folder of the scrabble-ref project'
_LONGEST_BATCH = 200

_log = logging.getLogger("scrabble_ref")


class _Batch(NamedTuple):
    worker: str
    jobs: list[Job]
    task: Any


class ClusterExecutor:
    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        snapshots: Mapping[str, Snapshot],
        address: str,
        must_confine: bool,
    ) -> None:
        self._payloads: dict[Label, object] = {None: (settings, dictionary, must_confine)}
        for name, snapshot in snapshots.items():
            if snapshot.command is not None and not snapshot.files:
                raise ScrabbleError(
                    f"{name} is an exec: command, so its files cannot travel to a cluster. "
                    "Put them in a folder with a player.toml that gives the command."
                )
            self._payloads[name] = snapshot
        self._address = address
        self._run = os.urandom(16).hex()
        self._call = _caller(metadata.version("scrabble-ref"))
        self._uploaded: dict[Label, Any] = {}
        self._held: dict[str, frozenset[Label]] = {}
        self._batches: dict[Future[bytes | str | None], _Batch] = {}
        self._done: queue.SimpleQueue[Future[bytes | str | None]] = queue.SimpleQueue()
        self._threads = Counter[str]()
        """How many each worker had, when they were last counted."""
        self._had_no_workers = False
        with ExitStack() as stack:
            self._client = _connect(address, stack)
            self._exit = stack.pop_all()

    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult | None]:
        waiting, counted_at = Backlog(jobs), float("-inf")
        while waiting or self._batches:
            try:
                if time.monotonic() > counted_at + TICK:
                    self._count_workers(waiting)
                    counted_at = time.monotonic()
                self._hand_out(waiting)
                results = self._collect(waiting)
            except Exception as error:
                if isinstance(error, (OSError, CancelledError)) or self._client.status != "running":
                    raise ScrabbleError(
                        f"Lost the dask scheduler at {self._address}. When it is back, run this "
                        "again with the same --db to resume."
                    ) from None
                raise
            yield from results
            if not results:
                yield None

    def _count_workers(self, waiting: Backlog) -> None:
        """And requeue the batches of those that have gone.

        Dask could move such a task itself, but not to a worker that joins after the last has gone.
        """
        self._threads = Counter(self._client.nthreads())
        if not self._threads and not self._had_no_workers:
            _log.warning(
                f"Waiting, as the cluster has no workers. Start one: dask worker {self._address}"
            )
        self._had_no_workers = not self._threads
        for fetch, batch in list(self._batches.items()):
            if batch.worker not in self._threads:
                _requeue(self._batches.pop(fetch), waiting)

    def _hand_out(self, waiting: Backlog) -> None:
        free = self._threads - Counter(batch.worker for batch in self._batches.values())
        for worker in free.elements():
            if not waiting:
                return
            jobs = waiting.take(self._threads.total(), _LONGEST_BATCH)
            labels = list(labels_for(jobs) - self._held.get(worker, frozenset()))
            request = [self._run, pickle.dumps((jobs, labels)), *map(self._upload, labels)]
            task = self._client.submit(self._call, "work", *request, pure=False, workers=[worker])
            # In the background, as `task.result()` hangs if the worker dies just after the task.
            fetch = asyncio.run_coroutine_threadsafe(_answer(task), self._client.loop.asyncio_loop)
            self._batches[fetch] = _Batch(worker, jobs, task)
            fetch.add_done_callback(self._done.put)

    def _upload(self, label: Label) -> Any:
        """As a task, which dask can rerun. With `scatter` the payload would die with a worker."""
        if label not in self._uploaded:
            data = pickle.dumps(self._payloads[label])
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._uploaded[label] = self._client.submit(bytes, data, pure=False)
        return self._uploaded[label]

    def _collect(self, waiting: Backlog) -> list[JobResult]:
        try:
            fetch = self._done.get(timeout=TICK)
        except queue.Empty:
            return []
        if (batch := self._batches.pop(fetch, None)) is None:  # it was requeued
            return []
        if (answer := fetch.result()) is None:
            _requeue(batch, waiting)
            return []
        if isinstance(answer, str):
            raise ScrabbleError(answer)
        reply: Reply = pickle.loads(answer)
        self._held[batch.worker] = reply.held
        waiting.put_back(batch.jobs[len(reply.results) :])
        if reply.warning:
            host.say_once(f"On a worker of the cluster: {reply.warning}")
        return reply.results

    def close(self) -> None:
        """The scheduler cancels a closed client's tasks, but cannot stop those that have begun."""
        with self._exit, suppress(Exception):  # a worker that is not told tidies up once it is idle
            if self._client.status == "running":
                end = (self._client.run, self._call, "end", self._run)
                self._client.sync(*end, on_error="ignore", callback_timeout=TIMEOUT)


def _requeue(batch: _Batch, waiting: Backlog) -> None:
    batch.task.cancel()
    if not waiting.retry(batch.jobs):
        raise ScrabbleError(
            f"{ATTEMPTS} workers were lost while running "
            f"{', '.join(sorted(names_in(batch.jobs)))}. They may be short of memory: see "
            "their logs, and start fewer on each machine."
        )


def _connect(address: str, stack: ExitStack) -> Any:
    """A client that `stack` closes. Each of dask's many ways to fail becomes one sentence."""
    try:
        import distributed
    except ImportError:
        raise ScrabbleError(f"--cluster needs dask.distributed. To get it, {_INSTALL}.") from None
    # Dask logs tracebacks for troubles that it mends, or that we report in a sentence.
    for logger in map(logging.getLogger, ["distributed", "distributed.client"]):
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
    # A client that fails to connect must be closed too, so it is made in two steps. Left to the
    # garbage collector, it may be closed while dask holds the lock that closing needs.
    client: Any = distributed.Client.__new__(distributed.Client)
    stack.callback(_close, client)
    try:
        if not isinstance(address, str) or not address.strip():
            raise ValueError  # dask would pick a scheduler itself
        client.__init__(address, timeout=TIMEOUT, set_as_default=False)
    except ValueError:
        raise ScrabbleError(
            f"{address!r} is not the address of a dask scheduler. Write tcp://HOST:PORT."
        ) from None
    except Exception:  # as when something else answers
        raise ScrabbleError(
            f"No dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give --cluster the address that it prints."
        ) from None
    return client


def _close(client: Any) -> None:
    with suppress(OSError, AttributeError):  # its scheduler is lost, or it was only half made
        client.close()


async def _answer(task: Awaitable[bytes | str]) -> bytes | str | None:
    """None if the worker was lost."""
    from distributed import KilledWorker

    try:
        return await task
    except KilledWorker:
        return None


def _caller(version: str) -> Callable[..., object]:
    """A way to call `cluster_worker` on a worker. What goes wrong comes back as a string.

    A nested function travels as code, so it runs where scrabble-ref is missing. It must
    use none of this module's own functions or classes.
    """

    def call(name: str, *arguments: object) -> object:
        import socket

        worker = f"A worker on {socket.gethostname()}"
        mend = f"There, {_INSTALL} (version {version}), and restart the worker."
        try:
            if (theirs := metadata.version("scrabble-ref")) != version:
                return f"{worker} has scrabble-ref {theirs}, not {version}. {mend}"
            from scrabble_ref import errors
            from scrabble_ref.contest.executors import cluster_worker
        except ImportError as error:
            return f"{worker} cannot import scrabble-ref ({error}). {mend}"
        try:
            return getattr(cluster_worker, name)(*arguments)
        except (errors.ScrabbleError, OSError) as error:
            return f"{worker} cannot play: {error}"

    return call
