"""The Referee's queue. Any thread may put a report in; only the Referee thread takes one out."""

import queue
import threading
import time
from collections.abc import Callable

from scrabble_ref.game.moves import Move
from scrabble_ref.referee import debugger
from scrabble_ref.referee.competitor import Abort, Prompt, Ready

Report = Move | Ready | Prompt | Abort


class Aborted(Exception):
    """The caller has called the game off."""


class Inbox:
    def __init__(self) -> None:
        self.reports: queue.Queue[Report] = queue.Queue()
        self.aborting = threading.Event()
        self.on_pause: Callable[[float], None] | None = None
        """If set, the game waits while a debugger is open, and this is told of the time lost."""

    def abort(self) -> None:
        self.aborting.set()
        self.reports.put(Abort())

    def next(self, timeout: float) -> Move | Ready | None:
        """None if nothing came, which may be before `timeout` has passed."""
        try:
            report = self.reports.get(timeout=min(max(0.0, timeout), threading.TIMEOUT_MAX))
        except queue.Empty:
            report = None
        if isinstance(report, Abort):
            raise report.error or Aborted
        started = time.monotonic()
        if self.on_pause and debugger.wait_for_debugger(self.aborting):
            self.on_pause(time.monotonic() - started)
        return None if isinstance(report, Prompt) else report
