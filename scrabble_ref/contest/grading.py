"""A grading: a stored contest in which every entry plays the same deals alone.

Game number n has the same deal for a whole cohort, and a game deals all its racks whatever the
player does. So the entries that are graded together meet the same racks. Each may also race fixed
rivals, on other deals, but it never meets a classmate. Last, the race finder explores each entry,
with the same schedules as `scrabble-ref races`.
"""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scrabble_ref.collect.folder import origin_of
from scrabble_ref.contest.contest import Contest
from scrabble_ref.contest.contest_file import points_from
from scrabble_ref.contest.grades import Grades, grades_of, marked_as
from scrabble_ref.contest.intake import take_in
from scrabble_ref.contest.keywords import from_keywords
from scrabble_ref.contest.run import OnGame, Run
from scrabble_ref.contest.schedule import MOST_GAMES
from scrabble_ref.contest.speed_up import is_under_the_gil
from scrabble_ref.contest.stored import StoredContest
from scrabble_ref.contest.terms import TOURNAMENT_RULES
from scrabble_ref.entries.entry import PlayerSpec, entries_for
from scrabble_ref.entries.origin import Origin
from scrabble_ref.errors import ScrabbleError, require_count
from scrabble_ref.game.rules import Rules
from scrabble_ref.races.finder import Effort, without_running
from scrabble_ref.store.database import Store, StoredEntry
from scrabble_ref.store.fixture import Fixture, GradingPlan
from scrabble_ref.store.points import Points
from scrabble_ref.words.dictionary import Dictionary

GAMES = 20
_ANSWERS = {bool, type(None)}

_log = logging.getLogger("scrabble_ref")


class Grading:
    """The keywords are the flags of `scrabble-ref grade`; with no `db`, nothing is kept.

    `points` has the keys of a contest file's [points]. With none, or no `games`, a stored grading
    keeps its own. `concurrency` gives or refuses entries those points, and None takes that back.
    """

    def __init__(
        self,
        players: Iterable[PlayerSpec] | str | os.PathLike[str],
        dictionary: Dictionary,
        *,
        rules: Rules = TOURNAMENT_RULES,
        preset: str | None = None,
        blanks: bool = False,
        games: int | None = None,
        against: Iterable[PlayerSpec] | str | os.PathLike[str] = (),
        points: Points | Mapping[str, Any] | None = None,
        concurrency: Mapping[str, bool | None] | None = None,
        seed: int | str | None = None,
        db: str | os.PathLike[str] | None = None,
        replay_changed: bool = False,
        replay: Iterable[str] = (),
        workers: int | None = None,
        cluster: str | None = None,
        isolation: str = "process",
        clock: str | None = None,
        memory: int | str | None = None,
        cores: int | None = None,
        unconfined: bool = False,
        forbid_solver: bool = False,
        forbid_other_languages: bool = False,
        allowed_packages: Sequence[str] | None = None,
        **rule_changes: Any,
    ) -> None:
        terms, machines, storage = from_keywords("Grading", locals())
        if games is not None:
            require_count("games", games, least=1)
        if not (points is None or isinstance(points, Points)):
            points = points_from(points)
        self._games, self._points, decisions = games, points, concurrency or {}
        if not isinstance(decisions, Mapping) or {*map(type, decisions.values())} - _ANSWERS:
            raise ScrabbleError('concurrency is a dict such as {"ada": True, "bo": False}.')
        players, rivals = _listed(players), entries_for(dict.fromkeys(_listed(against)))
        intake = take_in(players, terms.policy, rivals, storage.exists)
        if len(intake.entries) == len(intake.rivals):
            raise ScrabbleError(
                f"There is no entry in {', '.join(map(str, players))}. Each .py file, sub-folder "
                "or zip in a folder is one entry."
            )
        for name in decisions:
            if name not in intake.snapshots.keys() - intake.rivals.keys():
                raise ScrabbleError(
                    f"--concurrency {name}: no entry of that name can play. Give its alias."
                )
        self._decisions = decisions
        self._contest = Contest("grading", 1, intake, terms, machines)
        self._stored = StoredContest(self._contest, storage)
        self._run: Run | None = None
        self._to_play = 0
        self.on_explore: Callable[[int, int], object] = lambda done, total: None
        """After the games, it is told of the race finder's progress through the entries."""

    @property
    def rules(self) -> Rules:
        """The rules of every game, with the preset and single changes applied."""
        return self._contest.settings.rules

    @property
    def progress(self) -> tuple[int, int]:
        """How many games the current run has played, and how many it has to play in all."""
        return (self._run.played, self._to_play) if self._run else (0, 0)

    def run(self, on_game: OnGame = None) -> Grades:
        """Play every game that is not stored yet, calling `on_game` after each."""
        with self._stored.open() as store:
            earlier = GradingPlan(0, {}) if store.is_new else store.grading_plan()
            today = GradingPlan(self._games_after(earlier), self._contest.intake.rivals)
            self._check_size(today)
            points = self._points_after(earlier)
            with self._stored.start(store) as run:
                # A rival that is not named today keeps the games that it has played.
                entered, named = store.entries(), {**earlier.rivals, **today.rivals}
                rivals = {name: own for name, own in named.items() if name in entered}
                under_gil, origins = self._under_gil(earlier), self._origins(earlier)
                decisions = self._decisions_after(earlier, marked_as(entered, origins), entered)
                plan = GradingPlan(today.games, rivals, under_gil, points, decisions, origins)
                store.set_plan("grading_plan", plan)
                fixtures = _still_to_play(today, run.names, store)
                self._run, self._to_play = run, len(fixtures)
                run.play(fixtures, on_game)
                self._explore([name for name in run.names if name not in rivals], store)
            return grades_of(store)

    def _points_after(self, earlier: GradingPlan) -> Points:
        points = self._points or earlier.points
        points.require_rivals([*earlier.rivals.values(), *self._contest.intake.rivals.values()])
        if self._decisions and not points.concurrency:
            raise ScrabbleError("--concurrency decides nothing, as [points] gives none for it.")
        if earlier.games and points != earlier.points:
            _log.warning(f"The points were {earlier.points}, and are now {points}.")
        return points

    def _origins(self, earlier: GradingPlan) -> dict[str, Origin]:
        found = {n: origin_of(Path(e.source)) for n, e in self._contest.intake.entries.items()}
        return {**earlier.origins, **{name: origin for name, origin in found.items() if origin}}

    def _decisions_after(
        self, earlier: GradingPlan, marked: dict[str, str], entries: dict[str, StoredEntry]
    ) -> dict[str, tuple[str, bool]]:
        decisions = dict(earlier.decisions)
        for name, decision in self._decisions.items():
            decisions.pop(marked[name], None)
            if decision is not None:
                decisions[marked[name]] = entries[name].digest, decision
        return decisions

    def _under_gil(self, earlier: GradingPlan) -> list[str]:
        if not self._contest.settings.measures_speed_up:
            return []
        today = self._contest.intake.snapshots
        absent = [name for name in earlier.under_gil if name not in today]
        return absent + [name for name in today if is_under_the_gil(today[name])]

    def _explore(self, names: list[str], store: Store) -> None:
        snapshots, left = self._contest.intake.snapshots, []
        for name in sorted(set(names) - store.explorations().keys()):
            if found := without_running(snapshots[name]):
                store.add_exploration(name, found)
            else:
                left.append(name)
        self.on_explore(0, len(left))
        for done, (name, found) in enumerate(self._contest.explore(left, Effort()), start=1):
            store.add_exploration(name, found)
            self.on_explore(done, len(left))

    def _games_after(self, earlier: GradingPlan) -> int:
        """The number never falls, or a late entry would be graded on fewer racks than the rest."""
        if self._games is None:
            return earlier.games or GAMES
        if self._games < earlier.games:
            _log.warning(
                f"This grading began with --games {earlier.games}, and keeps that number so that "
                "all entries meet as many racks. For fewer, start afresh with another --db."
            )
        return max(self._games, earlier.games)

    def _check_size(self, plan: GradingPlan) -> None:
        entries = len(self._contest.intake.entries) - len(plan.rivals)
        sets = 1 + len(plan.rivals) + self._contest.settings.measures_speed_up
        if entries * plan.games * sets > MOST_GAMES:
            raise ScrabbleError(
                f"A grading plays at most {MOST_GAMES:,} games. Give fewer --games."
            )


def _listed(players: Iterable[PlayerSpec] | str | os.PathLike[str]) -> list[PlayerSpec]:
    if isinstance(players, (str, os.PathLike)) or not isinstance(players, Iterable):
        return [players]
    return list(players)


def _still_to_play(plan: GradingPlan, names: Sequence[str], store: Store) -> list[Fixture]:
    """Entry by entry, so that a worker seldom has to load one a second time."""
    played = store.played()
    return [
        fixture
        for name in names
        if name not in plan.rivals
        for fixture in plan.fixtures(name, store.settings)
        if fixture.number not in played.get(fixture.table, ())
    ]
