"""One pass over the stored games, noting what there is to say about each player."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from scrabble_ref.game import events
from scrabble_ref.game.event_reader import events_from
from scrabble_ref.tournament.store import Row, Store
from scrabble_ref.views.report.packing import in_turns

MOST_EXAMPLES = 6
MOST_RACKS = 100

E = TypeVar("E")


class GivenUp(NamedTuple):
    player: str
    round: int
    rack: str
    how: str


class Examples(Generic[E]):
    """Counts everything, and keeps the first few of each sort, with their games."""

    def __init__(self) -> None:
        self.total = 0
        self._sorts: dict[Hashable, list[tuple[int, E]]] = {}

    def add(self, sort: Hashable, game: int, example: E) -> None:
        self.total += 1
        if sort in self._sorts or len(self._sorts) < MOST_EXAMPLES:
            kept = self._sorts.setdefault(sort, [])
            if len(kept) < MOST_EXAMPLES and not (kept and kept[-1][0] == game):
                kept.append((game, example))

    def varied(self) -> list[tuple[int, E]]:
        return list(in_turns(self._sorts.values()))[:MOST_EXAMPLES]


@dataclass
class Notes:
    games: list[tuple[int, int, bool]] = field(default_factory=list)
    """Each game's number at its table, its id, and whether this player won."""
    met: Counter[str] = field(default_factory=Counter)
    beat: Counter[str] = field(default_factory=Counter)
    seconds: dict[int, "array[float]"] = field(
        default_factory=lambda: defaultdict(lambda: array("f"))
    )
    """By rack size."""
    faults: Examples[events.Fault] = field(default_factory=Examples)
    illegal: Examples[tuple[events.Illegal, str]] = field(default_factory=Examples)
    printed: Examples[str] = field(default_factory=Examples)
    given_up: int = 0
    racks: dict[str, tuple[int, GivenUp]] = field(default_factory=dict)
    """Some of the racks that it gave up on, by their sorted tiles."""


def survey(store: Store, last_game: int) -> dict[str, Notes]:
    notes: dict[str, Notes] = defaultdict(Notes)
    for row in store.rows():
        if row.id <= last_game:  # a tournament may be adding more
            with store.reading(f"game {row.id}"):
                _note(notes, row, _skimmed(store.record(row).events))
    return notes


def _skimmed(stored: str) -> list[events.Event]:
    """Legal boards are most of a record, and the survey has no use for them."""
    records = json.loads(stored)
    return events_from([r | {"board": []} if r["kind"] in ("go", "late") else r for r in records])


def _note(notes: dict[str, Notes], row: Row, game: Sequence[events.Event]) -> None:
    start, end = game[0], game[-1]
    assert isinstance(start, events.Started) and isinstance(end, events.Ended)
    if sorted(start.players) != sorted(row.fixture.table):
        raise ValueError("its events are those of another table")
    for name in start.players:
        rivals = [rival for rival in start.players if rival != name]
        notes[name].games.append((row.number, row.id, name == end.winner))
        notes[name].met.update(rivals)
        notes[name].beat.update(rivals if name == end.winner else ())
    racks: dict[int, dict[str, str]] = {}
    for event in game:
        match event:
            case events.Dealt():
                racks[event.round] = dict(zip(start.players, event.racks, strict=True))
            case events.Solved(player=name):
                notes[name].seconds[len(racks[event.round][name])].append(event.took)
            case events.Illegal(player=name):
                rack = racks.get(event.round, {}).get(name, "")
                notes[name].illegal.add(event.reason, row.id, (event, rack))
            case events.Faulted(player=name, fault=fault):
                notes[name].faults.add((fault.kind, fault.message), row.id, fault)
            case events.Printed(player=name):
                notes[name].printed.add(None, row.id, event.text)
    for miss in _given_up(game, racks):
        mine = notes[miss.player]
        mine.given_up += 1
        if len(mine.racks) < MOST_RACKS:
            mine.racks.setdefault("".join(sorted(miss.rack)), (row.id, miss))


def _given_up(game: Sequence[events.Event], racks: dict[int, dict[str, str]]) -> Iterator[GivenUp]:
    """Being beaten to the go is not giving up, and neither is a fault."""
    ways: dict[tuple[str, int], str] = {}
    solved: set[tuple[str, int]] = set()
    faulted: dict[str, int] = {}
    now = 1
    for event in game:
        match event:
            case events.Dealt():
                now = event.round
            case events.Solved():
                solved.add((event.player, event.round))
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
            yield GivenUp(name, number, racks[number][name], how)
