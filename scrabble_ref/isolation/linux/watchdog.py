"""Keeping a player to its memory limit while the referee is not listening to it.

Each `listen` checks the limit. But a player may wait a whole round for an answer, and its other
threads and processes run on meanwhile.
"""

import threading
import time
from contextlib import suppress

from scrabble_ref.isolation.linux import procfs
from scrabble_ref.isolation.process import PlayerProcess

_INTERVAL = 0.05


class Watchdog:
    """For one game. The player's processes are all below `supervisor`, but for `server`."""

    def __init__(self, process: PlayerProcess, supervisor: int, server: int) -> None:
        self._process = process
        self._supervisor = supervisor
        self._server = server
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Wait for the thread, or it might kill the next game's processes."""
        self._ended.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._ended.wait(_INTERVAL):
            if time.perf_counter() - self._process.last_checked > _INTERVAL:
                with suppress(OSError):  # if descriptors are short, the referee will say so
                    self._check()

    def _check(self) -> None:
        pids = [pid for pid in procfs.descendants(self._supervisor) if pid != self._server]
        memory = {pid: procfs.thread(pid, pid).memory for pid in pids}
        if procfs.use_more_than(memory, self._process.workspace.config.memory):
            self._process.passed_memory_limit = True
            procfs.kill(pids)
