"""The Referee's queue. Any thread may put a report in; only the Referee thread takes one out."""

import queue
import threading
import time
from collections.abc import Callable

from scrabble_ref.game.moves import Move
from scrabble_ref.referee import debugger
from scrabble_ref.referee.competitor import Abort, Ready

Report = Move | Ready | Abort


class Aborted(Exception):
    """The caller has called the game off."""


class Inbox:
    def __init__(self) -> None:
        self.reports: queue.Queue[Report] = queue.Queue()
        self.aborting = threading.Event()
        self.on_pause: Callable[[float], None] | None = None
        """If set, the game waits while a debugger is open, and this is told of the time lost."""
        self._next_glance = 0.0

    def abort(self) -> None:
        self.aborting.set()
        self.reports.put(Abort())

    def next(self, timeout: float) -> Move | Ready | None:
        """None if nothing came, which may be before `timeout` has passed."""
        on_pause = self.on_pause if debugger.is_loaded() else None
        longest = debugger.GLANCE if on_pause else threading.TIMEOUT_MAX
        started = time.monotonic()
        try:
            report = self.reports.get(timeout=min(max(0.0, timeout), longest))
        except queue.Empty:
            report = None
        if isinstance(report, Abort):
            raise report.error or Aborted
        if on_pause and (report is None or time.monotonic() > self._next_glance):
            if debugger.is_open():
                on_pause(0.0)  # at once too, as the player may go on before the wait ends
                debugger.wait_for_debugger(self.aborting)
                on_pause(time.monotonic() - started)
            self._next_glance = time.monotonic() + debugger.QUICKEST_GLANCE
        return report
