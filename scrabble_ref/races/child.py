"""The race finder's program in the player's process. It answers one request from `finder.py`.

finder:  "explore", with the number of schedules and the seed, or with one schedule
child:   "progress", again and again, with what is known so far and where the player is
child:   "done" with the result, or "refused" if the player cannot be imported
"""

import gc
import os
import pickle
import sys
import time
from _thread import allocate_lock, start_new_thread
from collections.abc import Callable
from dataclasses import replace
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from scrabble_ref.core.function_player import Player
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError, load_player
from scrabble_ref.entries.modules import PlainModules
from scrabble_ref.isolation.child.link import Channel
from scrabble_ref.isolation.protocol import Message
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.races import library, stuck
from scrabble_ref.races.baselines import Baselines
from scrabble_ref.races.explorer import Explorer
from scrabble_ref.races.findings import SEQUENTIAL, Exploration
from scrabble_ref.races.schedule import Schedule
from scrabble_ref.races.scheduler import scheduler
from scrabble_ref.races.switch_points import compile_with_switch_points
from scrabble_ref.races.trial import Trial

REPORT_EVERY = 0.1


class _Reporter:
    """It has a thread that the scheduler does not know, which goes on if the player hangs in C."""

    def __init__(self, channel: Channel) -> None:
        self.known = Exploration()
        self._channel = channel
        self._sending = allocate_lock()
        start_new_thread(self._report, (time.sleep,))

    def _report(self, sleep: Callable[[float], None]) -> None:
        while True:
            sleep(REPORT_EVERY)
            where = {"where": stuck.place(scheduler.current), "pulse": _pulse()}
            with self._sending:
                self._channel.send({"type": "progress", "known": self.known.to_dict(), **where})

    def give_up_at_a_fork(self) -> NoReturn:
        """The fork would run in real time while this process's clock stood still."""
        why = "It starts processes, and only threads can be scheduled."
        self.finish({"type": "done", "known": replace(self.known, inconclusive=why).to_dict()})

    def finish(self, message: Message) -> NoReturn:
        with self._sending:
            self._channel.request(message)
            os._exit(0)


def _pulse() -> list[object]:
    """Whether a game is on, and figures that stay the same only if the player hangs."""
    observer = scheduler.observer
    return [isinstance(observer, Trial) and observer.has_begun, scheduler.runs, scheduler.lines]


def main(settings: dict[str, Any]) -> NoReturn:
    channel = Channel(*take_standard_streams())
    request = channel.receive()
    reporter = _Reporter(channel)
    entry: Entry = pickle.loads(Path(settings["entry"]).read_bytes())
    english = pickle.loads(Path(settings["words"]).read_bytes())
    sys.dont_write_bytecode = True
    sys.unraisablehook = lambda _: None  # of the finalizers that are stopped after each trial
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=reporter.give_up_at_a_fork)
    show_output = _hide_output()
    library.install()
    gc.disable()
    gc.freeze()
    load = _fresh_importer(entry)
    explorer = Explorer(Baselines(load, english))
    try:
        if request["is_sequential"]:
            load()
            reporter.known = SEQUENTIAL
        elif request["schedule"] is not None:
            reporter.known = explorer.repeat(Schedule.parse(request["schedule"]), show_output)
        else:
            for known in explorer.explore(**request["effort"]):
                reporter.known = known
    except LoadError as error:
        reporter.finish({"type": "refused", "message": str(error)})
    reporter.finish({"type": "done", "known": reporter.known.to_dict()})


def _hide_output() -> Callable[[], object]:
    """What a player prints in a thousand games helps nobody. Return what shows it again."""
    shown = os.dup(2)
    with open(os.devnull, "wb") as nothing:
        for standard in (1, 2):
            os.dup2(nothing.fileno(), standard)
    return lambda: [os.dup2(shown, standard) for standard in (1, 2)]


def _fresh_importer(entry: Entry) -> Callable[[], Player]:
    """From now on the entry's files get switch points, however they are imported."""
    root, compile_plainly = f"{entry.unpacked_in}{os.sep}", SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: str, *more: Any, **named: Any) -> CodeType:
        if os.path.abspath(path).startswith(root):
            return compile_with_switch_points(source, path)
        return compile_plainly(loader, source, path, *more, **named)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]
    modules = PlainModules(entry)
    libraries = set(sys.modules)

    def load() -> Player:
        for name in sys.modules.keys() - libraries:
            names = getattr(sys.modules[name], "__dict__", {})
            file = names.get("__file__") or next(iter(names.get("__path__", ())), "") + ".py"
            if os.path.abspath(file).startswith(root) and file.endswith(".py"):
                del sys.modules[name]
            else:
                libraries.add(name)
        return load_player(entry, modules)

    return load
