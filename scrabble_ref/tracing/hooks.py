"""Wrappers through which a thread tells its lane that it waits, or hands something on.

They also infer which rack a thread works on. It learns of one by taking a tile, from the thread
that starts it, or with an item from a queue. After any other wait, and at a lock, it may have read
anything, so it is taken to have its player's newest rack. Stale work is thus counted low.
"""

import asyncio
import queue
import threading
from asyncio.proactor_events import BaseProactorEventLoop
from asyncio.selector_events import BaseSelectorEventLoop
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from scrabble_ref.core.player import Seat, TileQueue
from scrabble_ref.core.submitter import Delivery
from scrabble_ref.game.moves import Move, Pass, Submission
from scrabble_ref.patches import ThreadMark, wrapping
from scrabble_ref.tracing.causes import NOWHERE, Place, awaited_in, cause_of_wait
from scrabble_ref.tracing.lanes import MOST_THREADS, WORK, Arrow, Group, Kind, Lane, now

Call = Callable[..., Any]

this_lane = ThreadMark()
_in_queues: dict[tuple[int, int], deque[tuple[Lane, int, int, Place]]] = {}
"""By the ids of a queue and an item: who put it there, when, in which round and at which line.
The same item, such as True, may be in a queue several times."""
_MOST_IN_QUEUES = 10_000


def waiting(what: str, lane: Lane, wait: Call, /, *given: Any, **named: Any) -> Any:
    if not lane.is_working():  # it is a part of a wait that has been noted
        return wait(*given, **named)
    try:
        _begin_wait(lane, *cause_of_wait(what))
        return wait(*given, **named)
    finally:
        lane.begin(WORK)


def _begin_wait(lane: Lane, what: str, place: Place) -> None:
    lane.begin(lane.group.number_of((what, *(lane.origin if place == NOWHERE else place))))


def waiting_for_news(what: str, lane: Lane, wait: Call, /, *given: Any, **named: Any) -> Any:
    try:
        return waiting(what, lane, wait, *given, **named)
    finally:
        lane.round = lane.group.round


def _wait(lane: Lane, wait: Call, condition: object, timeout: float | None = None) -> Any:
    if timeout == 0:  # only a look, as a pool takes for an idle thread
        return wait(condition, timeout)
    return waiting_for_news("a Condition", lane, wait, condition, timeout)


def _join(lane: Lane, join: Call, thread: threading.Thread, /, *given: Any, **named: Any) -> Any:
    return waiting_for_news(f"{thread.name} to end (join)", lane, join, thread, *given, **named)


def _clear(lane: Lane, clear: Call, event: threading.Event) -> None:
    """A worker that finds its Event set does not wait for it, but does clear it."""
    lane.turn_to(lane.group.round)
    clear(event)


def _take_tile(lane: Lane, take: Call, /, *given: Any, **named: Any) -> Any:
    try:
        _begin_wait(lane, "a tile", cause_of_wait()[1])
        draw = take(*given, **named)
        took_tile(lane, draw.round)
        return draw
    finally:
        lane.begin(WORK)


def took_tile(lane: Lane, round: int) -> None:
    lane.takes_tiles, lane.group.round = True, max(lane.group.round, round)
    lane.turn_to(round)


def _name_round(lane: Lane, move: Call, seat: Seat, /, *given: Any, **named: Any) -> Any:
    round = named.get("round")
    if type(round) is int and 0 < round <= lane.group.round and not lane.takes_tiles:
        lane.was_working_on(round)
    return move(seat, *given, **named)


def _submit(lane: Lane, submit: Call, seat: Seat, /, *given: Any, **named: Any) -> Any:
    if not (verdict := _name_round(lane, submit, seat, *given, **named)):
        lane.group.add_arrow(Arrow("refused", lane.round, lane.id, now(), lane.id, now()))
    elif named.get("round") is None:
        lane.round = seat.round  # a legal board was made from the newest rack
    return verdict


def follow(thread: threading.Thread, group: Group, parent: Lane | None = None) -> None:
    """Give a thread that is about to start a lane."""
    run, round, place = thread.run, parent.round if parent else 0, cause_of_wait()[1]

    def run_in_lane() -> None:
        this_lane.value = lane = Lane(group, round)
        lane.origin = place if parent else NOWHERE
        try:
            run()
        finally:
            this_lane.value = None
            lane.begin(None)

    vars(thread)["run"] = run_in_lane


def _start(lane: Lane, start: Call, thread: threading.Thread) -> None:
    # The referee starts threads too, to serve a player's pipes, and they get no lane.
    if thread.ident is None and (lane.origin != NOWHERE or cause_of_wait()[1] != NOWHERE):
        lane.group.threads_started += 1
        if lane.group.threads_started <= MOST_THREADS:
            follow(thread, lane.group, lane)
    start(thread)


def _put(lane: Lane, put: Call, to: object, item: object) -> None:
    note_put(lane, to, item)
    put(to, item)


def _get(lane: Lane, get: Call, source: object) -> Any:
    return note_got(lane, source, get(source))


def note_put(lane: Lane, to: object, item: object) -> None:
    place = NOWHERE
    if not isinstance(item, Delivery | Submission | Pass):
        if item is None or isinstance(item, Move) or len(_in_queues) >= _MOST_IN_QUEUES:
            return
        if (place := cause_of_wait()[1]) == NOWHERE:  # it is the referee's own business
            return
    puts = _in_queues.setdefault((id(to), id(item)), deque(maxlen=_MOST_IN_QUEUES))
    puts.append((lane, now(), lane.round, place))


def _take_put(source: object, item: object) -> tuple[Lane, int, int, Place] | None:
    # A SimpleQueue holds no lock here, so another thread may empty `puts` or add to it meanwhile.
    # At worst an arrow is lost.
    puts = _in_queues.get(key := (id(source), id(item)), deque())
    try:
        return puts.popleft()
    except IndexError:
        return None
    finally:
        if not puts:
            _in_queues.pop(key, None)


def note_got(lane: Lane, source: object, item: Any) -> Any:
    if (sent := _take_put(source, item)) is None:
        lane.turn_to(lane.group.round)
        return item
    sender, moment, round, place = sent
    kind: Kind = "item"
    if isinstance(item, Delivery):
        kind, round = "tile", item.draw.round
        took_tile(lane, round)
    elif isinstance(item, Move):
        kind, round = "board" if isinstance(item, Submission) else "pass", item.round
    else:
        lane.turn_to(round)
        lane.origin = place if lane.origin != NOWHERE else NOWHERE
    if sender is not lane:
        group = sender.group if isinstance(item, Move) else lane.group
        arrow = Arrow(kind, round, sender.id, moment, lane.id, now())
        group.add_arrow(arrow, always=kind != "item")
    return item


def _run_loop_once(lane: Lane, run_once: Call, loop: Any) -> None:
    """The wait is in `select`. That is not wrapped, as interrupts.py knows it by its caller."""
    try:
        if not loop._ready:
            place = awaited_in(loop)
            place = cause_of_wait()[1] if place == NOWHERE else place
            _begin_wait(lane, "its event loop to have work", place)
        run_once(loop)
    finally:
        if not lane.is_working():
            lane.begin(WORK)


def _after_select(lane: Lane, process_events: Call, loop: object, events: object) -> None:
    if not lane.is_working():
        lane.round = lane.group.round
        lane.begin(WORK)
    lane.turn_to(lane.group.round)
    process_events(loop, events)


@contextmanager
def hooks() -> Iterator[None]:
    """Enter this before `player_threads` wraps `Condition.wait`, which looks at its own caller."""
    queues = (queue.Queue, queue.LifoQueue, queue.PriorityQueue)
    loops = (BaseSelectorEventLoop, BaseProactorEventLoop)
    with wrapping(
        this_lane,
        (threading.Thread, "start", _start),
        (threading.Thread, "join", _join),
        (threading.Condition, "wait", _wait),
        (threading.Event, "clear", _clear),
        # A queue calls these with its lock held, at the very moment at which the item moves.
        *((kind, "_put", _put) for kind in queues),
        *((kind, "_get", _get) for kind in queues),
        (asyncio.BaseEventLoop, "_run_once", _run_loop_once),
        *((kind, "_process_events", _after_select) for kind in loops),
        (TileQueue, "get", _take_tile),
        (TileQueue, "latest", _take_tile),
        (Seat, "submit", _submit),
        (Seat, "give_up", _name_round),
    ):
        yield
    _in_queues.clear()
