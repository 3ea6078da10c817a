"""A crew of worker processes on this machine.

They are started with `subprocess`. With `multiprocessing` each would import the organiser's
script again, and a script with no `__main__` guard would start the tournament over.
"""

import pickle
import queue
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.cores import allowed_cores
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.tournament.crews.crew import ATTEMPTS, TICK, next_batch
from scrabble_ref.tournament.crews.venue import Audition, Job, Outcome, names_in
from scrabble_ref.tournament.settings import Settings
from scrabble_ref.words.dictionary import Dictionary

_LONGEST_BATCH = 400
_START = """import sys
sys.path[:] = sys.argv[1:]
from scrabble_ref.tournament.crews.local_worker import main
main()"""
_FATAL_SETUP = (
    "In set-up: it ended the worker's process. Look for os._exit(), a crash in a C library, "
    "or too much memory."
)

News = tuple["_Worker", Outcome | ScrabbleError | None]


class _Worker:
    """Its news goes to `inbox`, and None when it has died."""

    def __init__(self, opening: bytes, inbox: queue.SimpleQueue[News]) -> None:
        self.pending: deque[Job] = deque()
        self._sent: set[str] = set()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outbox.put(opening)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the organiser's process alone
            )
        except OSError as error:
            raise ScrabbleError(f"Cannot start a worker: {error}. Try fewer --workers.") from None
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=[inbox], daemon=True).start()

    def give(self, jobs: list[Job], parcels: Mapping[str, Parcel]) -> None:
        new = names_in(jobs) - self._sent
        self._sent |= new
        self.pending += jobs
        self._outbox.put(pickle.dumps((jobs, {name: parcels[name] for name in new})))

    def dismiss(self) -> None:
        """An idle worker closes its referee first. A busy one stops at once."""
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
            for data in iter(self._outbox.get, b""):
                stream.write(data)
                stream.flush()

    def _read(self, inbox: queue.SimpleQueue[News]) -> None:
        assert self._process.stdout is not None
        try:
            with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as stream:
                while True:
                    inbox.put((self, pickle.load(stream)))
        finally:
            inbox.put((self, None))


class LocalCrew:
    def __init__(
        self, settings: Settings, dictionary: Dictionary, parcels: Mapping[str, Parcel], size: int
    ) -> None:
        self._settings = settings
        self._dictionary = dictionary
        self._parcels = parcels
        self._size = size
        self._workers: list[_Worker] = []
        self._inbox: queue.SimpleQueue[News] = queue.SimpleQueue()

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome | None]:
        waiting, lost = deque(jobs), Counter[Job]()
        while len(self._workers) < min(self._size, len(jobs)):
            self._workers.append(self._hire(len(self._workers)))
        while waiting or any(worker.pending for worker in self._workers):
            for worker in self._workers:
                if waiting and not worker.pending:
                    worker.give(next_batch(waiting, self._size, _LONGEST_BATCH), self._parcels)
            try:
                worker, news = self._inbox.get(timeout=TICK)
            except queue.Empty:
                yield None
                continue
            if isinstance(news, ScrabbleError):
                raise news
            if news is None:
                yield self._replace(worker, waiting, lost)
            else:
                worker.pending.popleft()
                yield news

    def _hire(self, place: int) -> _Worker:
        cores = allowed_cores()
        # With cores to spare, the system knows better which of them are free.
        fill = self._size >= len(cores) and self._settings.clock == "cpu"
        core = cores[place % len(cores)] if fill else None
        return _Worker(pickle.dumps((self._settings, self._dictionary, core)), self._inbox)

    def _replace(self, worker: _Worker, waiting: deque[Job], lost: Counter[Job]) -> Audition | None:
        """Hand a dead worker's jobs back. A job that ends every worker is given up."""
        worker.wait()
        place = self._workers.index(worker)
        self._workers[place] = self._hire(place)
        if not worker.pending:
            return None
        waiting.extendleft(reversed(worker.pending))
        lost[waiting[0]] += 1
        if lost[waiting[0]] < ATTEMPTS:
            return None
        if isinstance(job := waiting.popleft(), Audition):
            return Audition(job.name, _FATAL_SETUP)
        raise ScrabbleError(
            f"A worker died {ATTEMPTS} times while running {' and '.join(job.table)}. The machine "
            "may be short of memory (try fewer --workers). In threads, a player can also end its "
            "worker: take it out, or use --isolation process."
        )

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        while self._workers:
            self._workers.pop().wait()
