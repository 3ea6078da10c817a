"""A worker process on this machine. It reads jobs and writes outcomes, as pickles."""

import logging
import os
import pickle
import queue
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.isolation.cores import stay_on
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.tournament.crews.venue import Job, Venue

Batch = tuple[Sequence[Job], Mapping[str, Parcel]]


def main() -> None:
    incoming, outgoing = take_standard_streams()  # players in threads share this process
    orders, results = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
    logging.getLogger("scrabble_ref").disabled = True  # the organiser has been warned already
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the organiser has gone
        try:
            _work(orders, results)
        except ScrabbleError as error:
            _send(ScrabbleError(str(error)), results)
        except OSError as error:  # the machine's trouble, so no entry is to be blamed for it
            advice = "Free some disk space or try fewer --workers, then run this again to resume."
            _send(ScrabbleError(f"A worker cannot go on: {error}. {advice}"), results)
    sys.stdout.flush()
    os._exit(0)  # without waiting for any thread that a player has left behind


def _work(orders: IO[bytes], results: IO[bytes]) -> None:
    settings, dictionary, core = pickle.load(orders)
    stay_on(core)
    batches: queue.SimpleQueue[Batch | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[orders, batches], daemon=True).start()
    venue = Venue(settings, dictionary)
    try:
        for batch in iter(batches.get, None):
            for outcome in venue.work(*batch):
                _send(outcome, results)
    finally:
        venue.close()


def _listen(orders: IO[bytes], batches: queue.SimpleQueue[Batch | None]) -> None:
    """Pass on batches. If the organiser dies, stop even in mid-game: the wardens tidy up."""
    try:
        while True:
            batches.put(pickle.load(orders))
    finally:
        os._exit(0)


def _send(message: object, results: IO[bytes]) -> None:
    pickle.dump(message, results)
    results.flush()
