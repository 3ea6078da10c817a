"""The grades, worked out from a store with the measurements of `scrabble-ref check`."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain

from scrabble_ref.contest.play_command import FaultReport, PlayCommands
from scrabble_ref.contest.speed_up import SpeedUp, speed_up_of
from scrabble_ref.contest.standings import replay_warnings
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.formatting import some_of
from scrabble_ref.game.attempts import Attempt, attempts_in, median_time, solved_share
from scrabble_ref.solver.solvable import solvability
from scrabble_ref.store.database import Row, Store, StoredEntry
from scrabble_ref.store.fixture import GradingPlan, Table
from scrabble_ref.store.record import Summary


@dataclass(frozen=True)
class Against:
    """An entry's games against one rival. The rates are of the games that had a winner."""

    rival: str
    win_rate: float | None
    low: float | None
    high: float | None
    wins: int
    losses: int
    no_winner: int

    def __str__(self) -> str:
        if self.win_rate is None:
            return "no winner" if self.no_winner else "-"
        return f"{self.win_rate:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Grade:
    """All but `against` comes from the games alone, so a new rival changes none of it."""

    name: str
    solved: float | None
    """The share of the solvable racks. It is 0 for an entry that was set aside."""
    median_time: float | None
    timeouts: int
    faults: int
    set_aside: Refusal | None
    solved_racks: int
    solvable_racks: int
    illegal_racks: int
    """Those for which it handed in an illegal board."""
    games: int
    uses_solver: bool
    threads: int | None
    """The most of its own that it had at once. This and `races` are None if not measured."""
    races: list[str] | None
    """The kinds that the race finder found."""
    races_inconclusive: str | None
    """Why the race finder could not finish."""
    speed_up: SpeedUp | None
    """With two cores or more. No other figure counts the games on one core."""
    against: list[Against]


@dataclass(frozen=True)
class Grades:
    games: int
    deals: int
    cores: int | None
    rivals: list[str]
    grades: list[Grade]
    """By name. A grading ranks nobody."""
    fault_reports: list[FaultReport] = field(repr=False)
    warnings: list[str]
    seed: int
    db: str | None


class _Tally:
    def __init__(self, store: Store) -> None:
        self.winners: dict[Table, Counter[str | None]] = defaultdict(Counter)
        self.alone: dict[str, list[list[Attempt]]] = defaultdict(list)
        """Game by game."""
        self.on_one_core: dict[str, list[list[Attempt]]] = defaultdict(list)
        self.settings = store.settings
        self.faults_alone = Counter[str]()
        self.faults: list[FaultReport] = []
        self.explorations = store.explorations()
        self._store = store
        self._commands = PlayCommands(store)
        # A cohort meets the same racks, so each is searched once, however large the class.
        self._solvable = solvability(store.dictionary, store.settings.rules)
        with store.reading("its list of games"):
            rows = list(store.rows())
        for row in rows:
            with store.reading(f"game {row.id}"):
                self._add(row)

    def _add(self, row: Row) -> None:
        table, summary = row.fixture.table, Summary.parse(row.summary)
        self.faults += self._commands.fault_reports(row, summary)
        if row.fixture.is_on_one_core:  # only its times matter, so no rack is searched
            attempts = attempts_in(self._store.record(row).result(), lambda rack: True)
            self.on_one_core[table[0]].append(attempts)
            return
        self.winners[table][summary.winner] += 1
        if len(table) == 1:
            attempts = attempts_in(self._store.record(row).result(), self._solvable)
            self.alone[table[0]].append(attempts)
            self.faults_alone[table[0]] += len(summary.faults)

    def games(self, *table: str) -> int:
        return self.winners[table].total()


def grades_of(store: Store) -> Grades:
    plan, tally = store.grading_plan(), _Tally(store)
    entries = [entry for entry in store.entries().values() if entry.name not in plan.rivals]
    entries.sort(key=lambda entry: (entry.name.casefold(), entry.name))
    playing = [entry.name for entry in entries if entry.set_aside is None]
    return Grades(
        games=sum(winners.total() for winners in tally.winners.values())
        + sum(map(len, tally.on_one_core.values())),
        deals=plan.games,
        cores=store.settings.cores,
        rivals=list(plan.rivals.values()),
        grades=[_grade(entry, plan, tally) for entry in entries],
        fault_reports=tally.faults,
        warnings=[*_warnings(playing, plan, tally), *replay_warnings(store)],
        seed=store.settings.seed,
        db=None if store.path is None else str(store.path),
    )


def _grade(entry: StoredEntry, plan: GradingPlan, tally: _Tally) -> Grade:
    name, alone = entry.name, list(chain(*tally.alone[entry.name]))
    found = tally.explorations.get(name)
    threads, speed_up, settings = found.threads if found else None, None, tally.settings
    if settings.cores and settings.measures_speed_up and entry.set_aside is None:
        sides = (tally.on_one_core[name], tally.alone[name])
        speed_up = speed_up_of(*sides, settings.cores, name in plan.under_gil, threads)
    return Grade(
        name=name,
        solved=solved_share(alone) if entry.set_aside is None else 0.0,
        median_time=median_time(alone),
        timeouts=sum(attempt.outcome == "timeout" for attempt in alone),
        faults=tally.faults_alone[name],
        set_aside=entry.set_aside,
        solved_racks=sum(attempt.solved for attempt in alone),
        solvable_racks=sum(attempt.solvable for attempt in alone),
        illegal_racks=sum(attempt.was_illegal for attempt in alone),
        games=tally.games(name),
        uses_solver=entry.uses_solver,
        threads=threads,
        races=found.kinds if found else None,
        races_inconclusive=found.inconclusive if found else None,
        speed_up=speed_up,
        against=[
            _against(name, own, tally.winners[name, rival]) for rival, own in plan.rivals.items()
        ],
    )


def _against(name: str, rival: str, winners: Counter[str | None]) -> Against:
    wins, decided = winners[name], winners.total() - winners[None]
    rate, low, high = (wins / decided, *wilson_interval(wins, decided)) if decided else (None,) * 3
    return Against(rival, rate, low, high, wins, decided - wins, winners[None])


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest for few games and for a rate of 0 or 1."""
    z = 1.96
    middle = wins + z**2 / 2
    margin = z * math.sqrt(wins * (games - wins) / games + z**2 / 4)
    low, high = (round((middle + side) / (games + z**2), 9) for side in (-margin, margin))
    return low + 0.0, high  # the sum turns -0.0 into 0.0


def _warnings(playing: list[str], plan: GradingPlan, tally: _Tally) -> list[str]:
    warnings = []
    sides = [tally.alone, tally.on_one_core] if tally.settings.measures_speed_up else [tally.alone]
    if short := [name for name in playing if any(len(side[name]) < plan.games for side in sides)]:
        warnings.append(
            "This grading is not finished, so these have not met all the racks: "
            f"{some_of(short, 5)}. Run its command again to resume."
        )
    for rival, own_name in plan.rivals.items():
        if short := [name for name in playing if tally.games(name, rival) < plan.games]:
            warnings.append(
                f"Games against {own_name} are still to be played by "
                f"{some_of(short, 5)}. Run the grading again with that --against."
            )
        if faults := sum(fault.name == rival for fault in tally.faults):
            warnings.append(
                f"The rival {own_name} had a fault in {faults:,} of its games, "
                "which flatters the win rates against it."
            )
    return warnings
