"""The standings, worked out from a store."""

import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, field, fields
from itertools import pairwise
from typing import Any

from scrabble_ref.contest.knockout import Knockout, knockout_of
from scrabble_ref.contest.play_command import FaultReport, PlayCommands
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.store.database import Row, Store
from scrabble_ref.store.fixture import Table
from scrabble_ref.store.record import Summary

MANY_TIMEOUTS = 0.1
FEW_DEALS = 5
STOPPED = {
    "budget": "Stopped because the budget is spent.",
    "settled": "Stopped within the budget, because more games would not change the order.",
}
PAIRED = "Near neighbours met most often, so go by the ratings and not by the wins."
RESOLUTION = {"cpu": 0.00001, "wall": 0.001}
"""By clock, the least difference in seconds that decides a round more than the referee's noise."""


@dataclass(frozen=True)
class Standing:
    rank: int | None
    """None, like the rating and its interval, if none of its games had a winner."""
    name: str
    rating: float | None
    low: float | None
    high: float | None
    games: int
    wins: int
    no_winner: int
    faults: int
    median_time: float | None
    """Seconds of game time per legal board."""
    tied_with_next: bool
    uses_solver: bool
    last_round_time: float | None = None
    """Like `median_time`, but for the round that decides the game."""

    @property
    def why_unranked(self) -> str | None:
        if self.rank is not None:
            return None
        return "no game had a winner" if self.games else "no games yet"


@dataclass(frozen=True)
class SetAside:
    name: str
    refusal: Refusal

    @property
    def reason(self) -> str:
        return str(self.refusal)


@dataclass(frozen=True)
class Standings:
    games: int
    standings: list[Standing]
    set_aside: list[SetAside]
    fault_reports: list[FaultReport] = field(repr=False)
    warnings: list[str]
    seed: int
    db: str | None
    stopped: str | None = None
    """Why the last run stopped, if it had a budget: "budget" or "settled"."""
    knockout: Knockout | None = None

    def __iter__(self) -> Iterator[Standing]:
        return iter(self.standings)

    def __len__(self) -> int:
        return len(self.standings)

    def __getitem__(self, place: int) -> Standing:
        return self.standings[place]

    def to_dict(self) -> dict[str, Any]:
        set_aside = [{"name": entry.name, "reason": entry.reason} for entry in self.set_aside]
        return asdict(self) | {"set_aside": set_aside, "seed": str(self.seed)}

    def records(self) -> list[dict[str, Any]]:
        """A flat dict for each entry that is not set aside, as `pandas.DataFrame` takes them."""
        return list(map(asdict, self))

    def rows(self) -> list[Sequence[object]]:
        """For a spreadsheet: the headings, and every entry that is not set aside."""
        return [[column.name for column in fields(Standing)], *map(astuple, self.standings)]


class _Tally:
    def __init__(self, store: Store) -> None:
        self.outcomes: Counter[tuple[int | None, Table, str | None]] = Counter()
        self.microseconds: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.last_round: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.faults: list[FaultReport] = []
        self.rounds = self.timeouts = 0
        self.had_the_chance: set[str] = set()
        """Those who have been in a round that ran out of time, or in a game that nobody won."""
        self.gave_up: set[str] = set()
        """Those who have had a fault, or lost with everyone else while there was time."""
        self._settings = store.settings
        self._commands = PlayCommands(store)
        with store.reading("a game's summary"):
            for row in store.rows():
                self._add(row)

    def _add(self, row: Row) -> None:
        fixture, summary = row.fixture, Summary.parse(row.summary)
        if len(fixture.table) != self._settings.table:
            raise ValueError(f"game {row.id} has a table of another size")
        if summary.winner not in (None, *fixture.table):
            raise ValueError(f"the winner of game {row.id} did not play in it")
        if not 0 <= summary.timeouts <= summary.rounds:
            raise ValueError(f"game {row.id} has more time-outs than rounds")
        settings = self._settings
        deal = fixture.seed(settings) if fixture.may_share_its_deal(settings) else None
        self.outcomes[deal, fixture.table, summary.winner] += 1
        self.rounds += summary.rounds
        self.timeouts += summary.timeouts
        if summary.timeouts or summary.winner is None:
            self.had_the_chance.update(fixture.table)
        is_given_up = summary.winner is None and not summary.timeouts
        self.gave_up.update(fixture.table if is_given_up else summary.faults)
        for name, times in summary.microseconds.items():
            self.microseconds[name].extend(times)
        for name, time in summary.last_round.items():
            self.last_round[name].append(time)
        self.faults += self._commands.fault_reports(row, summary)

    def deals(self) -> int:
        alone = sum(count for (deal, _, _), count in self.outcomes.items() if deal is None)
        return alone + len({deal for deal, _, _ in self.outcomes} - {None})

    def never_finished(self, *, gave_up: bool = False) -> list[str]:
        """One that was only ever outrun is not named, as it may have been about to finish."""
        names = (name for name in self.had_the_chance if not self.microseconds[name])
        return sorted(name for name in names if (name in self.gave_up) == gave_up)


def never_finished(store: Store) -> list[str]:
    return _Tally(store).never_finished()


def standings_of(store: Store) -> Standings:
    from scrabble_ref.contest.ratings import rate  # numpy is slow to import

    tally, entries = _Tally(store), store.entries()
    games: Counter[str] = Counter()
    won: Counter[tuple[str, str | None]] = Counter()
    for (_, table, winner), count in tally.outcomes.items():
        for name in table:
            games[name] += count
            won[name, winner] += count
    faults = Counter(fault.name for fault in tally.faults)
    playing = {name for name, entry in entries.items() if entry.set_aside is None}
    rows: list[Standing] = []
    ratings = {rating.name: rating for rating in rate(tally.outcomes)}
    unrated = sorted((playing | games.keys()) - ratings.keys())
    for place, name in enumerate([*ratings, *unrated], start=1):
        rank = value = low = high = None
        if rating := ratings.get(name):
            value, low, high = (round(x, 1) + 0.0 for x in (rating.rating, rating.low, rating.high))
            rank = rows[-1].rank if rows and rows[-1].rating == value else place
        rows.append(
            Standing(
                rank=rank,
                name=name,
                rating=value,
                low=low,
                high=high,
                games=games[name],
                wins=won[name, name],
                no_winner=won[name, None],
                faults=faults[name],
                median_time=_median_seconds(tally.microseconds[name]),
                tied_with_next=rating is not None and rating.tied_with_next,
                uses_solver=name in entries and entries[name].uses_solver,
                last_round_time=_median_seconds(tally.last_round[name]),
            )
        )
    aside = [SetAside(e.name, e.set_aside) for e in entries.values() if e.set_aside is not None]
    knockout, budget = knockout_of(store), store.budget()
    return Standings(
        games=tally.outcomes.total(),
        standings=rows,
        set_aside=sorted(aside, key=lambda entry: entry.name),
        fault_reports=tally.faults,
        warnings=[
            *_warnings(tally, store),
            *_without_boards(tally, store.settings.rules.round_timeout),
            *_unranked(rows),
            *_too_close_to_time(rows, store.settings.clock),
            *(knockout.warnings() if knockout else ()),
        ],
        seed=store.settings.seed,
        db=None if store.path is None else str(store.path),
        stopped=budget.stopped if budget else None,
        knockout=knockout,
    )


def _median_seconds(microseconds: Sequence[int]) -> float | None:
    return statistics.median(microseconds) / 1e6 if microseconds else None


def _without_boards(tally: _Tally, round_timeout: float) -> list[str]:
    causes = {
        f" within the round's time ({round_timeout:g} s)": tally.never_finished(),
        ", and passed, left or had a fault": tally.never_finished(gave_up=True),
    }
    advice = "`scrabble-ref check` tries an entry alone, and shows why."
    return [f"Never finished a board{c}: {', '.join(n)}. {advice}" for c, n in causes.items() if n]


def _unranked(rows: list[Standing]) -> list[str]:
    names = defaultdict(list)
    for row in rows:
        if row.why_unranked:
            names[row.why_unranked].append(row.name)
    return [f"No rank ({why}): {', '.join(names[why])}." for why in names]


def _too_close_to_time(rows: list[Standing], clock: str) -> list[str]:
    resolution = RESOLUTION.get(clock, 0.0)
    pairs = [
        f"{above.name} and {below.name}"
        for above, below in pairwise(rows)
        if above.last_round_time is not None
        and below.last_round_time is not None
        and round(abs(above.last_round_time - below.last_round_time), 9) < resolution
    ]
    if not pairs:
        return []
    return [
        f"The last-round times of {'; '.join(pairs)} differ by less than the {clock} clock can "
        f"tell ({resolution * 1e6:,.0f} µs), so do not read their order as one of speed."
    ]


def replay_warnings(store: Store) -> list[str]:
    if not (replayed := store.replayed()):
        return []
    return [
        f"The organiser struck out the earlier games of {', '.join(replayed)}, "
        "with no change to their files."
    ]


def _warnings(tally: _Tally, store: Store) -> list[str]:
    warnings = []
    if (left := store.scheduled() - tally.outcomes.total()) > 0:
        warnings.append(
            f"This tournament is not finished: {left:,} of its games are still to be played. "
            "Run its command again to resume."
        )
    warnings += replay_warnings(store)
    if tally.timeouts > MANY_TIMEOUTS * tally.rounds:
        warnings.append(
            f"{tally.timeouts / tally.rounds:.0%} of the rounds ran out of time, so the result may "
            f"depend on --round-timeout ({store.settings.rules.round_timeout:g} s)."
        )
    if 0 < tally.deals() < FEW_DEALS:
        warnings.append(f"With under {FEW_DEALS} deals the intervals are rough. Play more games.")
    return warnings
