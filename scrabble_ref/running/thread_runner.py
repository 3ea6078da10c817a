"""Running a player in its CompetitorThread itself.

Such a player cannot be killed. So its time limits are kept from outside: whoever waits for it
gives up when the limit has passed, and leaves the thread behind.
"""

import threading
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from random import Random
from time import monotonic

from scrabble_ref.core import faults
from scrabble_ref.core.competitor_thread import FinalReport
from scrabble_ref.core.faults import SLOW_TO_STOP, PlayerFailed, slow_setup
from scrabble_ref.core.function_player import instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat, Stopper, set_up
from scrabble_ref.core.submitter import SolutionSubmitter
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.player_threads import PlayerThreads, ThreadAwareLink
from scrabble_ref.running.imports import CannotCopy, Imports
from scrabble_ref.running.pauses import PausableTimer, heartbeat, is_quit, listening_to_pdb
from scrabble_ref.running.thread_clock import ThreadCpuSubmitter
from scrabble_ref.words.dictionary import Dictionary

NOTABLE_LAG = 0.5
"""Seconds. Threads take turns, so a shorter lag may be no fault of the player's."""

LONGEST_WAIT = 0.1
"""Seconds that the caller's thread blocks at a time: on Windows it hears Ctrl-C only on waking."""


class _Stage:
    """Where the player is now, and since when. Other threads read this while it runs."""

    def __init__(self) -> None:
        self.enter("import")

    def enter(self, name: str) -> None:
        self.began, self.name = heartbeat.now(), name


class ThreadRunner:
    _player: PlayScrabble
    _stopper: Stopper

    def __init__(
        self,
        entry: Entry,
        imports: Imports,
        dictionary: Dictionary,
        rules: Rules,
        seed: int,
        timer: PausableTimer,
        ending: ExitStack,
        submitter: SolutionSubmitter,
    ) -> None:
        listening_to_pdb.keep_until(ending)
        self._entry = entry
        self._imports = imports
        self._timer = timer
        self._submitter = submitter
        self._threads = PlayerThreads(ending, on_start=timer.follow_this_thread)
        if isinstance(submitter, ThreadCpuSubmitter):
            self._threads.around_task = submitter.meter.timing_this_thread
        self._link = ThreadAwareLink(submitter, self._threads)
        self._seat = Seat(self._link, dictionary, rules, Random(seed))
        self._rules = rules
        self._took = 0.0
        self._has_set_up = False
        self._has_unwound = False
        self._stage = _Stage()

    def set_up(self) -> float:
        if earlier := self._imports.left_behind.pop(self._entry, None):
            self._threads.take_over(earlier)
        try:
            with self._threads.as_main_thread():
                player, import_time = self._imports.load(self._entry)
                started = heartbeat.now()
                make_player = partial(instance_of, player)
                self._player = set_up(make_player, self._seat.dictionary, self._stage.enter)
        except BaseException as error:
            if isinstance(error, (LoadError, CannotCopy)) and self._stage.name == "import":
                raise
            raise PlayerFailed(_fault_from(error)) from None
        self._stopper = Stopper(self._player, self._stage.enter)
        self._took = import_time + heartbeat.now() - started
        return self._took

    def await_set_up(self, ready: Future[float]) -> None:
        limit = self._rules.setup_time + faults.SETUP_GRACE
        deadline = heartbeat.now() + limit
        while not ready.done() and wait([ready], min(limit, LONGEST_WAIT)).not_done:
            if heartbeat.now() >= deadline and not self._timer.has_paused:
                self._submitter.close()  # should it finish after all, it must not play
                raise PlayerFailed(slow_setup(self._stage.name, limit))
        ready.result()
        self._has_set_up = True

    def play(self) -> None:
        self._stage.enter("play")
        fault = None
        try:
            overrun = 0.0 if self._timer.has_paused else self._took - self._rules.setup_time
            with self._threads.as_main_thread():
                self._submitter.begin(penalty=max(0.0, overrun))
                self._player.start_competition(self._seat)
            self._link.outlast_threads()
        except GameOver:
            pass
        except BaseException as error:
            fault = _fault_from(error)
        self._submitter.leave(fault)
        self._submitter.closed.wait()
        self._has_unwound = True
        self._stopper.stop()

    def close(self) -> None:
        """A thread holds nothing that needs releasing."""

    def final_report(self, thread: threading.Thread, ended_at: float, time: float) -> FinalReport:
        if self._has_set_up:
            self._await_stop(thread, ended_at)
        if self._threads.started_any:
            self._imports.left_behind[self._entry] = self._threads
        lag = self._submitter.longest_lag(time)
        return FinalReport(
            lag=lag if lag[0] > NOTABLE_LAG else None,
            fault=SLOW_TO_STOP if self._stage.name == "stop_playing" else None,
            abandoned=self._has_set_up and not self._has_unwound,
            worker_failure=self._threads.failure(),
        )

    def _await_stop(self, thread: threading.Thread, ended_at: float) -> None:
        threads = [thread]
        thread.join(max(0.0, ended_at + faults.UNWIND_GRACE - monotonic()))
        while not self._has_unwound and self._timer.wait_out_pause():
            thread.join(faults.UNWIND_GRACE)
        if not self._has_unwound:
            # It may be in a loop that only stop_playing ends. That is the player's code too, and
            # may never return, so it gets a thread of its own.
            threads.append(threading.Thread(target=self._stop_from_outside, daemon=True))
            threads[-1].start()
        # Its time may have begun to run while a rival was being waited for.
        began = self._stage.began if self._stage.name == "stop_playing" else heartbeat.now()
        for stopping in threads:
            while stopping.is_alive() and (left := began + faults.STOP_GRACE - heartbeat.now()) > 0:
                stopping.join(left)
            while stopping.is_alive() and self._timer.wait_out_pause():
                stopping.join(faults.STOP_GRACE)

    def _stop_from_outside(self) -> None:
        self._timer.follow_this_thread()
        self._stopper.stop()


def _fault_from(error: BaseException) -> Fault:
    fault = advised_fault(error)
    return replace(fault, cause="debugger") if is_quit(error) else fault
