"""An executor whose workers are processes on this machine, and the program that they run.

    LocalExecutor -> outbox -> writer thread -> stdin  -> reader thread -> batches -> JobRunner
    LocalExecutor <- inbox  <- reader thread <- stdout <----------------------------- JobRunner

Everything travels as pickles. The threads do the pipes' blocking reads and writes, so a stuck
worker never holds up the executor. A worker answers its jobs in order, and its death arrives on the
same queue after its last result. What is still pending then is exactly what it has not done, so
no game is lost or doubled.

Workers are started with `subprocess`. With `multiprocessing` each would import the organiser's
script again, and a script with no `__main__` guard would start the tournament over.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from scrabble_ref.contest.executors.jobs import (
    ATTEMPTS,
    TICK,
    Backlog,
    Job,
    JobResult,
    JobRunner,
    SetUpCheck,
    names_in,
)
from scrabble_ref.entries import folders
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation import capacity, host
from scrabble_ref.isolation.build_cache import remove_builds
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.standard_streams import guard_standard_streams
from scrabble_ref.store.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

_LONGEST_BATCH = 400
_START = """import sys
sys.path[:] = sys.argv[1:]
from scrabble_ref.contest.executors.local import main
main()"""
_FATAL_SETUP = (
    "In set-up: it ended the worker's process. Look for os._exit(), a crash in a C library, "
    "or too much memory."
)

Batch = tuple[Sequence[Job], Mapping[str, Snapshot]]
Message = tuple["_Worker", JobResult | ScrabbleError | None]


class _Worker:
    """One worker process. Its results and errors go to `inbox`, and then None when it dies."""

    def __init__(
        self, config: bytes, inbox: queue.SimpleQueue[Message], folder: Path | None
    ) -> None:
        self.pending: deque[Job] = deque()
        self._sent: set[str] = set()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outbox.put(config)
        with host.explaining("Cannot start a worker"):
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the organiser's process alone
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows too
            )
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=[inbox], daemon=True).start()

    def send(self, jobs: list[Job], snapshots: Mapping[str, Snapshot]) -> None:
        new = names_in(jobs) - self._sent
        self._sent |= new
        self.pending += jobs
        self._outbox.put(pickle.dumps((jobs, {name: snapshots[name] for name in new})))

    def stop(self) -> None:
        """Send an idle worker None, so that it tidies up. Close a busy one's stdin, to end it."""
        self._outbox.put(b"" if self.pending else pickle.dumps(None))

    def wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._process.kill()
        self._process.wait()
        self._outbox.put(b"")

    def _write(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as stream:
            for data in iter(self._outbox.get, b""):  # b"" is the sentinel that closes stdin
                stream.write(data)
                stream.flush()

    def _read(self, inbox: queue.SimpleQueue[Message]) -> None:
        assert self._process.stdout is not None
        try:
            with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as stream:
                while True:
                    inbox.put((self, pickle.load(stream)))
        finally:
            inbox.put((self, None))


class LocalExecutor:
    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        snapshots: Mapping[str, Snapshot],
        size: int,
    ) -> None:
        self._settings = settings
        self._dictionary = dictionary
        self._snapshots = snapshots
        self._size = size
        self._groups = capacity.core_groups(settings.cores or 1)
        # A comparison takes results in order, so long batches of other workers would lie waiting.
        self._longest_batch = 1 if settings.kind == "comparison" else _LONGEST_BATCH
        self._run = os.urandom(16).hex()
        self._workers: list[_Worker] = []
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._folder: Path | None = None
        """The workers' current folder, if it is not the caller's."""
        # In threads, whatever an entry writes lands there. Only a player that was given as an
        # object, a module or a command may rely on the caller's.
        if settings.isolation == "thread" and all(each.path for each in snapshots.values()):
            with host.explaining("Cannot make a folder in TMPDIR"):
                self._folder = Path(tempfile.mkdtemp(prefix="scrabble-ref-"))

    def run(self, jobs: Sequence[Job]) -> Iterator[JobResult | None]:
        waiting = Backlog(jobs)
        while len(self._workers) < min(self._size, len(jobs)):
            self._workers.append(self._start_worker(len(self._workers)))
        while waiting or any(worker.pending for worker in self._workers):
            for worker in self._workers:
                if waiting and not worker.pending:
                    worker.send(waiting.take(self._size, self._longest_batch), self._snapshots)
            try:
                worker, message = self._inbox.get(timeout=TICK)
            except queue.Empty:
                yield None
                continue
            if isinstance(message, ScrabbleError):
                raise message
            if message is None:
                yield self._replace(worker, waiting)
            else:
                worker.pending.popleft()
                yield message

    def _start_worker(self, place: int) -> _Worker:
        settings, groups = self._settings, self._groups
        # With cores to spare, the system knows better which of them are free. But cores that are
        # given to a player must not be another game's too.
        pin = settings.cores or (self._size >= len(groups) and settings.clock == "cpu")
        cores = groups[place % len(groups)] if pin else []
        config = pickle.dumps((settings, self._dictionary, cores, self._run))
        return _Worker(config, self._inbox, self._folder)

    def _replace(self, worker: _Worker, waiting: Backlog) -> SetUpCheck | None:
        """Start another worker and requeue the jobs. Give up one that keeps ending workers."""
        worker.wait()
        place = self._workers.index(worker)
        self._workers[place] = self._start_worker(place)
        if not worker.pending:
            return None
        job = worker.pending.popleft()  # the only one that it can have begun
        waiting.put_back(worker.pending)
        if waiting.retry([job]):
            return None
        # Only in threads does an entry's code run in the worker.
        if isinstance(job, SetUpCheck) and self._settings.isolation == "thread":
            return SetUpCheck(job.name, Refusal.of(_FATAL_SETUP))
        names = " and ".join(sorted(names_in([job])))
        raise ScrabbleError(
            f"A worker died {ATTEMPTS} times while running {names}. The machine "
            "may be short of memory (try fewer --workers). In threads, a player can also end its "
            "worker: take it out, or use --isolation process."
        )

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        while self._workers:
            self._workers.pop().wait()
        remove_builds(self._run)
        if self._folder is not None:
            folders.remove(self._folder)


def main() -> None:
    """What a worker process runs."""
    incoming, outgoing = take_standard_streams()  # players in threads share this process
    guard_standard_streams()
    requests, results = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
    logging.getLogger("scrabble_ref").disabled = True  # the organiser has been warned already
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the organiser has gone
        try:
            _work(requests, results)
        except ScrabbleError as error:
            _send(ScrabbleError(str(error)), results)
        except OSError as error:  # the machine's trouble, so no entry is to be blamed for it
            advice = f"{host.explained(error)} Then run this again to resume."
            _send(ScrabbleError(f"A worker cannot go on: {advice}"), results)
    sys.stdout.flush()
    os._exit(0)  # without waiting for any thread that a player has left behind


def _work(requests: IO[bytes], results: IO[bytes]) -> None:
    settings, dictionary, cores, run = pickle.load(requests)
    host.stay_on(cores)
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_read_batches, args=[requests, batches, run], daemon=True).start()
    snapshots: dict[str, Snapshot] = {}
    with closing(JobRunner(settings, dictionary, snapshots, run)) as runner:
        for jobs, new in iter(batches.get, None):
            snapshots |= new
            for result in runner.run(jobs):
                _send(result, results)


def _read_batches(requests: IO[bytes], batches: queue.SimpleQueue[Batch | None], run: str) -> None:
    """Pass on batches until stdin closes, which means that the organiser has stopped or died.

    Then exit even in mid-game. On Linux each player's supervisor notices, and ends its processes.
    """
    try:
        while True:
            batches.put(pickle.load(requests))
    finally:
        try:
            if not host.is_contest_platform():
                from scrabble_ref.isolation.portable import abandon_all

                abandon_all()
            remove_builds(run)
        finally:
            os._exit(0)


def _send(message: object, results: IO[bytes]) -> None:
    pickle.dump(message, results)
    results.flush()
