"""The grades, worked out from a store with the measurements of `scrabble-ref check`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any

from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.marks import CONCURRENCY, Against, Evidence, Mark, mark_of
from scrabble_ref.contest.play_command import FaultReport, PlayCommands
from scrabble_ref.contest.speed_up import SpeedUp, figures_of, speed_up_of
from scrabble_ref.contest.standings import replay_warnings
from scrabble_ref.entries.origin import Origin
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.formatting import some_of
from scrabble_ref.game.attempts import Attempt, attempts_in, median_time, solved_share
from scrabble_ref.solver.solvable import solvability
from scrabble_ref.store.database import Row, Store, StoredEntry
from scrabble_ref.store.fixture import GradingPlan, Table
from scrabble_ref.store.points import Points
from scrabble_ref.store.record import Summary

_NESTED = ("speed_up", "against", "mark")


@dataclass(frozen=True)
class Grade:
    """All but the last two come from the games alone, so a new rival changes none of them."""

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
    mark: Mark

    @property
    def needs_decision(self) -> bool:
        is_open = any(part.name == CONCURRENCY for part in self.mark.open_parts)
        return is_open and self.races_inconclusive is not None


@dataclass(frozen=True)
class Grades:
    games: int
    deals: int
    cores: int | None
    rivals: list[str]
    points: Points
    grades: list[Grade]
    """By name. A grading ranks nobody."""
    fault_reports: list[FaultReport] = field(repr=False)
    warnings: list[str]
    unfinished: list[str]
    """Those of the warnings that say what is still to be played."""
    marked_as: dict[str, str]
    """For each entry, the one whose games decide its mark."""
    seed: int
    db: str | None

    def __iter__(self) -> Iterator[Grade]:
        return iter(self.grades)

    def __len__(self) -> int:
        return len(self.grades)

    def __getitem__(self, place: int) -> Grade:
        return self.grades[place]

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = asdict(self) | {"seed": str(self.seed)}
        for key in ("rivals", "points", "unfinished", "marked_as"):  # the rest tells of these
            del plain[key]
        plain["out_of"] = self.points.total
        for row, grade in zip(plain["grades"], self, strict=True):
            row["set_aside"] = grade.set_aside and str(grade.set_aside)
            row |= figures_of(grade.speed_up) | grade.mark.to_dict()
        return plain

    def records(self) -> list[dict[str, Any]]:
        """A flat dict for each entry, as a spreadsheet or `pandas.DataFrame` takes them."""
        return [self._record(grade) for grade in self]

    def _record(self, grade: Grade) -> dict[str, Any]:
        cells = {key: value for key, value in vars(grade).items() if key not in _NESTED}
        # The traceback and the output are too long for a cell.
        cells["set_aside"] = grade.set_aside and grade.set_aside.message
        cells["races"] = None if grade.races is None else " ".join(grade.races)
        cells |= figures_of(grade.speed_up) if self.cores else {}
        for against in grade.against:
            figures = (item for item in vars(against).items() if item[0] != "rival")
            cells |= {f"{key}_vs_{against.rival}": value for key, value in figures}
        parts = {f"points_{p.name.replace(' ', '_', 1)}": p.points for p in grade.mark.parts}
        return cells | {"mark": grade.mark.points, **parts}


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
    own = {entry.name: _grade(entry, plan, tally) for entry in entries}
    marked = marked_as({entry.name: entry for entry in entries}, plan.origins)
    grades = [replace(grade, mark=own[marked[name]].mark) for name, grade in own.items()]
    unfinished = list(_unfinished(playing, plan, tally))
    return Grades(
        games=sum(winners.total() for winners in tally.winners.values())
        + sum(map(len, tally.on_one_core.values())),
        deals=plan.games,
        cores=store.settings.cores,
        rivals=list(plan.rivals.values()),
        points=plan.points,
        grades=grades,
        fault_reports=tally.faults,
        warnings=[*unfinished, *_warnings(grades, plan, tally), *replay_warnings(store)],
        unfinished=unfinished,
        marked_as=marked,
        seed=store.settings.seed,
        db=None if store.path is None else str(store.path),
    )


def marked_as(entries: Mapping[str, StoredEntry], origins: Mapping[str, Origin]) -> dict[str, str]:
    """If a group's members have a copy each, one stands for all, or luck would set them apart."""
    marked, firsts = {}, dict[tuple[str, str], str]()
    for name in sorted(entries):
        group = origins[name].group if name in origins else ""
        marked[name] = firsts.setdefault((group, entries[name].digest), name) if group else name
    return marked


def _grade(entry: StoredEntry, plan: GradingPlan, tally: _Tally) -> Grade:
    name, alone = entry.name, list(chain(*tally.alone[entry.name]))
    found = tally.explorations.get(name)
    threads, speed_up, settings = found.threads if found else None, None, tally.settings
    if settings.cores and settings.measures_speed_up and entry.set_aside is None:
        sides = (tally.on_one_core[name], tally.alone[name])
        speed_up = speed_up_of(*sides, settings.cores, name in plan.under_gil, threads)
    against = {r: Against.of(name, own, tally.winners[name, r]) for r, own in plan.rivals.items()}
    digest, decision = plan.decisions.get(name, (None, None))
    evidence = Evidence(
        is_set_aside=entry.set_aside is not None,
        alone=alone if tally.games(name) >= plan.games else None,
        races=found,
        against={a.rival: a for r, a in against.items() if tally.games(name, r) >= plan.games},
        decision=decision if digest == entry.digest else None,
    )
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
        against=list(against.values()),
        mark=mark_of(evidence, plan.points),
    )


def _unfinished(playing: list[str], plan: GradingPlan, tally: _Tally) -> Iterator[str]:
    sides = [tally.alone, tally.on_one_core] if tally.settings.measures_speed_up else [tally.alone]
    games = plan.games or 1  # a run may have been killed before it stored its plan
    if short := [name for name in playing if any(len(side[name]) < games for side in sides)]:
        yield (
            "This grading is not finished, so these have not met all the racks: "
            f"{some_of(short, 5)}. Run its command again to resume, with them among the entries."
        )
    elif plan.points.concurrency and (short := sorted({*playing} - tally.explorations.keys())):
        yield (
            "This grading is not finished, so these have not been searched for races: "
            f"{some_of(short, 5)}. Run its command again to resume."
        )
    for rival, own_name in plan.rivals.items():
        if short := [name for name in playing if tally.games(name, rival) < plan.games]:
            yield (
                f"Games against {own_name} are still to be played by "
                f"{some_of(short, 5)}. Run the grading again with that --against."
            )


def _warnings(grades: list[Grade], plan: GradingPlan, tally: _Tally) -> Iterator[str]:
    for rival, own_name in plan.rivals.items():
        if faults := sum(fault.name == rival for fault in tally.faults):
            yield (
                f"The rival {own_name} had a fault in {faults:,} of its games, "
                "which flatters the win rates against it."
            )
    if any(grade.games >= plan.games > 0 and not grade.solvable_racks for grade in grades):
        yield "No rack had a board, so there is nothing to mark. Give more --games, or more words."
    if names := [grade.name for grade in grades if grade.needs_decision]:
        yield (
            f"The race finder could not tell whether these earn the points for concurrency, so "
            f"they have no mark yet: {', '.join(names)}. Read their code, and run the grading "
            f"again with {for_shell(['--concurrency', f'{names[0]}=yes'])} or =no, once for each."
        )
