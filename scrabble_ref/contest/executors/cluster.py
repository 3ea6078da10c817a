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
import pickle
import queue
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from typing import Any, NamedTuple

from scrabble_ref.contest.executors.cluster_worker import Label, Reply, labels_for
from scrabble_ref.contest.executors.jobs import (
    ATTEMPTS,
    TICK,
    Job,
    JobResult,
    Losses,
    after_loss,
    names_in,
    next_batch,
)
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
        _refuse_bare_commands(snapshots)
        self._payloads: dict[Label, object] = {None: (settings, dictionary, must_confine)}
        self._payloads.update(snapshots.items())
        self._uploaded: dict[Label, Any] = {}
        self._held: dict[str, frozenset[Label]] = {}
        self._batches: dict[Future[bytes | str], _Batch] = {}
        self._done: queue.SimpleQueue[Future[bytes | str]] = queue.SimpleQueue()
        self._lost = Losses()
        self._had_no_workers = False
        self._connection = _Connection(address)

    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult | None]:
        waiting = deque(jobs)
        threads: dict[str, int] = {}
        counted_at = float("-inf")
        while waiting or self._batches:
            with self._connection.explaining_loss():
                if time.monotonic() > counted_at + TICK:
                    threads, counted_at = self._count_threads(), time.monotonic()
                    self._requeue_lost(waiting, threads)
                self._hand_out(waiting, threads)
                results = self._collect(waiting)
            yield from results
            if not results:
                yield None

    def _count_threads(self) -> dict[str, int]:
        threads, address = self._connection.threads(), self._connection.address
        if not threads and not self._had_no_workers:
            _log.warning(
                f"Waiting, as the cluster has no workers. Start one: dask worker {address}"
            )
        self._had_no_workers = not threads
        return threads

    def _requeue_lost(self, waiting: deque[Job], threads: dict[str, int]) -> None:
        """Requeue the batches of workers that have gone.

        Dask could move such a task itself, but not to a worker that joins after the last has gone.
        """
        for fetch, batch in list(self._batches.items()):
            if batch.worker not in threads:
                del self._batches[fetch]
                self._requeue(batch, waiting)

    def _requeue(self, batch: _Batch, waiting: deque[Job]) -> None:
        batch.task.cancel()
        if self._lost.is_one_too_many(batch.jobs[0]):
            raise ScrabbleError(
                f"{ATTEMPTS} workers were lost while running "
                f"{', '.join(sorted(names_in(batch.jobs)))}. They may be short of memory: see "
                "their logs, and start fewer on each machine."
            )
        waiting.extendleft(map(after_loss, reversed(batch.jobs)))

    def _hand_out(self, waiting: deque[Job], threads: dict[str, int]) -> None:
        free = Counter(threads) - Counter(batch.worker for batch in self._batches.values())
        for worker in free.elements():
            if not waiting:
                return
            jobs = next_batch(waiting, sum(threads.values()), _LONGEST_BATCH)
            labels = list(labels_for(jobs) - self._held.get(worker, frozenset()))
            payloads = [self._upload(label) for label in labels]
            task, fetch = self._connection.start(worker, pickle.dumps((jobs, labels)), payloads)
            self._batches[fetch] = _Batch(worker, jobs, task)
            fetch.add_done_callback(self._done.put)

    def _upload(self, label: Label) -> Any:
        if label not in self._uploaded:
            self._uploaded[label] = self._connection.upload(pickle.dumps(self._payloads[label]))
        return self._uploaded[label]

    def _collect(self, waiting: deque[Job]) -> list[JobResult]:
        try:
            fetch = self._done.get(timeout=TICK)
        except queue.Empty:
            return []
        if (batch := self._batches.pop(fetch, None)) is None:  # it was requeued
            return []
        if (answer := self._connection.answer(fetch)) is None:
            self._requeue(batch, waiting)
            return []
        reply: Reply = pickle.loads(answer)
        self._held[batch.worker] = reply.held
        waiting.extendleft(reversed(batch.jobs[len(reply.results) :]))
        if reply.warning:
            host.say_once(f"On a worker of the cluster: {reply.warning}")
        return reply.results

    def close(self) -> None:
        self._connection.close()


def _refuse_bare_commands(snapshots: Mapping[str, Snapshot]) -> None:
    for name, snapshot in snapshots.items():
        if snapshot.command is not None and not snapshot.files:
            raise ScrabbleError(
                f"{name} is an exec: command, so its files cannot travel to a cluster. "
                "Put them in a folder with a player.toml that gives the command."
            )


class _Connection:
    """The connection to a scheduler. Each of its many ways to fail becomes one sentence."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._run = uuid.uuid4().hex
        self._call = _caller(metadata.version("scrabble-ref"))
        try:
            import distributed
        except ImportError:
            message = f"--cluster needs dask.distributed. To get it, {_INSTALL}."
            raise ScrabbleError(message) from None
        self._dask: Any = distributed
        with ExitStack() as stack:
            stack.enter_context(_quiet_logs())
            self._client = self._connect()
            stack.callback(self._disconnect)
            self._exit = stack.pop_all()

    def _connect(self) -> Any:
        try:
            if not isinstance(self.address, str) or not self.address.strip():
                raise ValueError  # dask would pick a scheduler itself
            return self._dask.Client(self.address, timeout=TIMEOUT, set_as_default=False)
        except ValueError:
            raise ScrabbleError(
                f"{self.address!r} is not the address of a dask scheduler. Write tcp://HOST:PORT."
            ) from None
        except Exception:  # dask has many ways to fail when something else answers
            raise ScrabbleError(
                f"No dask scheduler answers at {self.address}. Start one with `dask scheduler`, "
                "and give --cluster the address that it prints."
            ) from None

    @contextmanager
    def explaining_loss(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, (OSError, CancelledError)) or self._client.status != "running":
                raise ScrabbleError(
                    f"Lost the dask scheduler at {self.address}. When it is back, run this "
                    "again with the same --db to resume."
                ) from None
            raise

    def threads(self) -> dict[str, int]:
        """How many threads each worker has."""
        return dict(self._client.nthreads())

    def upload(self, data: bytes) -> Any:
        """Send data as a task, which dask can rerun. With `scatter` it would die with a worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(bytes, data, pure=False)

    def start(
        self, worker: str, request: bytes, payloads: list[Any]
    ) -> tuple[Any, Future[bytes | str]]:
        """Call `cluster_worker.work` on `worker`. Return dask's task, and its answer to come."""
        task = self._client.submit(
            self._call, "work", self._run, request, *payloads, pure=False, workers=[worker]
        )
        # Fetched in the background: `result()` hangs if the worker dies just after the task ends.
        return task, asyncio.run_coroutine_threadsafe(_result(task), self._client.loop.asyncio_loop)

    def answer(self, fetch: Future[bytes | str]) -> bytes | None:
        """None if the worker was lost."""
        try:
            answer = fetch.result()
        except self._dask.KilledWorker:
            return None
        if isinstance(answer, str):
            raise ScrabbleError(answer)
        return answer

    def close(self) -> None:
        self._exit.close()

    def _disconnect(self) -> None:
        """The scheduler cancels a closed client's tasks, but cannot stop those that have begun."""
        client = self._client
        try:
            with suppress(Exception):  # a worker that is not told tidies up once it is idle
                if client.status == "running":
                    client.sync(
                        client.run,
                        self._call,
                        "end",
                        self._run,
                        on_error="ignore",
                        callback_timeout=TIMEOUT,
                    )
        finally:
            with suppress(OSError):
                client.close()


async def _result(task: Awaitable[bytes | str]) -> bytes | str:
    return await task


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


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs tracebacks for troubles that it mends, or that we report in a sentence."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
