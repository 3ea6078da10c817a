"""Recording a player's threads in its own process, and sending the trace after the game."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from scrabble_ref.core.player import Seat, TileQueue
from scrabble_ref.isolation.child.link import Channel, RemoteLink
from scrabble_ref.isolation.protocol import LONGEST_LINE
from scrabble_ref.patches import wrapping
from scrabble_ref.tracing.causes import look_up_origins
from scrabble_ref.tracing.hooks import Call, hooks, this_lane, took_tile, waiting
from scrabble_ref.tracing.lanes import Arrow, Group, Lane, now
from scrabble_ref.tracing.stand_ins import stand_ins

_PIECE = LONGEST_LINE // 3
"""Characters in a message. Escaping may double them."""


class Tracer:
    """It records for as long as the process lasts."""

    def __init__(self) -> None:
        self._group = Group()
        self._sending = threading.Lock()
        self._has_sent = False
        self._wrappers = ExitStack()
        self._wrappers.enter_context(hooks())
        self._wrappers.enter_context(stand_ins())
        places = (
            (RemoteLink, "_exchange", _exchange),
            (RemoteLink, "begin", _begin),
            (TileQueue, "get", _take),
            (TileQueue, "latest", _take),
            (Seat, "submit", _submit),
        )
        self._wrappers.enter_context(wrapping(this_lane, *places))

    @contextmanager
    def in_main_lane(self) -> Iterator[None]:
        """Set-up and play get a lane each, as a fork and a dummy game may lie between them."""
        this_lane.value = lane = Lane(self._group)
        try:
            yield
        finally:
            this_lane.value = None
            lane.begin(None)

    def end_set_up(self) -> None:
        look_up_origins()

    def send(self, channel: Channel) -> None:
        with self._sending:
            if self._has_sent:
                return
            self._has_sent = True
            text = json.dumps(self._group.trace(), separators=(",", ":"))
            for at in range(0, len(text), _PIECE):
                more = at + _PIECE < len(text)
                channel.send({"type": "trace", "text": text[at : at + _PIECE], "more": more})


def _exchange(lane: Lane, exchange: Call, /, *given: Any, **named: Any) -> Any:
    return waiting("the referee's answer", lane, exchange, *given, **named)


# Only one end of a tile's or a board's arrow is in this process. The referee adds the other.


def _begin(lane: Lane, begin: Call, /, *given: Any) -> None:
    begin(*given)
    took_tile(lane, 1)
    lane.group.add_arrow(Arrow("tile", 1, lane.id, now(), lane.id, now()), always=True)


def _take(lane: Lane, take: Call, /, *given: Any, **named: Any) -> Any:
    draw = take(*given, **named)
    lane.group.add_arrow(Arrow("tile", draw.round, lane.id, now(), lane.id, now()), always=True)
    return draw


def _submit(lane: Lane, submit: Call, seat: Seat, /, *given: Any, **named: Any) -> Any:
    arrow = Arrow("board", seat.round, lane.id, now(), lane.id, now())
    verdict = True  # the answer to a winning board may be that the game is over
    try:
        verdict = submit(seat, *given, **named)
        return verdict
    finally:
        if verdict:
            lane.group.add_arrow(arrow)
