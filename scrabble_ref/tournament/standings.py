"""The standings, worked out from a store."""

import json
import statistics
from array import array
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from scrabble_ref.tournament.again import Again
from scrabble_ref.tournament.schedule import Table
from scrabble_ref.tournament.store import Row, Store

MANY_TIMEOUTS = 0.1
FEW_DEALS = 5


@dataclass(frozen=True)
class Standing:
    rank: int
    name: str
    rating: float
    low: float
    high: float
    games: int
    wins: int
    no_winner: int
    faults: int
    median_time: float | None
    """Seconds of game time per legal board."""
    tied_with_next: bool
    uses_solver: bool


@dataclass(frozen=True)
class SetAside:
    name: str
    reason: str


@dataclass(frozen=True)
class FaultReport:
    game: int
    name: str
    kind: str
    message: str
    command: str
    """Plays that deal again."""


@dataclass(frozen=True)
class Standings:
    games: int
    standings: list[Standing]
    set_aside: list[SetAside]
    fault_reports: list[FaultReport] = field(repr=False)
    warnings: list[str]
    seed: int
    db: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Tally:
    def __init__(self, store: Store) -> None:
        self.outcomes: Counter[tuple[int, Table, str | None]] = Counter()
        self.microseconds: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.faults: list[FaultReport] = []
        self.rounds = self.timeouts = 0
        self._settings = store.settings
        self._again = Again(store)
        with store.reading("a game's summary"):
            for row in store.rows():
                self._add(row)

    def _add(self, row: Row) -> None:
        fixture, summary = row.fixture, json.loads(row.summary)
        if len(fixture.table) != self._settings.table:
            raise ValueError(f"game {row.id} has a table of another size")
        if summary["winner"] not in (None, *fixture.table):
            raise ValueError(f"the winner of game {row.id} did not play in it")
        if not 0 <= summary["timeouts"] <= summary["rounds"]:
            raise ValueError(f"game {row.id} has more time-outs than rounds")
        self.outcomes[int(fixture.deal(self._settings)), fixture.table, summary["winner"]] += 1
        self.rounds += summary["rounds"]
        self.timeouts += summary["timeouts"]
        for name, times in summary["microseconds"].items():
            self.microseconds[name].extend(times)
        for name, (kind, message) in summary["faults"].items():
            command = self._again.command(fixture)
            self.faults.append(FaultReport(row.id, name, str(kind), str(message), command))


def standings_of(store: Store) -> Standings:
    from scrabble_ref.tournament.ratings import rate  # numpy is slow to import

    tally, entrants = _Tally(store), store.entrants()
    games: Counter[str] = Counter()
    won: Counter[tuple[str, str | None]] = Counter()
    for (_, table, winner), count in tally.outcomes.items():
        for name in table:
            games[name] += count
            won[name, winner] += count
    faults = Counter(fault.name for fault in tally.faults)
    playing = {name for name, entrant in entrants.items() if entrant.set_aside is None}
    rows: list[Standing] = []
    for place, rating in enumerate(rate(list(playing | set(games)), tally.outcomes), start=1):
        name, times = rating.name, tally.microseconds[rating.name]
        value, low, high = (round(x, 1) + 0.0 for x in (rating.rating, rating.low, rating.high))
        rows.append(
            Standing(
                rank=rows[-1].rank if rows and rows[-1].rating == value else place,
                name=name,
                rating=value,
                low=low,
                high=high,
                games=games[name],
                wins=won[name, name],
                no_winner=won[name, None],
                faults=faults[name],
                median_time=statistics.median(times) / 1e6 if times else None,
                tied_with_next=rating.tied_with_next,
                uses_solver=name in entrants and entrants[name].uses_solver,
            )
        )
    aside = [SetAside(e.name, e.set_aside) for e in entrants.values() if e.set_aside is not None]
    return Standings(
        games=tally.outcomes.total(),
        standings=rows,
        set_aside=sorted(aside, key=lambda entry: entry.name),
        fault_reports=tally.faults,
        warnings=_warnings(tally, store),
        seed=store.settings.seed,
        db=None if store.path is None else str(store.path),
    )


def _warnings(tally: _Tally, store: Store) -> list[str]:
    warnings = []
    if (left := store.scheduled() - tally.outcomes.total()) > 0:
        warnings.append(
            f"This tournament is not finished: {left:,} of its games are still to be played. "
            "Run its command again to resume."
        )
    if tally.timeouts > MANY_TIMEOUTS * tally.rounds:
        warnings.append(
            f"{tally.timeouts / tally.rounds:.0%} of the rounds ran out of time, so the result may "
            f"depend on --round-timeout ({store.settings.rules.round_timeout:g} s)."
        )
    if 0 < len({deal for deal, _, _ in tally.outcomes}) < FEW_DEALS:
        warnings.append(f"With under {FEW_DEALS} deals the intervals are rough. Play more --games.")
    return warnings
