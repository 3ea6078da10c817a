"""One pass over the stored games, which tallies what the report says about each player."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from scrabble_ref.game import events
from scrabble_ref.game.game_log import events_from
from scrabble_ref.report.packing import interleave
from scrabble_ref.tournament.store import Row, Store

MOST_EXAMPLES = 6
MOST_RACKS = 100

E = TypeVar("E")


class GivenUp(NamedTuple):
    player: str
    round: int
    rack: str
    how: str


class Examples(Generic[E]):
    """Counts everything, and keeps the first few of each kind, with their games."""

    def __init__(self) -> None:
        self.total = 0
        self._by_kind: dict[Hashable, list[tuple[int, E]]] = {}

    def add(self, kind: Hashable, game: int, example: E) -> None:
        self.total += 1
        if kind in self._by_kind or len(self._by_kind) < MOST_EXAMPLES:
            kept = self._by_kind.setdefault(kind, [])
            if len(kept) < MOST_EXAMPLES and not (kept and kept[-1][0] == game):
                kept.append((game, example))

    def varied(self) -> list[tuple[int, E]]:
        return list(interleave(self._by_kind.values()))[:MOST_EXAMPLES]


@dataclass
class Outrun:
    """The rounds in which a rival called go while the player was at work."""

    behind: "array[float]" = field(default_factory=lambda: array("f"))
    """Where it finished all the same, the seconds from the go to its board."""
    unfinished: "array[float]" = field(default_factory=lambda: array("f"))
    """Elsewhere, the seconds that the rival took. How long it would have taken is not known."""


@dataclass
class Tally:
    games: list[tuple[int, int, bool]] = field(default_factory=list)
    """Each game's number at its table, its id, and whether this player won."""
    met: Counter[str] = field(default_factory=Counter)
    beat: Counter[str] = field(default_factory=Counter)
    lost_to: Counter[str] = field(default_factory=Counter)
    seconds: dict[int, "array[float]"] = field(
        default_factory=lambda: defaultdict(lambda: array("f"))
    )
    """By rack size."""
    faults: Examples[events.Fault] = field(default_factory=Examples)
    illegal: Examples[tuple[events.Illegal, str]] = field(default_factory=Examples)
    worker_failures: Examples[str] = field(default_factory=Examples)
    """Kept apart from `printed`, where the first few games of a talkative player take all room."""
    printed: Examples[str] = field(default_factory=Examples)
    outrun: Outrun = field(default_factory=Outrun)
    given_up: int = 0
    racks: dict[str, tuple[int, GivenUp]] = field(default_factory=dict)
    """Some of the racks that it gave up on, by their sorted tiles."""


def tally_games(store: Store, last_game: int) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for row in store.rows():
        if row.id <= last_game:  # a tournament may be adding more
            with store.reading(f"game {row.id}"):
                _add_game(tallies, row, _events_without_boards(store.record(row).events))
    return tallies


def _events_without_boards(stored: str) -> list[events.Event]:
    """Legal boards are most of a record, and the tallies have no use for them."""
    records = json.loads(stored)
    return events_from([r | {"board": []} if r["kind"] in ("go", "late") else r for r in records])


def _add_game(tallies: dict[str, Tally], row: Row, game: Sequence[events.Event]) -> None:
    start, end = game[0], game[-1]
    assert isinstance(start, events.Started) and isinstance(end, events.Ended)
    if sorted(start.players) != sorted(row.fixture.table):
        raise ValueError("its events are those of another table")
    for name in start.players:
        rivals = [rival for rival in start.players if rival != name]
        tallies[name].games.append((row.number, row.id, name == end.winner))
        tallies[name].met.update(rivals)
        tallies[name].beat.update(rivals if name == end.winner else ())
        tallies[name].lost_to.update(rival for rival in rivals if rival == end.winner)
    racks: dict[int, dict[str, str]] = {}
    for event in game:
        match event:
            case events.Dealt():
                racks[event.round] = dict(zip(start.players, event.racks, strict=True))
            case events.Solved(player=name):
                tallies[name].seconds[len(racks[event.round][name])].append(event.took)
            case events.Illegal(player=name):
                rack = racks.get(event.round, {}).get(name, "")
                tallies[name].illegal.add(event.reason, row.id, (event, rack))
            case events.Faulted(player=name, fault=fault):
                tallies[name].faults.add((fault.kind, fault.message), row.id, fault)
            case events.Printed(player=name, text=text) if event.tells_of_worker_failure:
                tallies[name].worker_failures.add(text.partition("\n")[0], row.id, text)
            case events.Printed(player=name):
                tallies[name].printed.add(None, row.id, event.text)
    _add_outrun(tallies, start.players, game)
    for miss in _given_up(game, racks):
        tally = tallies[miss.player]
        tally.given_up += 1
        if len(tally.racks) < MOST_RACKS:
            tally.racks.setdefault("".join(sorted(miss.rack)), (row.id, miss))


def _add_outrun(
    tallies: dict[str, Tally], players: Sequence[str], game: Sequence[events.Event]
) -> None:
    gos: dict[int, events.Go] = {}
    at_work: set[tuple[str, int]] = set()
    out: set[str] = set()
    for event in game:
        match event:
            case events.Dealt():
                at_work.update((name, event.round) for name in players if name not in out)
            case events.Go():
                gos[event.round] = event
            case events.Late() if event.round in gos:
                tallies[event.player].outrun.behind.append(event.time - gos[event.round].time)
            case events.Faulted() | events.Left():
                out.add(event.player)
                at_work -= {(name, n) for name, n in at_work if name in out and n not in gos}
        if isinstance(event, events.Solved | events.Passed | events.Illegal):
            at_work.discard((event.player, event.round))
    for name, number in at_work:
        if number in gos:
            tallies[name].outrun.unfinished.append(gos[number].took)


def _given_up(game: Sequence[events.Event], racks: dict[int, dict[str, str]]) -> Iterator[GivenUp]:
    """The racks that a player did not solve, and passed on, left or ran out of time for.

    Being beaten to the go is not giving up, and neither is a fault. A function player passes once
    its board is refused, so where there was an illegal board, that is given as the cause.
    """
    ways: dict[tuple[str, int], str] = {}
    solved: set[tuple[str, int]] = set()
    illegal: set[tuple[str, int]] = set()
    faulted: dict[str, int] = {}
    now = 1
    for event in game:
        match event:
            case events.Dealt():
                now = event.round
            case events.Solved():
                solved.add((event.player, event.round))
            case events.Illegal():
                illegal.add((event.player, event.round))
            case events.Passed():
                ways[event.player, event.round] = "pass"
            case events.Left():
                for number in range(now, len(racks) + 1):
                    ways.setdefault((event.player, number), "leave")
            case events.Stalled(reason="timeout"):
                for name in racks[event.round]:
                    ways.setdefault((name, event.round), "timeout")
            case events.Faulted():
                faulted.setdefault(event.player, now)
    for (name, number), how in ways.items():
        if (name, number) not in solved and number < faulted.get(name, number + 1):
            cause = "illegal" if (name, number) in illegal else how
            yield GivenUp(name, number, racks[number][name], cause)
