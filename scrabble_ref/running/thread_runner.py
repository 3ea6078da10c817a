"""Running a player in its CompetitorThread itself.

Such a player cannot be killed. So its time limits are kept from outside: whoever waits for it
gives up when the limit has passed, and leaves the thread behind.
"""

import os
import threading
import weakref
from concurrent.futures import Future, wait
from contextlib import ExitStack, chdir
from functools import partial
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from time import monotonic

from scrabble_ref.core import faults
from scrabble_ref.core.competitor_thread import FinalReport
from scrabble_ref.core.faults import SLOW_TO_STOP, PlayerFailed, slow_setup
from scrabble_ref.core.function_player import Player, instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat, Stopper, set_up
from scrabble_ref.core.submitter import SolutionSubmitter
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.folders import remove_if_owner
from scrabble_ref.entries.loader import (
    LoadError,
    load_player,
    require_complete,
    warning_about,
)
from scrabble_ref.entries.namespace import Namespace
from scrabble_ref.entries.snapshot import Snapshot, is_project, take_snapshot
from scrabble_ref.entries.working_copy import WorkingCopy
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation.host import SHORTAGES, explained, say_once
from scrabble_ref.player_threads import PlayerThreads, ThreadAwareLink
from scrabble_ref.running.pauses import DebuggerQuit, PausableTimer, heartbeat, is_quit
from scrabble_ref.running.thread_clock import ThreadCpuSubmitter
from scrabble_ref.words.dictionary import Dictionary

NOTABLE_LAG = 0.5
"""Seconds. Threads take turns, so a shorter lag may be no fault of the player's."""

LONGEST_WAIT = 0.1
"""Seconds that the caller's thread blocks at a time: on Windows it hears Ctrl-C only on waking."""


class _CannotCopy(ScrabbleError):
    """The machine has no room for an entry's files, which is no fault of the entry's."""

    @classmethod
    def of(cls, entry: Entry, error: OSError) -> "_CannotCopy":
        return cls(f"Cannot copy {entry.name} to the temporary folder: {explained(error)}")


class Imports:
    """The entries that a referee has imported into its own process, each just once."""

    def __init__(self, *, changing_folder: bool = False) -> None:
        """With `changing_folder`, an entry's copy is the current folder until `close`.

        That is only for a caller with one entry, as all threads share the current folder.
        """
        self._changing_folder = changing_folder
        self._loaded: dict[Entry, tuple[Player, float]] = {}
        self._copies: dict[Entry, WorkingCopy] = {}
        self._held = ExitStack()
        self.left_behind: dict[Entry, PlayerThreads] = {}
        """The threads of each entry's last game, which its modules may use again."""

    def load(self, entry: Entry) -> tuple[Player, float]:
        """The entry's player, and the seconds that importing it took."""
        player, took = self._load(entry)
        if warning := warning_about(player):
            say_once(f"{entry.name}: {warning}")
        return player, took

    def _load(self, entry: Entry) -> tuple[Player, float]:
        if entry.player is not None:
            return require_complete(entry.player, entry.name), 0.0
        if entry not in self._loaded:
            self._import(entry)
        elif entry in self._copies:
            try:
                self._copies[entry].restore()
            except OSError as error:
                # Any other error is harmless: Windows cannot remove a file that is still open.
                if error.errno in SHORTAGES:
                    raise _CannotCopy.of(entry, error) from None
        return self._loaded[entry]

    def _import(self, entry: Entry) -> None:
        with ExitStack() as holding:
            source, copy = entry, None
            if isinstance(entry, Snapshot) or is_project(entry):
                snapshot = take_snapshot(entry)
                try:
                    folder = Path(mkdtemp(prefix="scrabble-ref-")).resolve()
                    holding.callback(weakref.finalize(self, remove_if_owner, folder, os.getpid()))
                    source = snapshot.unpack(folder)
                    copy = source.unpacked_in and WorkingCopy(source.unpacked_in, snapshot.files)
                except OSError as error:
                    raise _CannotCopy.of(entry, error) from None
            if self._changing_folder and source.start_folder:
                holding.enter_context(chdir(source.start_folder))
            if source.layout and source.layout.warning:
                say_once(f"{entry.name}: {source.layout.warning}")
            namespace = Namespace(source, original=entry)
            holding.callback(namespace.close)
            started = heartbeat.now()
            loaded = (load_player(source, namespace), heartbeat.now() - started)
            if copy:
                copy.keep()  # it is imported only once, and may need what it wrote then
                self._copies[entry] = copy
            self._loaded[entry] = loaded
            self._held.push(holding.pop_all())

    def close(self) -> None:
        self._loaded.clear()
        self._copies.clear()
        self.left_behind.clear()
        self._held.close()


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
        submitter: SolutionSubmitter,
    ) -> None:
        self._entry = entry
        self._imports = imports
        self._timer = timer
        self._submitter = submitter
        self._threads = PlayerThreads(on_start=timer.follow_this_thread)
        if isinstance(submitter, ThreadCpuSubmitter):
            self._threads.around_task = submitter.timing_this_thread
        self._link = ThreadAwareLink(submitter, self._threads)
        self._seat = Seat(self._link, dictionary, rules, Random(seed))
        self._rules = rules
        self._took = 0.0
        self._has_set_up = False
        self._given_up = False
        self._unwound = threading.Event()
        self._stage, self._stage_began = "import", heartbeat.now()
        """Where the player is now. Other threads read this while it runs."""

    def set_up(self) -> float:
        if earlier := self._imports.left_behind.pop(self._entry, None):
            self._threads.take_over(earlier)
        try:
            with self._threads.as_main_thread():
                player, import_time = self._imports.load(self._entry)
                started = heartbeat.now()
                make_player = partial(instance_of, player)
                self._player = set_up(make_player, self._seat.dictionary, self._enter)
        except BaseException as error:
            if isinstance(error, (LoadError, _CannotCopy)) and self._stage == "import":
                raise
            raise PlayerFailed(_fault_from(error)) from None
        self._stopper = Stopper(self._player, self._enter)
        self._took = import_time + heartbeat.now() - started
        self._has_set_up = True
        return self._took

    def await_set_up(self, ready: Future[float]) -> None:
        limit = self._rules.setup_time + faults.SETUP_GRACE
        deadline = heartbeat.now() + limit
        while wait([ready], min(limit, LONGEST_WAIT)).not_done:
            if heartbeat.now() >= deadline and not self._timer.has_paused:
                self._given_up = True
                self._submitter.close()  # should it finish after all, it must not play
                raise PlayerFailed(slow_setup(self._stage, limit))
        ready.result()

    def play(self) -> None:
        self._enter("play")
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
        self._unwound.set()
        self._stopper.stop()

    def close(self) -> None:
        """A thread holds nothing that needs releasing."""

    def final_report(self, thread: threading.Thread, ended_at: float, time: float) -> FinalReport:
        has_played = self._has_set_up and not self._given_up
        if has_played:
            self._await_stop(thread, ended_at)
        if self._threads.started_any:
            self._imports.left_behind[self._entry] = self._threads
        lag = self._submitter.longest_lag(time)
        return FinalReport(
            lag=lag if lag[0] > NOTABLE_LAG else None,
            fault=SLOW_TO_STOP if self._stage == "stop_playing" else None,
            abandoned=has_played and not self._unwound.is_set(),
            worker_failure=self._threads.failure(),
        )

    def _await_stop(self, thread: threading.Thread, ended_at: float) -> None:
        threads = [thread]
        self._unwound.wait(max(0.0, ended_at + faults.UNWIND_GRACE - monotonic()))
        while not self._unwound.is_set() and self._timer.wait_out_pause():
            self._unwound.wait(faults.UNWIND_GRACE)
        if not self._unwound.is_set():
            # It may be in a loop that only stop_playing ends. That is the player's code too, and
            # may never return, so it gets a thread of its own.
            threads.append(threading.Thread(target=self._stop_from_outside, daemon=True))
            threads[-1].start()
        # Its time may have begun to run while a rival was being waited for.
        began = self._stage_began if self._stage == "stop_playing" else heartbeat.now()
        for stopping in threads:
            while stopping.is_alive() and (left := began + faults.STOP_GRACE - heartbeat.now()) > 0:
                stopping.join(left)
            while stopping.is_alive() and self._timer.wait_out_pause():
                stopping.join(faults.STOP_GRACE)

    def _stop_from_outside(self) -> None:
        self._timer.follow_this_thread()
        self._stopper.stop()

    def _enter(self, stage: str) -> None:
        self._stage_began, self._stage = heartbeat.now(), stage


def _fault_from(error: BaseException) -> Fault:
    fault = advised_fault(error)
    return DebuggerQuit(**vars(fault)) if is_quit(error) else fault
