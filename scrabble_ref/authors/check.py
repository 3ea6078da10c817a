"""Trying one entry as a tournament would run it, for `scrabble-ref check`.

The entry first plays alone, which shows how many racks it solves and how fast. Alone, though, it
is never dealt a tile in the middle of a search. So it then plays a few games against a rival that
calls go at once, which shows whether it notices new tiles. If it ran out of time, one deal is
played again with more, which shows why.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from scrabble_ref.authors.timeouts import TimeoutCause, cause_of_timeouts
from scrabble_ref.core.faults import SLOW_TO_STOP
from scrabble_ref.core.function_player import FunctionPlayer, Turn
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.files import real_files
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.game import events
from scrabble_ref.game.attempts import Attempt, attempts_in, solved_share
from scrabble_ref.game.board import Board
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules, rack_sizes
from scrabble_ref.game.seeds import derive
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.isolation.profiles import Profile, profile_of
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.running.referee import Mode
from scrabble_ref.solver import Solver
from scrabble_ref.solver.solvable import is_solvable
from scrabble_ref.tournament.contest_referee import ContestReferee
from scrabble_ref.words.dictionary import Dictionary

GAMES_WITH_RIVAL = 3
TIME_BUDGET = 8.0
"""Seconds of game time, after which a slow entry plays no more games."""
PROFILER_SLOWDOWN = 30
"""Under the profiler, set-up may take this many times as long as it did without."""


@dataclass
class Assessment:
    name: str
    set_aside: str | None = None
    min_solved: float | None = None
    is_python: bool = True
    neighbours: list[str] = field(default_factory=list)
    """Files beside a single file that it needs, and would not have in a folder of entries."""
    setup_time: float = 0.0
    games: dict[int, list[Attempt]] = field(default_factory=dict)
    """The games that it played alone, by seed."""
    timeout_cause: TimeoutCause | None = None
    lag: float = 0.0
    returns_early: bool = False
    stops: bool = True
    illegal: events.Illegal | None = None
    illegal_rack: str = ""
    fault: events.Fault | None = None
    fault_seed: int = 0
    worker_failure: str | None = None
    """The first exception in a thread of its own: a line about it, then its traceback."""
    worker_failure_seed: int = 0
    profile: Profile | None = None
    no_profile: str | None = None
    """Why there is no profile, though one was asked for."""

    @property
    def attempts(self) -> list[Attempt]:
        return list(itertools.chain(*self.games.values()))

    @property
    def timeouts(self) -> int:
        return sum(attempt.outcome == "timeout" for attempt in self.attempts)

    @property
    def ok(self) -> bool:
        """Whether `check` should exit with 0, as far as this entry goes."""
        return self.could_be_ok(racks_to_come=0)

    def could_be_ok(self, racks_to_come: int) -> bool:
        """Whether it would be `ok` after solving that many more racks."""
        if self.set_aside is not None or self.min_solved is None:
            return self.set_aside is None
        best_case = self.attempts + [Attempt(0, "", "solved", solvable=True)] * racks_to_come
        return self.fault is None and (solved_share(best_case) or 0.0) >= self.min_solved


def _quick_rival(turn: Turn) -> Board | None:
    """Call go at once in every round but the last, so that tiles arrive while the entry works."""
    if len(turn.tiles) == turn.rules.final_tiles:
        return None
    solver: Solver = turn.prepared
    return solver.solve(turn.tiles, previous=turn.previous, rules=turn.rules)


class EntryChecker:
    def __init__(
        self, dictionary: Dictionary, rules: Rules, mode: Mode, seed: int, games: int
    ) -> None:
        self._dictionary = dictionary
        self._rules = rules
        self._referee = partial(
            ContestReferee,
            dictionary,
            builds=BuildCache(heartbeat.now),
            rules=rules,
            **mode._asdict(),
        )
        self._seeds = [derive(seed, "deal", number) for number in range(games)]
        self._rival_seeds = [derive(seed, "deal", number) for number in range(GAMES_WITH_RIVAL)]
        self._rival = Entry("(pacer)", player=FunctionPlayer(_quick_rival, Solver))

    @cached_property
    def _is_solvable(self) -> Callable[[str], bool]:
        return cache(partial(is_solvable, Solver(self._dictionary), self._rules))

    def check(self, snapshot: Snapshot, min_solved: float | None) -> Assessment:
        assessment = Assessment(snapshot.name, min_solved=min_solved)
        assessment.is_python = snapshot.command is None
        with self._referee() as referee:
            assessment.set_aside = referee.check_set_up(snapshot)
            if assessment.set_aside is not None:
                return assessment
            self._play_alone(referee, snapshot, assessment)
            table = [snapshot, self._rival]
            for result in _games(referee, table, self._rival_seeds, TIME_BUDGET / 4):
                _note_behaviour(result, assessment)
        if snapshot.path is not None and snapshot.path.name:
            assessment.neighbours = sorted(real_files(snapshot.files).keys() - {snapshot.path.name})
        if assessment.setup_time > self._rules.setup_time:
            assessment.lag = 0.0  # tiles waited because it started late, not out of neglect
        if assessment.timeouts:
            assessment.timeout_cause = cause_of_timeouts(
                snapshot,
                assessment.games,
                self._rules,
                self._referee,
                setup_time=assessment.setup_time,
                lag=assessment.lag,
            )
        return assessment

    def _play_alone(self, referee: ContestReferee, entry: Entry, assessment: Assessment) -> None:
        spent = 0.0
        for seed in self._seeds:
            # Were the budget to cut short an entry that may yet reach `min_solved`, it would be
            # judged on fewer racks than a quick one, and on how many would depend on the machine.
            to_come = (len(self._seeds) - len(assessment.games)) * len(rack_sizes(self._rules))
            if spent > TIME_BUDGET and not (
                assessment.min_solved is not None and assessment.could_be_ok(to_come)
            ):
                break
            result = referee.play([entry], seed=seed)
            spent += result.events[-1].time
            _note_behaviour(result, assessment)
            assessment.games[seed] = attempts_in(result, self._is_solvable)

    def add_profile(self, snapshot: Snapshot, assessment: Assessment) -> None:
        """Play the deals again, as the profiler slows a player too much to measure all else."""
        if assessment.set_aside is not None:
            return
        if not assessment.is_python:
            assessment.no_profile = (
                "--profile sees only into Python players, and this entry is a program that speaks "
                "the protocol. Use a profiler for its own language."
            )
            return
        setup_time = self._rules.setup_time + PROFILER_SLOWDOWN * assessment.setup_time
        rules = replace(self._rules, setup_time=setup_time)
        with self._referee(rules=rules, isolation="process") as referee:
            table = [replace(snapshot, profiled=True)]
            results = list(_games(referee, table, self._seeds, TIME_BUDGET))
        assessment.profile = profile_of(results)
        if assessment.profile is None:
            fault = results[0].faults.get(snapshot.name)
            cause = f"had a fault: {fault.message}" if fault else "did not stop when told to"
            assessment.no_profile = (
                f"A player's process hands over its profile at the end of a game, but it {cause}."
            )


def _games(
    referee: ContestReferee, table: Sequence[Entry], seeds: list[int], budget: float
) -> Iterator[GameResult]:
    for seed in seeds:
        result = referee.play(table, seed=seed)
        yield result
        budget -= result.events[-1].time
        if budget < 0:
            break


def _note_behaviour(result: GameResult, assessment: Assessment) -> None:
    racks = {e.round: e.racks[0] for e in result.events if isinstance(e, events.Dealt)}
    for event in result.events:
        if getattr(event, "player", None) != assessment.name:
            continue
        match event:
            case events.SetUp(took=took):
                assessment.setup_time = max(assessment.setup_time, took)
            case events.Illegal() if assessment.illegal is None:
                assessment.illegal, assessment.illegal_rack = event, racks[event.round]
            case events.Lagged(seconds=seconds):
                assessment.lag = max(assessment.lag, seconds)
            case events.WorkerFailed(text=text) if assessment.worker_failure is None:
                assessment.worker_failure, assessment.worker_failure_seed = text, result.seed
            case events.Left():
                assessment.returns_early = True
            case events.Abandoned():
                assessment.stops = False
            case events.Faulted(fault=fault):
                assessment.stops &= fault != SLOW_TO_STOP
                if assessment.fault is None:
                    assessment.fault, assessment.fault_seed = fault, result.seed
