"""Interrupting a Python player in its process, with signals whose handlers raise in its code.

SIGUSR1 means a new tile, and SIGUSR2 the end of the game. If the player goes on regardless, a
second SIGUSR2 has `stop_playing` called from another thread.

A handler runs in the main thread, between any two of its steps. It may raise anywhere in the
player's own code. But `threading`, asyncio and their like are not written to be left half-way.
Raise just after an Event has taken its lock, and the lock is held for ever. Raise just before a
Future wakes its task, and the task never ends. The player would be blamed for both.

So inside such code a handler raises only where the thread is waiting, as Ctrl-C usually would.
Anywhere else it returns, and the referee sends SIGUSR1 again a millisecond later.
"""

import _thread
import logging
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from scrabble_ref import player_threads
from scrabble_ref.core.faults import UNWIND_GRACE
from scrabble_ref.core.function_player import Interrupted, TurnTaker
from scrabble_ref.core.player import GameOver, PlayScrabble
from scrabble_ref.isolation.child.link import Channel, RemoteLink
from scrabble_ref.player_threads import is_only, is_ours

HAS_SIGNALS = hasattr(signal, "SIGUSR1")

_DELICATE = tuple(
    f"{module}."
    for module in (
        *("asyncio", "concurrent", "importlib", "logging", "queue", "threading", "weakref"),
        "multiprocessing.pool",
        player_threads.__name__,
        RemoteLink.__module__,
        __name__,  # a handler can interrupt another
    )
)
_LIBRARIES = {*sys.stdlib_module_names, "scrabble_ref"}
_ASYNCIO_LOG = logging.getLogger("asyncio")
_CUT_SHORT = ("was never awaited", "was destroyed but it is pending")


class Interrupter:
    """For one game. Python's complaints about what it has raised are kept from the player."""

    def __init__(self, player: PlayScrabble, link: RemoteLink, stop: Callable[[], object]) -> None:
        """`stop` is called from outside, if `GameOver` does not unwind the player."""
        self.playing = True
        """Once it is false, `GameOver` is no longer raised."""
        self._player = player
        self._link = link
        self._stop = stop
        self._signals_of_the_end = 0
        self._report_unraisable = sys.unraisablehook
        self._show_warning = warnings.showwarning

    def install(self, channel: Channel) -> None:
        sys.unraisablehook, warnings.showwarning = self._on_unraisable, self._on_warning
        _ASYNCIO_LOG.addFilter(lambda record: not self._is_our_doing(str(record.msg)))
        if HAS_SIGNALS:
            signal.signal(signal.SIGUSR1, self._on_tile)
            signal.signal(signal.SIGUSR2, self._on_game_over)
        else:
            channel.watch_for_hang_up(self._on_hang_up)

    def _on_tile(self, _: int, frame: FrameType | None) -> None:
        if self._signals_of_the_end:
            self._unwind(frame)
            return
        self._link.tile_signalled = True
        if not isinstance(self._player, TurnTaker):
            return
        is_due = self._player.thinking or (_is_lost_in_event_loop(frame) and _is_thinking(frame))
        if is_due and _may_raise_in(frame):
            self._player.thinking = False
            raise Interrupted

    def _on_game_over(self, _: int, frame: FrameType | None) -> None:
        self._signals_of_the_end += 1
        self._link.over = True
        if self.playing and self._signals_of_the_end == 2:
            # Not here in the handler, which may have interrupted the holder of a lock it needs.
            _thread.start_new_thread(self._stop, ())
        self._unwind(frame)

    def _unwind(self, frame: FrameType | None) -> None:
        """Raise `GameOver` just once, as a second would cut short the player's `finally` blocks."""
        if is_only(sys.exception(), GameOver):  # perhaps a worker's, which came through a Future
            self._link.unwinding = True
        # A loop may also be idle because a task's `finally` awaits, so that is given some time.
        is_lost = self._signals_of_the_end > 1 and _is_lost_in_event_loop(frame)
        is_due = self.playing and (is_lost or not self._link.unwinding)
        if is_due and _may_raise_in(frame):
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
        self._stop()


def _may_raise_in(frame: FrameType | None) -> bool:
    """`frame` is the one that the signal interrupted."""
    if frame is not None and _is_waiting(frame):
        # `Thread.start` waits too, but a pool that called it has yet to note its new thread.
        return not any(_name(each) == "threading.Thread.start" for each in _stack(frame))
    for each in _stack(frame):  # outwards: a harmless helper may be serving delicate code
        name = _name(each)
        if name.startswith(_DELICATE):
            return False
        # A named tuple's constructor is made up for it, and belongs to no module.
        if name.partition(".")[0] not in _LIBRARIES and not name.startswith("namedtuple_"):
            break
    return True


def _is_lost_in_event_loop(frame: FrameType | None) -> bool:
    """An event loop keeps what its tasks and callbacks raise, and goes back to waiting."""
    names = map(_name, _stack(frame))
    is_idle = next(names, "").startswith("selectors.") and next(names, "").startswith("asyncio.")
    return is_idle and not is_ours(sys.exception())


def _is_thinking(frame: FrameType | None) -> bool:
    return any(each.f_code is TurnTaker._think.__code__ for each in _stack(frame))


def _is_waiting(frame: FrameType) -> bool:
    match _name(frame).split("."):
        case ["threading", "Condition", "wait"]:
            return frame.f_locals.get("gotit") is False  # set on the line before its `try`
        case ["threading", "Thread", "join" | "_wait_for_tstate_lock"] | ["selectors", _, "select"]:
            return True
    return False


def _name(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back
