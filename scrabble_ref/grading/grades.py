"""The grades, worked out from a store with the measurements of `scrabble-ref check`."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from scrabble_ref.game import events
from scrabble_ref.game.attempts import Attempt, attempts_in, median_time, solved_share
from scrabble_ref.game.result import GameResult
from scrabble_ref.solver import Solver
from scrabble_ref.solver.solvable import is_solvable
from scrabble_ref.tournament.intake import StoredEntry
from scrabble_ref.tournament.play_command import PlayCommands
from scrabble_ref.tournament.record import summary_from
from scrabble_ref.tournament.schedule import Table
from scrabble_ref.tournament.standings import FaultReport, replay_warnings
from scrabble_ref.tournament.store import GradingPlan, Row, Store

RIVAL = " (rival)"
"""Ends a rival's name in the games, as an entry may have the same name or even be the rival."""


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


@dataclass(frozen=True)
class Grade:
    """All but `against` comes from the games alone, so a new rival changes none of it."""

    name: str
    solved: float | None
    """The share of the solvable racks. It is 0 for an entry that was set aside."""
    median_time: float | None
    timeouts: int
    faults: int
    set_aside: str | None
    solved_racks: int
    solvable_racks: int
    illegal_racks: int
    """Those for which it handed in an illegal board."""
    games: int
    uses_solver: bool
    against: list[Against]


@dataclass(frozen=True)
class Grades:
    games: int
    deals: int
    rivals: list[str]
    grades: list[Grade]
    """By name. A grading ranks nobody."""
    fault_reports: list[FaultReport] = field(repr=False)
    warnings: list[str]
    seed: int
    db: str | None


@dataclass
class _Alone:
    attempts: list[Attempt] = field(default_factory=list)
    faults: int = 0
    illegal: int = 0

    def add(self, result: GameResult, solvable: Callable[[str], bool]) -> None:
        self.attempts += attempts_in(result, solvable)
        self.faults += len(result.faults)
        self.illegal += len({e.round for e in result.events if isinstance(e, events.Illegal)})


class _Tally:
    def __init__(self, store: Store) -> None:
        self.winners: dict[Table, Counter[str | None]] = defaultdict(Counter)
        self.alone: dict[str, _Alone] = defaultdict(_Alone)
        self.faults: list[FaultReport] = []
        self._store = store
        self._commands = PlayCommands(store)
        # A cohort meets the same racks, so each is searched once, however large the class.
        self._solvable = cache(partial(is_solvable, Solver(store.dictionary), store.settings.rules))
        with store.reading("its list of games"):
            rows = list(store.rows())
        for row in rows:
            with store.reading(f"game {row.id}"):
                self._add(row)

    def _add(self, row: Row) -> None:
        table, summary = row.fixture.table, summary_from(row.summary)
        self.winners[table][summary["winner"]] += 1
        if len(table) == 1:
            self.alone[table[0]].add(self._store.record(row).result(), self._solvable)
        for name, (kind, message) in summary["faults"].items():
            command = self._commands.command(row.fixture)
            self.faults.append(FaultReport(row.id, name, str(kind), str(message), command))

    def games(self, *table: str) -> int:
        return self.winners[table].total()


def grades_of(store: Store) -> Grades:
    plan, tally = store.grading_plan(), _Tally(store)
    entries = [entry for entry in store.entries().values() if entry.name not in plan.rivals]
    entries.sort(key=lambda entry: (entry.name.casefold(), entry.name))
    playing = [entry.name for entry in entries if entry.set_aside is None]
    return Grades(
        games=sum(winners.total() for winners in tally.winners.values()),
        deals=plan.games,
        rivals=[rival.removesuffix(RIVAL) for rival in plan.rivals],
        grades=[_grade(entry, plan, tally) for entry in entries],
        fault_reports=tally.faults,
        warnings=[*_warnings(playing, plan, tally), *replay_warnings(store)],
        seed=store.settings.seed,
        db=None if store.path is None else str(store.path),
    )


def _grade(entry: StoredEntry, plan: GradingPlan, tally: _Tally) -> Grade:
    name, alone = entry.name, tally.alone[entry.name]
    return Grade(
        name=name,
        solved=solved_share(alone.attempts) if entry.set_aside is None else 0.0,
        median_time=median_time(alone.attempts),
        timeouts=sum(attempt.outcome == "timeout" for attempt in alone.attempts),
        faults=alone.faults,
        set_aside=entry.set_aside,
        solved_racks=sum(attempt.solved for attempt in alone.attempts),
        solvable_racks=sum(attempt.solvable for attempt in alone.attempts),
        illegal_racks=alone.illegal,
        games=tally.games(name),
        uses_solver=entry.uses_solver,
        against=[_against(name, rival, tally.winners[name, rival]) for rival in plan.rivals],
    )


def _against(name: str, rival: str, winners: Counter[str | None]) -> Against:
    wins, decided = winners[name], winners[name] + winners[rival]
    rate, low, high = (wins / decided, *wilson_interval(wins, decided)) if decided else (None,) * 3
    return Against(rival.removesuffix(RIVAL), rate, low, high, wins, decided - wins, winners[None])


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest for few games and for a rate of 0 or 1."""
    z = 1.96
    middle = wins + z**2 / 2
    margin = z * math.sqrt(wins * (games - wins) / games + z**2 / 4)
    low, high = (round((middle + side) / (games + z**2), 9) for side in (-margin, margin))
    return low + 0.0, high  # the sum turns -0.0 into 0.0


def _warnings(playing: list[str], plan: GradingPlan, tally: _Tally) -> list[str]:
    warnings = []
    if short := [name for name in playing if tally.games(name) < plan.games]:
        warnings.append(
            f"This grading is not finished, so these have not met all the racks: {_some(short)}. "
            "Run its command again to resume."
        )
    for rival in plan.rivals:
        if short := [name for name in playing if tally.games(name, rival) < plan.games]:
            warnings.append(
                f"Games against {rival.removesuffix(RIVAL)} are still to be played by "
                f"{_some(short)}. Run the grading again with that --against."
            )
        if faults := sum(fault.name == rival for fault in tally.faults):
            warnings.append(
                f"The rival {rival.removesuffix(RIVAL)} had a fault in {faults:,} of its games, "
                "which flatters the win rates against it."
            )
    return warnings


def _some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
