"""The page of `play --timeline`: one game's threads, as data for page/lanes.js to draw."""

from collections.abc import Sequence
from string import Template
from typing import Any

from scrabble_ref.formatting import count, printable
from scrabble_ref.game import events
from scrabble_ref.game.result import GameResult
from scrabble_ref.isolation.host import thread_time_is_fine
from scrabble_ref.report.assets import asset, script_fields
from scrabble_ref.report.packing import as_script
from scrabble_ref.running.tracer import Tracer
from scrabble_ref.tracing.lanes import Arrow, Span, Trace

MARGIN = 500_000
"""Microseconds after the game's end that are still drawn. Set-up is not drawn at all."""


def lanes_page(tracer: Tracer, result: GameResult, cores: int | None = None) -> bytes:
    data = _Drawing(tracer).data(result)
    if cores:
        data["notes"].append(
            f"The players took turns on {count(cores, 'core')}, so pale work may be a rival's "
            "turn, and not a wait for the GIL. A player's child processes have no lanes."
        )
    page = Template(asset("lanes.html")).substitute(
        style=asset("report.css") + asset("lanes.css"),
        data=as_script(data),
        **script_fields(["dom", "lanes", "lanes_controls"]),
    )
    return page.encode("utf-8", "backslashreplace")


class _Drawing:
    """Joins the traces of all processes. Its times count from the first deal."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._zero = tracer.bounds[0]
        self._bounds = [moment - self._zero for moment in tracer.bounds]
        self._lanes: list[dict[str, Any]] = []
        self._arrows: list[Arrow] = []
        self._causes: list[tuple[str, str, str]] = []
        self._notes: list[str] = []

    def data(self, result: GameResult) -> dict[str, Any]:
        start = result.events[0]
        assert isinstance(start, events.Started)
        here: dict[int, int] = {}
        self._add("The Referee", -1, self._tracer.traces[None], here, is_players=False)
        players = [self._player(seat, name, here) for seat, name in enumerate(start.players)]
        outcomes = {
            event.round: f"go by {printable(event.player)}"
            if isinstance(event, events.Go)
            else {"passed": "all passed", "timeout": "time ran out"}[event.reason]
            for event in result.events
            if isinstance(event, events.Go | events.Stalled)
        }
        return {
            "clock": start.clock,
            "seed": str(start.seed),
            "winner": result.winner and printable(result.winner),
            "fineCpu": thread_time_is_fine(),
            "bounds": self._bounds,
            "outcomes": [outcomes.get(round, "") for round in range(1, len(self._bounds))],
            "players": players,
            "lanes": self._lanes,
            "arrows": self._arrows,
            "causes": self._causes,
            "notes": self._notes,
            "games": [],  # dom.js indexes a report's games
        }

    def _player(self, seat: int, name: str, here: dict[int, int]) -> dict[str, Any]:
        """`here` gives the number on the page of each lane of the referee's process."""
        in_process, sent = name in self._tracer.sent, self._tracer.sent.get(name)
        trace, name = self._tracer.traces[name], printable(name)
        first = len(self._lanes)
        relayed = self._add(name, seat, trace, here, is_players=not in_process)
        self._arrows += relayed
        if sent:
            far_ends = {(arrow.kind, arrow.round): arrow for arrow in relayed}
            for arrow in self._add(f"{name}'s process", seat, sent, {}, is_players=True):
                if arrow.kind not in ("tile", "board"):
                    self._arrows.append(arrow)
                elif far := far_ends.pop((arrow.kind, arrow.round), None):
                    self._arrows.append(
                        arrow._replace(source=far.target, sent=far.received)
                        if arrow.kind == "tile"
                        else arrow._replace(target=far.source, received=far.sent)
                    )
        elif in_process:
            self._notes.append(
                f"{name} has only its CompetitorThread. It is not a Python player, or its "
                "process did not hand over a record of its threads."
            )
        own = [lane["spans"] for lane in self._lanes[first:] if lane["isPlayers"]]
        stale = [
            max(each) for each in zip(*(stale_work(s, self._bounds) for s in own), strict=True)
        ]
        return {"name": name, "inProcess": in_process, "stale": stale}

    def _add(
        self, name: str, seat: int, trace: Trace, numbers: dict[int, int], is_players: bool
    ) -> list[Arrow]:
        """Add the lanes, and note their `numbers`. Return the arrows between them."""
        zero, offset, merged = self._zero, len(self._causes), 0
        self._causes += trace.causes
        for thread in trace.threads:
            spans = [
                span._replace(
                    start=span.start - zero,
                    end=span.end - zero,
                    cause=span.cause + offset * bool(span.waits),
                )
                for span in thread.spans
                if span.end > zero and span.start - zero < self._bounds[-1] + MARGIN
            ]
            merged += sum(span.waits for span in spans if span.work or span.waits > 1)
            if spans:
                numbers[thread.id] = len(self._lanes)
                lane = {"seat": seat, "name": thread.name, "isPlayers": is_players, "spans": spans}
                is_cut_off = thread.is_alive or spans[-1].end + zero < thread.spans[-1].end
                self._lanes.append({**lane, "isCutOff": is_cut_off})
        for number, thing, fate in (
            (merged, "short wait", "merged with the work in between, and drawn striped"),
            (trace.threads_left_out, "thread", "left out"),
            (trace.arrows_left_out, "arrow", "left out"),
        ):
            if number:
                self._notes.append(f"{name}: {count(number, thing)} {fate}.")
        return [
            Arrow(kind, round, numbers[source], sent - zero, numbers[target], received - zero)
            for kind, round, source, sent, target, received in trace.arrows
            if source in numbers and target in numbers and received >= zero
        ]


def stale_work(spans: Sequence[Span], bounds: Sequence[int]) -> list[list[int]]:
    """For each round, how long a thread worked on its rack after it had ended, and the CPU used."""
    stale = [[0, 0] for _ in bounds[1:]]
    for span in spans:
        # What begins after the game's end is tidying up, and is about no rack.
        if span.work and 0 < span.round < len(bounds) and span.start < bounds[-1]:
            after = max(0, span.end - max(span.start, bounds[span.round]))
            cpu = span.work if span.cpu < 0 else min(span.cpu, span.work)
            for at, time in enumerate((span.work, cpu)):
                stale[span.round - 1][at] += time * after // (span.end - span.start)
    return stale
