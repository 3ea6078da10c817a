"""A tournament: a stored contest in which the entries play each other, for standings."""

import logging
import math
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal

from scrabble_ref.contest import knockout as finals
from scrabble_ref.contest import schedule
from scrabble_ref.contest.budget import Budget
from scrabble_ref.contest.contest import Contest
from scrabble_ref.contest.forecast import Forecast
from scrabble_ref.contest.intake import take_in
from scrabble_ref.contest.keywords import from_keywords
from scrabble_ref.contest.playing_order import parts_of_a_round_robin, parts_of_a_sample
from scrabble_ref.contest.run import OnGame, Run
from scrabble_ref.contest.standings import Standings, never_finished, standings_of
from scrabble_ref.contest.stored import StoredContest
from scrabble_ref.contest.terms import TOURNAMENT_RULES
from scrabble_ref.entries.entry import PlayerSpec
from scrabble_ref.errors import ScrabbleError, require_count
from scrabble_ref.game.rules import Rules
from scrabble_ref.store.database import Store
from scrabble_ref.store.fixture import BudgetPlan, Fixture, SchedulePlan, Table
from scrabble_ref.store.record import Summary
from scrabble_ref.words.dictionary import Dictionary


class _Default(int):
    """Tells a default from the same number, given on purpose."""


GAMES = _Default(20)
GAMES_OR_BUDGET = "--budget decides how many games each table plays. Leave out --games."
_TRY_A_BUDGET = (
    "To spend less, press Ctrl-C and resume with --budget and the time that you can spare. That "
    "plays only where the order is in doubt, and stored games still count."
)

_log = logging.getLogger("scrabble_ref")


class Tournament:
    """The keywords are the flags of `scrabble-ref tournament`; with no `db`, nothing is kept."""

    def __init__(
        self,
        players: Iterable[PlayerSpec] | str | os.PathLike[str],
        dictionary: Dictionary,
        *,
        rules: Rules = TOURNAMENT_RULES,
        preset: str | None = None,
        blanks: bool = False,
        games: int = GAMES,
        table: int = 2,
        opponents: int | None = None,
        budget: str | None = None,
        knockout: int | None = None,
        best_of: int | None = None,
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
        require_count("table", table, least=2)
        terms, machines, storage = from_keywords("Tournament", locals())
        if games is not GAMES:
            require_count("games", games, least=1)
        finals.check_request(knockout, best_of)
        if opponents is not None:
            require_count("opponents", opponents, least=2)
        self._budget = None if budget is None else Budget.parse(budget)
        self._limit = str(budget).strip()
        if self._budget:
            _refuse_beside_a_budget(games, table, opponents)
        intake = take_in(players, terms.policy, resuming=storage.exists)
        self._contest = Contest("tournament", table, intake, terms, machines)
        self._stored = StoredContest(self._contest, storage)
        self._games = games
        self._opponents = opponents
        self._knockout, self._best_of = knockout, best_of
        has_a_limit = games is not GAMES or opponents is not None or budget is not None
        self._names_only_a_knockout = bool(knockout) and storage.exists and not has_a_limit
        self._run: Run | None = None
        self._to_play = 0
        self._started = self._deadline = math.inf
        """When play began, and when it must end, on `time.monotonic`."""

    @property
    def rules(self) -> Rules:
        """The rules of every game, with the preset and single changes applied."""
        return self._contest.settings.rules

    @property
    def progress(self) -> tuple[int, int]:
        """How many games the current run has played, and how many it has to play in all.

        Under a budget, the second is how many the budget allows at the pace so far. In a knockout,
        it counts the fewest games that could end it.
        """
        if self._run is None:
            return 0, 0
        played, total = self._run.played, self._to_play
        if self._started < self._deadline < math.inf:
            pace = played / max(time.monotonic() - self._started, 0.001)
            total = max(played, 1, round(pace * (self._deadline - self._started)))
        return played, total

    def run(self, on_game: OnGame = None) -> Standings:
        """Play every game that is not stored yet, calling `on_game` after each."""
        if self._budget:
            self._deadline = time.monotonic() + self._budget.seconds
        self._check_size()
        with self._stored.open() as store:
            if not store.is_new:  # the tables that earlier runs drew are played as well
                self._check_size(store.sampled_tables())
                if self._names_only_a_knockout and (earlier := store.schedule_plan()):
                    self._games, self._opponents = earlier.games, earlier.opponents
            finals.require_seeds(self._knockout, self._contest.intake.snapshots)
            with self._stored.start(store) as run:
                finals.require_seeds(self._knockout, run.names)
                self._run, self._to_play = run, 0
                if not self._is_for_the_knockout_alone(store, run.names):
                    self._play_for_standings(store, run, on_game)
            if self._knockout:
                self._play_knockout(self._knockout, store, run, on_game)
            return standings_of(store)

    def _is_for_the_knockout_alone(self, store: Store, names: list[str]) -> bool:
        """Whether this run adds or resumes a knockout, and is not meant to change the standings."""
        if budget := store.budget():
            is_finished = budget.stopped is not None and budget.cohort == store.next_cohort()
            # A time is for one run, so the same command would otherwise spend it all over again.
            if self._knockout and Budget.parse(budget.limit) == self._budget:
                return is_finished
        elif store.schedule_plan() or not store.last_id():
            return False  # its schedule says what is missing
        else:  # an earlier release did not store it
            all_have_played = set(names) <= set(chain(*store.played()))
            is_finished = all_have_played and store.counted()[0] >= store.scheduled()
        if self._names_only_a_knockout and not is_finished:
            flag = f"--budget, which was {budget.limit}" if budget else "its --games or --budget"
            raise ScrabbleError(
                f"{store.path} has games to play before a knockout, as its last run was stopped or "
                f"an entry is new or changed. Add {flag}."
            )
        return self._names_only_a_knockout

    def _play_knockout(self, size: int, store: Store, run: Run, on_game: OnGame) -> None:
        order = [row.name for row in standings_of(store) if row.games]
        plan = finals.seed(store, order, run.names, size, self._best_of)
        self._deadline = math.inf
        # New workers, as the others may be in games that were given up when a budget ran out.
        with self._contest.started(proven=self._contest.intake.snapshots):
            run.executor = self._contest.executor
            while fixtures := finals.next_games(plan, matches := store.matches(plan)):
                self._to_play = run.played + max(len(fixtures), finals.fewest_left(plan, matches))
                run.play(fixtures, on_game)
            run.kills.warn()

    def _play_for_standings(self, store: Store, run: Run, on_game: OnGame) -> None:
        if self._budget:
            plan = BudgetPlan(self._limit, store.next_cohort())
            store.set_plan("budget", plan)
            stopped = self._play_passes(self._budget, store, run, on_game)
            store.schedule(store.counted()[0], ())  # nothing is left to resume
            store.set_plan("budget", replace(plan, stopped=stopped))
            return
        self._warn_of_uneven_seats()
        parts = self._plan(store, run.names)
        store.set_plan("schedule", SchedulePlan(int(self._games), self._opponents))
        store.set_plan("budget", None)
        pairs = self._contest.settings.table == 2
        advice = _TRY_A_BUDGET if pairs else "To spend less, play a sample with --opponents."
        forecast = Forecast(self._to_play, advice, partial(never_finished, store))
        for fixtures in parts:
            run.play(fixtures, on_game, forecast)

    def _play_passes(
        self, budget: Budget, store: Store, run: Run, on_game: OnGame
    ) -> Literal["budget", "settled"]:
        """Pair and play, pass by pass. Return why that stopped."""
        from scrabble_ref.contest.pairing import Pairing  # numpy is slow to import

        stored, in_games = store.counted()[0], budget.seconds == math.inf
        store.schedule(budget.games if in_games else stored, ())
        if stored >= budget.games:
            _log.warning(
                f"Stored games count towards --budget, and there are {stored:,} already. "
                "To play more, raise it or give a time."
            )
        self._to_play, self._started = max(0, budget.games - stored), time.monotonic()
        forecast = Forecast(
            self._to_play if in_games else 0, never_finished=partial(never_finished, store)
        )
        pairing, last = Pairing(run.names, self._contest.settings.seed), 0
        while run.played < self._to_play and time.monotonic() < self._deadline:
            # Results are read back from the store, so a resumed run pairs as if it had not stopped.
            with store.reading("a game's summary"):
                for row in store.rows(after=last):
                    summary, last = Summary.parse(row.summary), row.id
                    pairing.add(row.fixture, summary.winner, summary.last_round)
            fixtures = pairing.next_pass(self._to_play - run.played)
            if not fixtures:
                return "settled"
            run.play(fixtures, on_game, forecast, self._deadline)
        if self._to_play and not run.played:
            _log.warning(
                "The time of --budget ran out before any game had ended. It includes the set-up "
                "of the entries, which the next run repeats, so give a longer one."
            )
        return "budget"

    def _check_size(self, fixed: Sequence[Table] = ()) -> None:
        if self._budget or self._names_only_a_knockout:
            return
        names, size = self._contest.intake.snapshots, self._contest.settings.table
        schedule.check_size(names, size, self._games, self._opponents, fixed)

    def _warn_of_uneven_seats(self) -> None:
        table = self._contest.settings.table
        if self.rules.deal == "shared" and self._games % table:
            _log.warning(
                "The last shared deal is not played from every seat. "
                f"Make --games a multiple of {table} to even out the luck."
            )

    def _plan(self, store: Store, names: list[str]) -> Iterable[list[Fixture]]:
        size, seed, sampled = self._contest.settings.table, self._contest.settings.seed, []
        if self._opponents is None or (self._opponents >= len(names) - 1 and size == 2):
            tables = schedule.round_robin(names, size, self._games)
        else:
            tables = sampled = schedule.sample(
                names, size, self._opponents, seed, store.sampled_tables()
            )
        played = store.played()
        fixtures = [
            Fixture(table, number)
            for table in tables
            for number in range(self._games)
            if number not in played.get(table, ())
        ]
        store.schedule(len(fixtures) + sum(map(len, played.values())), sampled)
        self._to_play = len(fixtures)
        return (parts_of_a_sample if sampled else parts_of_a_round_robin)(fixtures, store)


def _refuse_beside_a_budget(games: int, table: int, opponents: int | None) -> None:
    if games != GAMES:
        raise ScrabbleError(GAMES_OR_BUDGET)
    if opponents is not None:
        raise ScrabbleError("--budget chooses each entry's opponents. Leave out --opponents.")
    if table != 2:
        raise ScrabbleError(
            "--budget plays at tables of two. Leave out --table, or limit the games with "
            "--opponents in place of --budget."
        )
