"""A report that is written again and again during a run. page/live.js makes an open one follow.

It is written between two games, in the thread that stores them, while the workers play on.
"""

import logging
import os
import time
from pathlib import Path

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.result import GameResult
from scrabble_ref.report.files import check_report_path, write_report
from scrabble_ref.report.tally import Tallies
from scrabble_ref.saving import save_whole
from scrabble_ref.store.database import open_store

LEAST_INTERVAL = 5.0
MOST_SHARE = 0.03
"""The CPU time that writing may take, as a share of the run's time."""

_log = logging.getLogger("scrabble_ref")


class LiveReport:
    """Call it after each game, as `run(on_game)` does, and `finish` it when the run has ended."""

    def __init__(self, db: str | os.PathLike[str], path: str | os.PathLike[str]) -> None:
        if db is None:
            raise ScrabbleError("A live report is made from a database. Give the contest a db.")
        self._db, self._path = os.fspath(db), Path(path)
        check_report_path(os.fspath(path), self._db)
        self._tallies = Tallies()
        self._started = time.monotonic()
        self._due = self._started + LEAST_INTERVAL
        self._spent = 0.0
        self._has_warned = False
        self.is_live = False
        """Whether the file now says that the run is under way."""

    def __call__(self, result: GameResult) -> None:
        if time.monotonic() < self._due:
            return
        from scrabble_ref.report.render import Reports  # jinja2 and numpy are slow to import

        began = time.thread_time()
        try:
            with open_store(self._db) as store:
                self._tallies.catch_up(store)
                began = time.thread_time()  # `finish` is spared all of the work so far
                page = Reports(store, self._tallies).render(None, live=True)
            save_whole(self._path, page.encode("utf-8", "backslashreplace"))
            self.is_live = True
        except ScrabbleError as error:  # the games matter more, and the next try may work
            if not self._has_warned:
                _log.warning(f"The report is not kept up to date: {error}")
            self._has_warned = True
        took = time.thread_time() - began
        self._spent += took
        # The next one must be paid for before it is written, and has more games to read.
        affordable = self._started + (self._spent + 2 * took) / MOST_SHARE
        self._due = max(time.monotonic() + LEAST_INTERVAL, affordable)

    def finish(self) -> None:
        """Write the full report, which an open page takes as the last."""
        write_report(self._db, str(self._path), so_far=self._tallies)
        self.is_live = False
