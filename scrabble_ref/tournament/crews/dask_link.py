"""The connection to a dask scheduler. Its many ways to fail each become one sentence.

Tasks carry bytes, so the scheduler needs no scrabble-ref.
"""

import asyncio
import logging
import uuid
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from typing import Any

from scrabble_ref.errors import ScrabbleError

PATIENCE = 10.0
"""Seconds to wait for the scheduler to answer."""
_INSTALL = 'run pip install ".[cluster]" in the folder of the scrabble-ref project'


class DaskLink:
    def __init__(self, address: str) -> None:
        self.address = address
        self._run = uuid.uuid4().hex
        self._call = _caller(metadata.version("scrabble-ref"))
        with ExitStack() as stack:
            self._dask = _import_dask()
            stack.enter_context(_hushed())
            self._client = self._connect()
            stack.callback(self._hang_up)
            self._exit = stack.pop_all()

    def _connect(self) -> Any:
        try:
            if not isinstance(self.address, str) or not self.address.strip():
                raise ValueError  # dask would pick a scheduler itself
            return self._dask.Client(self.address, timeout=PATIENCE, set_as_default=False)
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

    def ship(self, data: bytes) -> Any:
        """Scattered data dies with its worker. The scheduler can make a task's result again."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(bytes, data, pure=False)

    def start(self, worker: str, order: bytes, cargo: list[Any]) -> tuple[Any, Future[bytes | str]]:
        """Call `cluster_worker.work` on `worker`. Return dask's task, and its answer to come."""
        task = self._client.submit(
            self._call, "work", self._run, order, *cargo, pure=False, workers=[worker]
        )
        # Fetched in the background, as `result()` hangs if the worker dies once it has done.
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
            from scrabble_ref.tournament.crews import cluster_worker
        except ImportError as error:
            return f"{worker} cannot import scrabble-ref ({error}). {mend}"
        try:
            return getattr(cluster_worker, name)(*arguments)
        except (errors.ScrabbleError, OSError) as error:
            return f"{worker} cannot play: {error}"

    return call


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
