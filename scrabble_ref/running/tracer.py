"""Recording one game's threads, in the referee's process and in the players' own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from scrabble_ref.core.competitor_thread import CompetitorThread
from scrabble_ref.core.referee_thread import RefereeThread
from scrabble_ref.patches import ThreadMark, wrapping
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.running.process_runner import ProcessRunner
from scrabble_ref.tracing.causes import look_up_origins
from scrabble_ref.tracing.hooks import Call, follow, hooks, this_lane, waiting
from scrabble_ref.tracing.lanes import MOST_THREADS, WORK, Group, Lane, Trace, now, shown
from scrabble_ref.tracing.stand_ins import stand_ins


class Tracer:
    def __init__(self) -> None:
        self._groups: dict[str | None, Group] = {}
        self.traces: dict[str | None, Trace] = {}
        """Of this process, by player. The Referee's is under None."""
        self.sent: dict[str, Trace | None] = {}
        """For each player in a process, its own threads, if it handed them over."""
        self.bounds: list[int] = []
        """When each round was dealt, and then when the game ended."""

    @contextmanager
    def recording(self, spec: GameSpec) -> Iterator[GameSpec]:
        """Yield the game to play in place of `spec`. Play it in this thread."""
        caller = ThreadMark()
        caller.value = self
        entries = [replace(entry, traced=True) for entry in spec.entries]
        relays = (
            (ProcessRunner, "_next_request", partial(waiting, "its process to ask")),
            (ProcessRunner, "_stop", partial(waiting, "its process to stop")),
            (ProcessRunner, "_await_trace", partial(waiting, "its process's trace")),
            (ProcessRunner, "close", partial(waiting, "its process to end")),
            (CompetitorThread, "go", self._go),
            (RefereeThread, "stop_players", self._stop_players),
        )
        starts = ((kind, "start", Tracer._start) for kind in (RefereeThread, CompetitorThread))
        with hooks(), stand_ins(), wrapping(this_lane, *relays), wrapping(caller, *starts):
            yield replace(spec, entries=entries, on_trace=self._receive)
            # A thread that outlives the game reports no more waits once the hooks have gone.
            self.traces = {player: group.trace() for player, group in self._groups.items()}

    def _start(self, start: Call, thread: RefereeThread | CompetitorThread) -> None:
        if isinstance(thread, RefereeThread):
            look_up_origins()
        follow(thread, self._groups.setdefault(getattr(thread, "player", None), Group()))
        start(thread)

    def _go(self, lane: Lane, go: Call, thread: CompetitorThread, round: int, at: float) -> None:
        if round > lane.group.round:
            lane.group.round = round
            self.bounds.append(now())
        go(thread, round, at)

    def _stop_players(self, lane: Lane, stop: Call, thread: RefereeThread) -> Any:
        self.bounds.append(now())
        return waiting("the players to stop", lane, stop, thread)

    def _receive(self, player: str, text: str) -> None:
        self.sent[player] = trace_from(text)


def trace_from(text: str) -> Trace | None:
    """The player could have written this itself, so it is read as plain data, and checked."""
    try:
        trace = msgspec.json.decode(text, type=Trace)
    except (ValueError, RecursionError):
        return None
    ids = {thread.id for thread in trace.threads}
    spans = [span for thread in trace.threads for span in thread.spans]
    rows = [*spans, *(arrow[1:] for arrow in trace.arrows), ids, trace[-2:]]
    is_sound = (
        len(ids) == len(trace.threads) <= MOST_THREADS + 2
        and all(-1 <= number < 2**53 for row in rows for number in row)
        and all(0 <= span.work <= span.end - span.start for span in spans)
        and all((span.cause == WORK) == (span.waits == 0) for span in spans)
        and all(span.cause < len(trace.causes) for span in spans)
    )
    threads = [thread._replace(name=shown(thread.name)) for thread in trace.threads]
    causes = [(shown(what), shown(place), shown(code)) for what, place, code in trace.causes]
    return trace._replace(threads=threads, causes=causes) if is_sound else None
