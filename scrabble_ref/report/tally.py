"""One pass over the stored games, which tallies what the report says about each player."""

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from scrabble_ref.game import events
from scrabble_ref.game.rounds import Hand, Round, rounds_of
from scrabble_ref.report.packing import interleave
from scrabble_ref.store.database import Row, Store
from scrabble_ref.store.game_log import events_from

MOST_EXAMPLES = 6
MOST_RACKS = 100

E = TypeVar("E")


class GivenUp(NamedTuple):
    player: str
    round: int
    rack: str
    how: str


class PlacedFault(NamedTuple):
    fault: events.Fault
    round: int | None
    """0 is set-up, and None is after the last round."""
    rack: str = ""


class Absence(NamedTuple):
    """A time in which a player did not see its rack, from the start of `round` to `until`."""

    cause: Literal["late_start", "untaken"]
    round: int
    until: float

    def covers_most_of(self, round: Round) -> bool:
        return round.number >= self.round and self.until > (round.began + round.ended) / 2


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
    games: list[tuple[float, int, bool]] = field(default_factory=list)
    """Each game's number at its table, its id, and whether this player won."""
    met: Counter[str] = field(default_factory=Counter)
    beat: Counter[str] = field(default_factory=Counter)
    lost_to: Counter[str] = field(default_factory=Counter)
    seconds: dict[int, "array[float]"] = field(
        default_factory=lambda: defaultdict(lambda: array("f"))
    )
    """By rack size."""
    faults: Examples[PlacedFault] = field(default_factory=Examples)
    illegal: Examples[tuple[events.Illegal, str]] = field(default_factory=Examples)
    worker_failures: Examples[str] = field(default_factory=Examples)
    """Kept apart from `printed`, where the first few games of a talkative player take all room."""
    printed: Examples[str] = field(default_factory=Examples)
    outrun: Outrun = field(default_factory=Outrun)
    slow_set_ups: list[float] = field(default_factory=list)
    """The seconds of each that took longer than the rules allow."""
    longest_lag: float = 0.0
    unseen: Counter[str] = field(default_factory=Counter)
    """The rounds that it lost to each cause of an `Absence`."""
    given_up: int = 0
    racks: dict[str, tuple[int, GivenUp]] = field(default_factory=dict)
    """Some of the racks that it gave up on, by their sorted tiles."""


class Tallies:
    """They can follow a running contest, and then read no game twice."""

    def __init__(self) -> None:
        self._by_name: dict[str, Tally] = defaultdict(Tally)
        self._last_game = 0
        self._changes: dict[str, int] = {}

    def catch_up(self, store: Store, last_game: float = math.inf) -> dict[str, Tally]:
        if (changes := store.changes()) != self._changes:  # games have been struck out
            self._by_name, self._last_game, self._changes = defaultdict(Tally), 0, changes
        for row in store.rows(after=self._last_game):
            if row.id <= last_game:  # a tournament may be adding more
                with store.reading(f"game {row.id}"):
                    _add_game(self._by_name, row, _events_without_boards(store.record(row).events))
                self._last_game = row.id
        return self._by_name


def _events_without_boards(stored: str) -> list[events.Event]:
    """Legal boards are most of a record, and the tallies have no use for them."""
    records = json.loads(stored)
    return events_from([r | {"board": []} if r["kind"] in ("go", "late") else r for r in records])


def _add_game(tallies: dict[str, Tally], row: Row, game: Sequence[events.Event]) -> None:
    start, end = game[0], game[-1]
    assert isinstance(start, events.Started) and isinstance(end, events.Ended)
    if sorted(start.players) != sorted(row.fixture.table):
        raise ValueError("its events are those of another table")
    number = math.inf if row.fixture.is_on_one_core else row.number  # the last to get a replay
    for name in start.players:
        rivals = [rival for rival in start.players if rival != name]
        tallies[name].games.append((number, row.id, name == end.winner))
        tallies[name].met.update(rivals)
        tallies[name].beat.update(rivals if name == end.winner else ())
        tallies[name].lost_to.update(rival for rival in rivals if rival == end.winner)
    rounds, allowed = rounds_of(game), start.rules.setup_time
    absences: dict[str, list[Absence]] = defaultdict(list)
    for event in game:
        match event:
            case events.SetUp(player=name, took=took) if took > allowed:
                tallies[name].slow_set_ups.append(took)
                absences[name].append(Absence("late_start", 1, took - allowed))
            case events.Lagged(player=name, round=first, seconds=lag):
                tallies[name].longest_lag = max(tallies[name].longest_lag, lag)
                absences[name].append(Absence("untaken", first, rounds[first - 1].began + lag))
            case events.Faulted(player=name, fault=fault):
                placed = _placed(event, game, rounds)
                tallies[name].faults.add((fault.kind, fault.message), row.id, placed)
            case events.Printed(player=name, raised=raised) if raised:
                tallies[name].worker_failures.add(raised.message, row.id, event.text)
            case events.Printed(player=name):
                tallies[name].printed.add(None, row.id, event.text)
    for round in () if row.fixture.is_on_one_core else rounds:
        for name in round.hands:
            _add_hand(tallies[name], row.id, round, name, absences[name])


def _placed(
    event: events.Faulted, game: Sequence[events.Event], rounds: list[Round]
) -> PlacedFault:
    name = event.player
    if event.time == 0 and not any(isinstance(e, events.SetUp) and e.player == name for e in game):
        return PlacedFault(event.fault, 0)
    for round in rounds:
        if round.hands[name].out is event:
            return PlacedFault(event.fault, round.number, round.hands[name].rack)
    return PlacedFault(event.fault, None)


def _add_hand(tally: Tally, game: int, round: Round, name: str, absences: list[Absence]) -> None:
    hand, go = round.hands[name], round.go
    unseen = None
    if absences and not (hand.illegal or hand.out or (go and go.player == name)):
        # A late start comes first, as the tiles that wait for it are not neglected.
        unseen = next((each.cause for each in absences if each.covers_most_of(round)), None)
    if unseen:
        tally.unseen[unseen] += 1
    for illegal in hand.illegal:
        tally.illegal.add(illegal.reason, game, (illegal, hand.rack))
    if hand.board:
        tally.seconds[len(hand.rack)].append(hand.board.took)
        if go and go.player != name:
            tally.outrun.behind.append(hand.board.time - go.time)
    elif how := _how_given_up(hand, round):
        tally.given_up += 1
        if len(tally.racks) < MOST_RACKS:
            miss = GivenUp(name, round.number, hand.rack, unseen or how)
            tally.racks.setdefault("".join(sorted(hand.rack)), (game, miss))
    elif go and not (hand.illegal or hand.out or unseen):
        tally.outrun.unfinished.append(go.took)


def _how_given_up(hand: Hand, round: Round) -> str | None:
    """Being beaten to the go is not giving up, and neither is a fault.

    A function player passes once its board is refused, so an illegal board is given as the cause.
    """
    if isinstance(hand.out, events.Faulted) or not (hand.passed or hand.out or round.timed_out):
        return None
    if hand.illegal:
        return "illegal"
    return "pass" if hand.passed else "leave" if hand.out else "timeout"
