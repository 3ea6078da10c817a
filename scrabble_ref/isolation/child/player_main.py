"""Running a Python player in its own process.

`prepare` does the set-up, and `play` plays one game: in a fork of the prepared process or, from a
cold start, in the same one. The referee interrupts the player with two signals: SIGUSR1 for a new
tile, and SIGUSR2 for the end of the game. Their handlers raise in the player's own code. They may
find it where that is not safe, so the referee repeats SIGUSR1 until the player has reacted to
either. If it goes on regardless, a second SIGUSR2 has `stop_playing` called from another thread.
"""

import _thread
import faulthandler
import logging
import mmap
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from types import FrameType, TracebackType
from typing import Any, NamedTuple, NoReturn

from scrabble_ref.core.faults import UNWIND_GRACE, summary
from scrabble_ref.core.function_player import Interrupted, TurnTaker, instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat, Stopper, set_up
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError, load_alone, warning_about
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.child import safe_points, standstill, warm_up
from scrabble_ref.isolation.child.link import Channel, RemoteLink
from scrabble_ref.isolation.child.profiler import Profiler
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.player_threads import (
    PlayerThreads,
    ThreadAwareLink,
    is_only,
    is_ours,
    print_no_reported_errors,
)
from scrabble_ref.words.dictionary import Dictionary

_HAS_SIGNALS = hasattr(signal, "SIGUSR1")
_RESERVE = mmap.mmap(-1, 2**22, access=mmap.ACCESS_COPY)
"""Counts against the memory limit. Closing it frees enough to report a MemoryError."""
_USUAL_RECURSION_LIMIT = sys.getrecursionlimit()
_DEEPEST_TRACEBACK = 1000
_ASYNCIO_LOG = logging.getLogger("asyncio")
_CUT_SHORT = ("was never awaited", "was destroyed but it is pending")
_unreleased: list[object] = []
"""Freeing millions of frames takes seconds, and the process is about to end anyway."""


class Prepared(NamedTuple):
    player: PlayScrabble
    dictionary: Dictionary
    threads: PlayerThreads
    profiler: Profiler | None = None


def main(settings: dict[str, Any]) -> NoReturn:
    """Play one game in a new interpreter, speaking on standard input and output."""
    channel = Channel(*take_standard_streams())
    hello = channel.receive()
    play(prepare(settings, channel), channel, hello)


def prepare(settings: dict[str, Any], channel: Channel) -> Prepared:
    """Import, make and set up the player. If that fails, say why and exit."""
    faulthandler.enable()
    print_no_reported_errors()
    sys.setswitchinterval(0.0005)  # a player's own threads should not wait 5 ms for each other
    stage, warning, threads = "start-up", None, PlayerThreads()

    def enter(next_stage: str) -> None:
        nonlocal stage
        stage = next_stage
        channel.request({"type": "stage", "stage": stage, "warning": warning})

    try:
        with open(settings["words"], "rb") as stream:
            dictionary: Dictionary = pickle.load(stream)
        entry: Entry = pickle.loads(Path(settings["entry"]).read_bytes())
        sys.dont_write_bytecode = True  # it would count as a file that set-up has written
        for signalled in (False, True):  # once, so that every fork inherits code that runs fast
            warm_up.play_dummy_game(dictionary, 50, signalled)
        profiler = Profiler() if entry.profiled else None
        if not profiler:  # it knows a sleep by the built-in function
            standstill.wrap_sleeps()
        enter("import")
        with threads.as_main_thread():
            player = load_alone(entry)
            warning = warning_about(player)
            player = profiler.following(player) if profiler else player
            instance = set_up(partial(instance_of, player), dictionary, enter)
    except BaseException as error:
        _make_ready_to_report()
        fault = error.fault if isinstance(error, LoadError) and stage == "import" else None
        channel.request(protocol.leave_message(fault or _fault_of(error)))
        os._exit(1)
    standstill.wrap_event_loops()
    if profiler:
        profiler.end_set_up()
    return Prepared(instance, dictionary, threads, profiler)


def play(prepared: Prepared, channel: Channel, hello: protocol.Message | None = None) -> NoReturn:
    try:
        _Game(prepared, channel, hello or channel.receive()).play()
    except BaseException as error:  # raised outside the player's call, as by a signal handler
        _make_ready_to_report()
        channel.request(protocol.leave_message(Fault("exception", summary(error))))
    else:
        os._exit(0)
    finally:
        os._exit(1)


def _make_ready_to_report() -> None:
    """The player has failed. Keep its use of memory and its timers from failing the report too."""
    _RESERVE.close()
    for name in ("SIGALRM", "SIGVTALRM", "SIGPROF"):
        if hasattr(signal, name):
            signal.signal(signal.Signals[name], lambda *_: None)


def _fault_of(error: BaseException) -> Fault:
    _unreleased.append(error.__traceback__)
    limit = sys.getrecursionlimit()
    # Python 3.11 raises a SystemError when there is no memory for another frame.
    if limit > _USUAL_RECURSION_LIMIT and isinstance(error, (MemoryError, SystemError)):
        advice = f"The recursion limit was raised to {limit:,}. Look for endless recursion."
        return Fault("memory", "ran out of memory", advice)
    innermost, entry = deque[TracebackType](maxlen=_DEEPEST_TRACEBACK), error.__traceback__
    while entry is not None:
        innermost.append(entry)
        entry = entry.tb_next
    return advised_fault(error.with_traceback(innermost[0] if innermost else None))


def _is_thinking(frame: FrameType | None) -> bool:
    return safe_points.is_inside(TurnTaker._think.__code__, frame)


def _is_lost_in_event_loop(frame: FrameType | None) -> bool:
    """Whether what we raised before ended only a callback or a task, and the loop runs on."""
    return safe_points.is_idle_event_loop(frame) and not is_ours(sys.exception())


class _Game:
    def __init__(self, prepared: Prepared, channel: Channel, hello: protocol.Message) -> None:
        self._player = prepared.player
        self._interruptible = _HAS_SIGNALS and isinstance(self._player, TurnTaker)
        rules = Rules(**hello["rules"])
        self._link = RemoteLink(channel, rules, self._interruptible, "cpu_clock" in hello)
        self._channel = channel
        self._threads = prepared.threads
        self._profiler = prepared.profiler
        self._front = ThreadAwareLink(self._link, self._threads, self._link.time_to_next_look)
        self._seat = Seat(self._front, prepared.dictionary, rules, Random(int(hello["seed"], 16)))
        self._stopper = Stopper(self._player, self._enter)
        self._playing = True
        self._signals_of_the_end = 0
        self._report_unraisable = sys.unraisablehook
        self._show_warning = warnings.showwarning

    def play(self) -> None:
        warm_up.play_dummy_game(self._seat.dictionary, 2, self._interruptible)
        sys.unraisablehook, warnings.showwarning = self._on_unraisable, self._on_warning
        _ASYNCIO_LOG.addFilter(lambda record: not self._is_our_doing(str(record.msg)))
        # A signal raises GameOver at any line until `_playing` is false, even at the line in
        # `finally` that makes it false. So the `suppress` must be outside the `try`.
        with suppress(GameOver):
            try:
                if _HAS_SIGNALS:
                    signal.signal(signal.SIGUSR1, self._on_tile)
                    signal.signal(signal.SIGUSR2, self._on_game_over)
                else:
                    self._channel.watch_for_hang_up(self._on_hang_up)
                self._link.leave(self._compete())
            finally:
                self._playing = False
        self._stopper.stop()
        profile = self._profiler and self._profiler.end_game()
        with suppress(Exception):
            sys.stdout.flush()
        self._enter("stopped", profile)

    def _enter(self, stage: str, profile: object = None) -> None:
        failure = self._threads.failure()
        news = {"fault": failure and vars(failure), "profile": profile}
        self._channel.send({"type": "stage", "stage": stage, **news})

    def _compete(self) -> protocol.Message:
        pid = os.getpid()
        try:
            with self._threads.as_main_thread():
                ready = {"type": "ready", "protocol": protocol.PROTOCOL}
                self._link.begin({**ready, "interrupt": self._interruptible})
                self._player.start_competition(self._seat)
            if self._threads.started_any and os.getpid() == pid:
                self._front.outlast_threads()
        except GameOver:
            pass
        except BaseException as error:
            _make_ready_to_report()
            if os.getpid() == pid:
                self._link.stop_the_clock()
            return protocol.leave_message(_fault_of(error))
        finally:
            if os.getpid() != pid:  # a fork of the player's has ended, not the player
                os._exit(0)
        return {"type": "leave"}

    def _on_tile(self, _: int, frame: FrameType | None) -> None:
        if self._signals_of_the_end:
            self._unwind(frame)
            return
        self._link.tile_signalled = True
        if not isinstance(self._player, TurnTaker):
            return
        is_due = self._player.thinking or (_is_lost_in_event_loop(frame) and _is_thinking(frame))
        if is_due and safe_points.may_raise_in(frame):
            self._player.thinking = False
            raise Interrupted

    def _on_game_over(self, _: int, frame: FrameType | None) -> None:
        self._signals_of_the_end += 1
        self._link.over = True
        if self._playing and self._signals_of_the_end == 2:
            # Not here in the handler, which may have interrupted the holder of a lock it needs.
            _thread.start_new_thread(self._stopper.stop, ())
        self._unwind(frame)

    def _unwind(self, frame: FrameType | None) -> None:
        """Raise `GameOver` just once, as a second would cut short the player's `finally` blocks."""
        if is_only(sys.exception(), GameOver):  # perhaps a worker's, which came through a Future
            self._link.unwinding = True
        # A loop may also be idle because a task's `finally` awaits, so that is given some time.
        is_lost = self._signals_of_the_end > 1 and _is_lost_in_event_loop(frame)
        is_due = self._playing and (is_lost or not self._link.unwinding)
        if is_due and safe_points.may_raise_in(frame):
            self._link.raise_game_over()

    def _on_unraisable(self, details: "sys.UnraisableHookArgs") -> None:
        """Python prints and drops what a finalizer raises. Ours is raised at the next signal."""
        if not is_ours(details.exc_value):
            self._report_unraisable(details)
        elif is_only(details.exc_value, GameOver):
            if threading.current_thread() is threading.main_thread():
                self._link.unwinding = False
        elif isinstance(self._player, TurnTaker) and _is_thinking(sys._getframe()):
            self._player.thinking = True

    def _on_warning(self, message: Warning | str, *details: Any, **named: Any) -> None:
        if not self._is_our_doing(str(message)):
            self._show_warning(message, *details, **named)

    def _is_our_doing(self, complaint: str) -> bool:
        """Whether Python complains of a coroutine that our signal kept from starting or ending."""
        is_unwinding = self._link.over or self._link.tile_signalled
        return is_unwinding and any(phrase in complaint for phrase in _CUT_SHORT)

    def _on_hang_up(self) -> None:
        self._link.over = True
        time.sleep(UNWIND_GRACE)
        self._stopper.stop()
