"""Trying one entry as a tournament would run it, for `scrabble-ref check`.

The entry first plays alone, which shows how many racks it solves and how fast. Alone, though, it
is never dealt a tile in the middle of a search. So it then plays a few games against a rival that
calls go at once, which shows whether it notices new tiles. If it ran out of time, one deal is
played again with more, which shows why. The race finder also makes a short run. With several
cores, it plays as many games on one, for its speed-up. It also meets any rival that carries
points, for its mark.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from scrabble_ref.authors.timeouts import TimeoutCause, cause_of_timeouts
from scrabble_ref.contest.contest import Contest
from scrabble_ref.contest.executors.jobs import JobRunner
from scrabble_ref.contest.intake import refuse_a_download, take_in
from scrabble_ref.contest.marks import Against, Evidence, Mark, mark_of
from scrabble_ref.contest.speed_up import SpeedUp, is_under_the_gil, speed_up_of
from scrabble_ref.contest.terms import Machines, Terms
from scrabble_ref.core.function_player import FunctionPlayer, Turn
from scrabble_ref.entries.entry import Entry, PlayerSpec, entries_for
from scrabble_ref.entries.files import real_files
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game import events
from scrabble_ref.game.attempts import Attempt, attempts_in, solved_share
from scrabble_ref.game.board import Board
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rounds import rounds_of
from scrabble_ref.game.rules import rack_sizes
from scrabble_ref.isolation.profiles import Profile, over_games
from scrabble_ref.races.finder import Effort
from scrabble_ref.races.findings import Exploration
from scrabble_ref.running.game_spec import GameSpec
from scrabble_ref.solver import Solver
from scrabble_ref.solver.solvable import solvability
from scrabble_ref.store.fixture import SHARED_BY_ALL_TABLES, Fixture, with_twins
from scrabble_ref.store.points import DEFAULT_POINTS, Points

GAMES = 20
GAMES_WITH_RIVAL = 3
TIME_BUDGET = 8.0
"""Seconds of game time, after which a slow entry plays no more games."""
SHORT_RUN = Effort(schedules=250, seconds=10.0)
PROFILER_SLOWDOWN = 30
"""Under the profiler, set-up may take this many times as long as it did without."""


@dataclass
class Assessment:
    name: str
    set_aside: Refusal | None = None
    min_solved: float | None = None
    points: Points = DEFAULT_POINTS
    is_python: bool = True
    neighbours: list[str] = field(default_factory=list)
    """Files beside a single file that it needs, and would not have in a folder of entries."""
    setup_time: float = 0.0
    games: dict[int, list[Attempt]] = field(default_factory=dict)
    """The games that it played alone, by seed."""
    speed_up: SpeedUp | None = None
    fault_on_one_core: tuple[events.Fault, int] | None = None
    """The first, with its game's seed. As in a grade, it spoils only the speed-up."""
    timeout_cause: TimeoutCause | None = None
    lag: float = 0.0
    returns_early: bool = False
    stops: bool = True
    illegal: events.Illegal | None = None
    illegal_rack: str = ""
    fault: events.Fault | None = None
    fault_seed: int = 0
    worker_failure: events.Fault | None = None
    """The first exception in a thread of its own."""
    worker_failure_seed: int = 0
    races: Exploration = field(default_factory=Exploration)
    against: dict[str, Against] = field(default_factory=dict)
    profile: Profile | None = None
    wants_profile: bool = False
    profiled_fault: events.Fault | None = None
    """In its first game under the profiler."""

    @property
    def attempts(self) -> list[Attempt]:
        return list(itertools.chain(*self.games.values()))

    @property
    def mark(self) -> Mark:
        evidence = Evidence(self.set_aside is not None, self.attempts, self.races, self.against)
        return mark_of(evidence, self.points)

    @property
    def timeouts(self) -> int:
        return sum(attempt.outcome == "timeout" for attempt in self.attempts)

    @property
    def needs_process(self) -> bool:
        """Whether what went wrong may not in threads, which are easier to debug.

        Only a process can crash, hit a limit, or be denied a file or its input. A worker's
        exception may come of any of those.
        """
        denied = ("PermissionError", "FileNotFoundError", "EOFError")
        if self.fault and (self.fault.kind != "exception" or self.fault.error in denied):
            return True
        return self.worker_failure is not None

    @property
    def ok(self) -> bool:
        """Whether `check` should exit with 0, as far as this entry goes."""
        return self.could_be_ok(racks_to_come=0)

    def could_be_ok(self, racks_to_come: int) -> bool:
        """Whether it would be `ok` after solving that many more racks."""
        if self.set_aside is not None or self.min_solved is None:
            return self.set_aside is None
        best_case = self.attempts + [Attempt(0, "", "solved", solvable=True)] * racks_to_come
        is_sound = self.fault is None and not self.races.failures
        return is_sound and (solved_share(best_case) or 0.0) >= self.min_solved


def _quick_rival(turn: Turn) -> Board | None:
    """Call go at once in every round but the last, so that tiles arrive while the entry works."""
    if len(turn.tiles) == turn.rules.final_tiles:
        return None
    solver: Solver = turn.prepared
    return solver.solve(turn.tiles, previous=turn.previous, rules=turn.rules)


def assessments(
    players: Sequence[PlayerSpec],
    terms: Terms,
    *,
    games: int = GAMES,
    min_solved: float | None = None,
    profile: bool = False,
    points: Points = DEFAULT_POINTS,
    rivals: Sequence[PlayerSpec] = (),
    counts: bool = False,
) -> Iterator[Assessment]:
    """Each player's, as soon as it is known. With no seed, every check has the same deals.

    But if its mark `counts`, the deals are secret, and even a slow entry plays all its games.
    """
    for player in players:
        refuse_a_download(player)
    terms = terms if counts else replace(terms, seed=terms.seed or 0)
    others = entries_for(rivals)
    if counts:
        points.require_rivals([rival.name for rival in others])
    others.append(Entry("pacer", player=FunctionPlayer(_quick_rival, Solver)))
    is_solvable = solvability(terms.dictionary, terms.rules)
    for intake in [take_in([entry], terms.policy, others) for entry in entries_for(players)]:
        contest = Contest("check", 1, intake, terms, Machines(workers=1))
        check = _Check(contest, games, is_solvable, math.inf if counts else TIME_BUDGET)
        yield check.run(min_solved, points, profile)


class _Check:
    """One entry's. Its games are played in this process, so that threads can use the debugger."""

    def __init__(
        self, contest: Contest, games: int, is_solvable: Callable[[str], bool], budget: float
    ) -> None:
        self._budget = budget
        self._contest = contest
        self._is_solvable = is_solvable
        self._rules = contest.settings.rules
        *self._rivals, self._pacer, self._name = contest.entries
        self._alone = [Fixture((self._name,), n, SHARED_BY_ALL_TABLES) for n in range(games)]
        self._snapshots = contest.intake.snapshots
        self._runner = JobRunner(contest.settings, contest.terms.dictionary, self._snapshots)

    def run(self, min_solved: float | None, points: Points, profile: bool) -> Assessment:
        with self._contest.started(proven=[self._pacer], executor=self._runner):
            for rival in self._rivals:
                if refusal := self._contest.entries[rival].set_aside:
                    raise ScrabbleError(f"{rival} cannot play: {refusal.message}")
            set_aside = self._contest.entries[self._name].set_aside
            entry = self._snapshots.get(self._name)
            is_python = not (entry and entry.command)
            found = Assessment(self._name, set_aside, min_solved, points, is_python)
            if set_aside is None:
                self._assess(found, profile)
        return found

    def _assess(self, found: Assessment, profile: bool) -> None:
        entry, table = self._snapshots[self._name], (self._name, self._pacer)
        found.wants_profile = profile
        if entry.path is not None and entry.path.name:
            found.neighbours = sorted(real_files(entry.files).keys() - {entry.path.name})
        # If points rest on it, the run is as long as the one that `grade` makes.
        effort = Effort() if found.points.concurrency else SHORT_RUN
        [(_, found.races)] = self._contest.explore([self._name], effort)
        # In a process, a signal ends even a deadlock, so a game would not show it.
        found.stops = not found.races.can_deadlock
        self._play_alone(found)
        # An even number puts it in the first seat, as the command under a fault does.
        paced = [Fixture(table, 2 * n, SHARED_BY_ALL_TABLES) for n in range(GAMES_WITH_RIVAL)]
        for result in _within(TIME_BUDGET / 4, self._contest.play(paced)):
            _note_behaviour(result, found)
        if found.setup_time > self._rules.setup_time:
            found.lag = 0.0  # tiles waited because it started late, not out of neglect
        self._play_rivals(found)
        if found.timeouts:
            self._runner.referee.close()  # it must not remember the deal that it gets again
            found.timeout_cause = cause_of_timeouts(
                entry, found.games, self._rules, self._runner.referee, found.setup_time, found.lag
            )
        if profile and found.is_python:
            self._profile(replace(entry, profiled=True), found)

    def _play_alone(self, found: Assessment) -> None:
        settings, spent, on_one_core = self._contest.settings, 0.0, []
        results = self._contest.play(with_twins(self._alone, settings))
        for result in results:
            spent += result.events[-1].time
            if settings.measures_speed_up:
                twin = next(results)
                spent += twin.events[-1].time
                on_one_core.append(attempts_in(twin, lambda rack: True))
                if fault := twin.faults.get(self._name):
                    found.fault_on_one_core = found.fault_on_one_core or (fault, twin.seed)
            _note_behaviour(result, found)
            found.games[result.seed] = attempts_in(result, self._is_solvable)
            # Were the budget to cut short an entry that may yet reach `min_solved`, it would be
            # judged on fewer racks than a quick one, and on how many would depend on the machine.
            to_come = (len(self._alone) - len(found.games)) * len(rack_sizes(self._rules))
            if spent > self._budget and (
                found.min_solved is None or not found.could_be_ok(to_come)
            ):
                break
        if settings.cores and settings.measures_speed_up:
            sides = (on_one_core, list(found.games.values()))
            under_gil = is_under_the_gil(self._snapshots[self._name])
            found.speed_up = speed_up_of(*sides, settings.cores, under_gil, found.races.threads)

    def _play_rivals(self, found: Assessment) -> None:
        for rival in self._rivals:
            games = [Fixture((self._name, rival), number) for number in range(len(self._alone))]
            winners = Counter(
                game.winner for game in _within(self._budget, self._contest.play(games))
            )
            own_name = self._contest.intake.rivals[rival]
            found.against[own_name] = Against.of(self._name, own_name, winners)

    def _profile(self, entry: Entry, found: Assessment) -> None:
        """Play the deals again, as the profiler slows a player too much to measure all else."""
        setup_time = self._rules.setup_time + PROFILER_SLOWDOWN * found.setup_time
        profiles: list[Profile] = []
        rules = replace(self._rules, setup_time=setup_time)
        spec = GameSpec([entry], 0, rules, unattended=True, on_profile=profiles.append)
        specs = (replace(spec, seed=each.seed(self._contest.settings)) for each in self._alone)
        first, *_ = _within(TIME_BUDGET, map(self._runner.referee.run, specs))
        found.profile = over_games(profiles) if profiles else None
        found.profiled_fault = first.faults.get(entry.name)


def _within(budget: float, games: Iterable[GameResult]) -> Iterator[GameResult]:
    for result in games:
        yield result
        budget -= result.events[-1].time
        if budget < 0:
            break


def _note_behaviour(result: GameResult, found: Assessment) -> None:
    for hand in (round.hands[found.name] for round in rounds_of(result.events)):
        if hand.illegal and found.illegal is None:
            found.illegal, found.illegal_rack = hand.illegal[0], hand.rack
    for event in result.events:
        if getattr(event, "player", None) != found.name:
            continue
        match event:
            case events.SetUp(took=took):
                found.setup_time = max(found.setup_time, took)
            case events.Lagged(seconds=seconds):
                found.lag = max(found.lag, seconds)
            case events.Printed(raised=raised) if raised and found.worker_failure is None:
                found.worker_failure, found.worker_failure_seed = raised, result.seed
            case events.Left():
                found.returns_early = True
            case events.Abandoned():
                found.stops = False
            case events.Faulted(fault=fault):
                found.stops &= fault.cause != "slow_stop"
                if found.fault is None:
                    found.fault, found.fault_seed = fault, result.seed
