"""Running a Python player in its own process.

`prepare` does the set-up, and `play` plays one game: in a fork of the prepared process or, from a
cold start, in the same one.
"""

import faulthandler
import gc
import mmap
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from random import Random
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from scrabble_ref.core.faults import summary
from scrabble_ref.core.function_player import TurnTaker, instance_of
from scrabble_ref.core.player import GameOver, PlayScrabble, Seat, Stopper, set_up
from scrabble_ref.entries.advice import advised_fault
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.loader import LoadError, load_alone, warning_about
from scrabble_ref.game.events import Fault
from scrabble_ref.game.rules import Rules
from scrabble_ref.game.seeds import seed_random_module
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.child import children, standstill, warm_up
from scrabble_ref.isolation.child.interrupts import HAS_SIGNALS, Interrupter
from scrabble_ref.isolation.child.link import Channel, RemoteLink
from scrabble_ref.isolation.streams import take_standard_streams
from scrabble_ref.player_threads import PlayerThreads, ThreadAwareLink, print_no_reported_errors
from scrabble_ref.words.dictionary import Dictionary

if TYPE_CHECKING:
    from scrabble_ref.isolation.child.profiler import Profiler
    from scrabble_ref.isolation.child.tracer import Tracer

_RESERVE = mmap.mmap(-1, 2**22, access=mmap.ACCESS_COPY)
"""Counts against the memory limit. Closing it frees enough to report a MemoryError."""
_USUAL_RECURSION_LIMIT = sys.getrecursionlimit()
_DEEPEST_TRACEBACK = 1000
_unreleased: list[object] = []
"""Freeing millions of frames takes seconds, and the process is about to end anyway."""


class Prepared(NamedTuple):
    player: PlayScrabble
    dictionary: Dictionary
    threads: PlayerThreads
    profiler: "Profiler | None"
    tracer: "Tracer | None"


def main(settings: dict[str, Any]) -> NoReturn:
    """Play one game in a new interpreter, speaking on standard input and output."""
    channel = Channel(*take_standard_streams())
    hello = channel.receive()
    play(prepare(settings, channel), channel, hello)


def prepare_to_fork(settings: dict[str, Any], control: int) -> Callable[[int, int], NoReturn]:
    """Set the player up in a fork server. Return what a fork calls with its game's two pipes."""
    channel = Channel(control, control)
    channel.receive()  # the referee is now timing this process
    prepared = prepare(settings, channel)
    gc.freeze()  # or each game's first collection would copy every page
    channel.send({"type": "ready", "protocol": protocol.PROTOCOL})
    return lambda incoming, outgoing: play(prepared, Channel(incoming, outgoing))


def prepare(settings: dict[str, Any], channel: Channel) -> Prepared:
    """Import, make and set up the player. If that fails, say why and exit."""
    faulthandler.enable()
    print_no_reported_errors()
    sys.setswitchinterval(0.0005)  # a player's own threads should not wait 5 ms for each other
    stage, warning = "start-up", None

    def enter(next_stage: str) -> None:
        nonlocal stage
        stage = next_stage
        channel.request({"type": "stage", "stage": stage, "warning": warning})

    try:
        with open(settings["words"], "rb") as stream:
            dictionary: Dictionary = pickle.load(stream)
        entry: Entry = pickle.loads(Path(settings["entry"]).read_bytes())
        sys.dont_write_bytecode = True  # it would count as a file that set-up has written
        if not entry.profiled:  # the profiler knows a sleep by the built-in function
            standstill.wrap_sleeps()
        profiler, tracer = None, None
        if entry.traced:  # before PlayerThreads, whose wrappers must go around the tracer's
            from scrabble_ref.isolation.child.tracer import Tracer

            tracer = Tracer()
        threads = PlayerThreads()
        threads.cpu_of_children = children.cpu_time
        for signalled in (False, True) * 6:  # so that every fork inherits code that runs fast
            warm_up.play_dummy_game(dictionary, signalled)
        if entry.profiled:
            from scrabble_ref.isolation.child.profiler import Profiler

            profiler = Profiler()
        seed_random_module()
        enter("import")
        with threads.as_main_thread(), tracer.in_main_lane() if tracer else nullcontext():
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
    if tracer:
        tracer.end_set_up()
    return Prepared(instance, dictionary, threads, profiler, tracer)


def play(prepared: Prepared, channel: Channel, hello: protocol.Message | None = None) -> NoReturn:
    try:
        _play(prepared, channel, hello)
    except BaseException as error:  # raised outside the player's call, as by a signal handler
        _make_ready_to_report()
        channel.request(protocol.leave_message(Fault("exception", summary(error))))
    else:
        os._exit(0)
    finally:
        os._exit(1)


def _play(prepared: Prepared, channel: Channel, hello: protocol.Message | None) -> None:
    player, dictionary, threads, profiler, tracer = prepared
    signalled = HAS_SIGNALS and isinstance(player, TurnTaker)
    warm_up.play_dummy_game(dictionary, signalled)
    hello = hello or channel.receive()
    rules = Rules(**hello["rules"])
    link = RemoteLink(channel, rules, signalled, "cpu_clock" in hello)
    front = ThreadAwareLink(link, threads, link.time_to_next_look, children.exist)
    seed = int(hello["seed"], 16)
    seat = Seat(front, dictionary, rules, Random(seed))
    seed_random_module(seed)

    def enter(stage: str, profile: object = None) -> None:
        failure = threads.failure()
        news = {"fault": failure and vars(failure), "profile": profile}
        channel.send({"type": "stage", "stage": stage, **news})

    def compete() -> protocol.Message:
        pid = os.getpid()
        try:
            with threads.as_main_thread():
                link.begin({"type": "ready", "protocol": protocol.PROTOCOL, "interrupt": signalled})
                player.start_competition(seat)
            if threads.started_any and os.getpid() == pid:
                front.outlast_threads()
        except GameOver:
            pass
        except BaseException as error:
            _make_ready_to_report()
            if os.getpid() == pid:
                link.stop_the_clock()
            return protocol.leave_message(_fault_of(error))
        finally:
            if os.getpid() != pid:  # a fork of the player's has ended, not the player
                os._exit(0)
        return {"type": "leave"}

    stopper = Stopper(player, enter)

    def stop_from_outside() -> None:
        stopper.stop()
        if tracer:  # the main thread may never get free to send it
            tracer.send(channel)

    interrupter = Interrupter(player, link, stop_from_outside)
    # A signal raises GameOver at any line until `playing` is false, even at the line in
    # `finally` that makes it false. So the `suppress` must be outside the `try`.
    with suppress(GameOver):
        try:
            interrupter.install(channel)
            with tracer.in_main_lane() if tracer else nullcontext():
                link.leave(compete())
        finally:
            interrupter.playing = False
    stopper.stop()
    profile = profiler and profiler.end_game()
    with suppress(Exception):
        sys.stdout.flush()
    enter("stopped", profile)
    if tracer:
        tracer.send(channel)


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
