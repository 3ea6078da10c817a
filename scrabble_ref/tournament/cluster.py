"""A crew on a dask.distributed cluster.

Each worker thread has one batch at a time. A batch is either answered or taken back from a lost
worker, never both, so no game is lost or doubled. Tasks carry bytes, so the scheduler needs no
scrabble-ref.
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

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import machine
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.tournament.cluster_worker import Label, Reply, labels_for
from scrabble_ref.tournament.crew import ATTEMPTS, TICK, next_batch
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.tournament.venue import Job, Outcome, names_in
from scrabble_ref.words.dictionary import Dictionary

PATIENCE = 10.0
"""Seconds to wait for the scheduler to answer."""
_LONGEST_BATCH = 200
_INSTALL = 'run pip install ".[cluster]" in the folder of the scrabble-ref project'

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
        self._address = address
        self._run = uuid.uuid4().hex
        self._call = _caller(metadata.version("scrabble-ref"))
        self._cargo: dict[Label, object] = {None: (settings, dictionary)}
        self._cargo.update(parcels.items())
        self._shipped: dict[Label, Any] = {}
        self._held: dict[str, frozenset[Label]] = {}
        self._batches: dict[Future[bytes | str], _Batch] = {}
        self._done: queue.SimpleQueue[Future[bytes | str]] = queue.SimpleQueue()
        self._lost = Counter[Job]()
        self._deserted = False
        with ExitStack() as stack:
            self._dask = _import_dask()
            stack.enter_context(_hushed())
            self._client = self._connect()
            stack.callback(self._hang_up)
            self._exit = stack.pop_all()

    def _connect(self) -> Any:
        try:
            if not isinstance(self._address, str) or not self._address.strip():
                raise ValueError  # dask would pick a scheduler itself
            return self._dask.Client(self._address, timeout=PATIENCE, set_as_default=False)
        except ValueError:
            raise ScrabbleError(
                f"{self._address!r} is not the address of a dask scheduler. Write tcp://HOST:PORT."
            ) from None
        except Exception:  # dask has many ways to fail when something else answers
            raise ScrabbleError(
                f"No dask scheduler answers at {self._address}. Start one with `dask scheduler`, "
                "and give --cluster the address that it prints."
            ) from None

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome | None]:
        waiting = deque(jobs)
        threads: dict[str, int] = {}
        counted_at = float("-inf")
        while waiting or self._batches:
            with self._connected():
                if time.monotonic() > counted_at + TICK:
                    threads, counted_at = self._count_threads(), time.monotonic()
                    self._recall(waiting, threads)
                self._hand_out(waiting, threads)
                outcomes = self._collect(waiting)
            yield from outcomes
            if not outcomes:
                yield None

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, (OSError, CancelledError)) or self._client.status != "running":
                raise ScrabbleError(
                    f"Lost the dask scheduler at {self._address}. When it is back, run this "
                    "again with the same --db to resume."
                ) from None
            raise

    def _count_threads(self) -> dict[str, int]:
        threads: dict[str, int] = self._client.nthreads()
        if not threads and not self._deserted:
            _log.warning(
                f"Waiting, as the cluster has no workers. Start one: dask worker {self._address}"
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
            order = [self._run, pickle.dumps((jobs, labels)), *map(self._ship, labels)]
            task = self._client.submit(self._call, "work", *order, pure=False, workers=[worker])
            # Fetched in the background, as `result()` hangs if the worker dies once it has done.
            fetch = asyncio.run_coroutine_threadsafe(_result(task), self._client.loop.asyncio_loop)
            self._batches[fetch] = _Batch(worker, jobs, task)
            fetch.add_done_callback(self._done.put)

    def _ship(self, label: Label) -> Any:
        """Scattered data dies with its worker. The scheduler can make a task's result again."""
        if label not in self._shipped:
            data = pickle.dumps(self._cargo[label])
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shipped[label] = self._client.submit(bytes, data, pure=False)
        return self._shipped[label]

    def _collect(self, waiting: deque[Job]) -> list[Outcome]:
        try:
            fetch = self._done.get(timeout=TICK)
        except queue.Empty:
            return []
        if (batch := self._batches.pop(fetch, None)) is None:  # it was taken back
            return []
        try:
            answer = fetch.result()
        except self._dask.KilledWorker:
            self._take_back(batch, waiting)
            return []
        if isinstance(answer, str):
            raise ScrabbleError(answer)
        reply: Reply = pickle.loads(answer)
        self._held[batch.worker] = reply.held
        waiting.extendleft(reversed(batch.jobs[len(reply.outcomes) :]))
        if reply.shortcomings:
            machine.say_once(f"On a worker of the cluster: {reply.shortcomings}")
        return reply.outcomes

    def close(self) -> None:
        self._exit.close()

    def _hang_up(self) -> None:
        """The scheduler cancels a closed client's tasks, but cannot stop those that have begun."""
        client = self._client
        try:
            with suppress(Exception):  # a worker that is not told closes its venues when idle
                if client.status == "running":
                    client.sync(
                        client.run,
                        self._call,
                        "end",
                        self._run,
                        on_error="ignore",
                        callback_timeout=PATIENCE,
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
            from scrabble_ref.tournament import cluster_worker
        except ImportError as error:
            return f"{worker} cannot import scrabble-ref ({error}). {mend}"
        try:
            return getattr(cluster_worker, name)(*arguments)
        except (errors.ScrabbleError, OSError) as error:
            return f"{worker} cannot play: {error}"

    return call


def _refuse_bare_commands(parcels: Mapping[str, Parcel]) -> None:
    for name, parcel in parcels.items():
        if parcel.entry.command is not None and not parcel.files:
            raise ScrabbleError(
                f"{name} is an exec: command, so its files cannot travel to a cluster. "
                "Put them in a folder with a player.toml that gives the command."
            )


def _import_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise ScrabbleError(f"--cluster needs dask.distributed. To get it, {_INSTALL}.") from None
    return distributed


@contextmanager
def _hushed() -> Iterator[None]:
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
