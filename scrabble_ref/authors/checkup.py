"""Trying one entry as a tournament would run it: first alone, then against a quick rival."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from scrabble_ref.game import events
from scrabble_ref.game.board import Board
from scrabble_ref.game.result import GameResult
from scrabble_ref.game.rules import Rules, rack_sizes
from scrabble_ref.game.seeds import derive
from scrabble_ref.plugin.entry import Entry
from scrabble_ref.plugin.parcel import Parcel
from scrabble_ref.plugin.turn import FunctionPlayer, Turn
from scrabble_ref.referee.referee import Referee
from scrabble_ref.referee.runner import SLOW_TO_STOP
from scrabble_ref.solver import Solver
from scrabble_ref.tournament.crews.venue import problem_with
from scrabble_ref.words.dictionary import Dictionary

RACES = 3
BUDGET = 8.0
"""Seconds of game time, after which a slow entry is spared the remaining games."""


@dataclass
class RackSize:
    tiles: int
    dealt: int = 0
    impossible: int = 0
    times: list[float] = field(default_factory=list)
    """One for each rack that was solved."""


@dataclass
class Checkup:
    name: str
    set_aside: str | None = None
    neighbours: list[str] = field(default_factory=list)
    """Files beside a single file that it needs, and would not have in a folder of entries."""
    setup_time: float = 0.0
    games: int = 0
    sizes: list[RackSize] = field(default_factory=list)
    timeouts: int = 0
    lag: float = 0.0
    returns_early: bool = False
    stops: bool = True
    illegal: events.Illegal | None = None
    illegal_rack: str = ""
    fault: events.Fault | None = None
    fault_seed: int = 0


def _set_the_pace(turn: Turn) -> Board | None:
    """Call go at once in every round but the last, so that tiles arrive while the entry works."""
    if len(turn.tiles) == turn.rules.final_tiles:
        return None
    solver: Solver = turn.prepared
    return solver.solve(turn.tiles, previous=turn.previous, rules=turn.rules)


class Examiner:
    def __init__(self, referee: Referee, dictionary: Dictionary, rules: Rules, seed: int) -> None:
        self._referee = referee
        self._dictionary = dictionary
        self._rules = rules
        self._seed = seed
        self._pacer = Entry("(pacer)", player=FunctionPlayer(_set_the_pace, Solver))

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._dictionary)

    def examine(self, name: str, parcel: Parcel, games: int) -> Checkup:
        entry = Entry(name, packed=parcel)
        checkup = Checkup(name, problem_with(entry, self._referee))
        if checkup.set_aside is not None:
            return checkup
        if parcel.entry.path is not None and parcel.entry.path.name:
            checkup.neighbours = sorted(parcel.files.keys() - {parcel.entry.path.name})
        checkup.sizes = [RackSize(tiles) for tiles in rack_sizes(self._rules)]
        for result in self._games([entry], games, BUDGET):
            _note_conduct(result, checkup)
            self._count_racks(result, checkup)
        for result in self._games([entry, self._pacer], RACES, BUDGET / 4):
            _note_conduct(result, checkup)
        if checkup.setup_time > self._rules.setup_time:
            checkup.lag = 0.0  # tiles piled up during its late start, which says nothing of it
        return checkup

    def _games(self, table: list[Entry], games: int, budget: float) -> Iterator[GameResult]:
        for number in range(games):
            result = self._referee.play(table, seed=derive(self._seed, "deal", number))
            yield result
            budget -= result.events[-1].time
            if budget < 0:
                break

    def _count_racks(self, result: GameResult, checkup: Checkup) -> None:
        checkup.games += 1
        solved = {e.round: e.took for e in result.events if isinstance(e, events.Go)}
        for event in result.events:
            if isinstance(event, events.Stalled) and event.reason == "timeout":
                checkup.timeouts += 1
            if isinstance(event, events.Dealt):
                size = checkup.sizes[event.round - 1]
                size.dealt += 1
                if event.round in solved:
                    size.times.append(solved[event.round])
                    continue
                with suppress(TimeoutError):
                    board = self._solver.solve(event.racks[0], timeout=0.1, rules=self._rules)
                    size.impossible += board is None


def _note_conduct(result: GameResult, checkup: Checkup) -> None:
    racks = {e.round: e.racks[0] for e in result.events if isinstance(e, events.Dealt)}
    for event in result.events:
        if getattr(event, "player", None) != checkup.name:
            continue
        match event:
            case events.SetUp(took=took):
                checkup.setup_time = max(checkup.setup_time, took)
            case events.Illegal() if checkup.illegal is None:
                checkup.illegal, checkup.illegal_rack = event, racks[event.round]
            case events.Lagged(seconds=seconds):
                checkup.lag = max(checkup.lag, seconds)
            case events.Left():
                checkup.returns_early = True
            case events.Abandoned():
                checkup.stops = False
            case events.Faulted(fault=fault):
                checkup.stops &= fault != SLOW_TO_STOP
                if checkup.fault is None:
                    checkup.fault, checkup.fault_seed = fault, result.seed
