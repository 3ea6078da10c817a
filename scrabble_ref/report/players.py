"""The data for each player's page: its figures, and examples of what went wrong.

The figures are always there. The examples take room, so players get one each in turn until the
budget is spent. To show a player the boards that it missed, the solver tries the racks that it
gave up on.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy

from scrabble_ref.authors.remarks import about_lag, about_set_up
from scrabble_ref.formatting import count
from scrabble_ref.game.board import Board
from scrabble_ref.game.rules import Rules
from scrabble_ref.report.packing import Budget, interleave, packed
from scrabble_ref.report.privacy import Audience
from scrabble_ref.report.tally import MOST_EXAMPLES, GivenUp, Tally
from scrabble_ref.solver import Solver
from scrabble_ref.store.database import Store

MOST_SIZES = 60
MOST_RIVALS = 300
SECTIONS = ("faults", "threads", "illegal", "missed", "printed")

# The solver's work is counted in its steps, not in seconds, so that a report repeats.
STEPS_A_RACK = 1_000
STEPS_IN_ALL = 100_000

Data = dict[str, Any]


@dataclass
class Missed:
    impossible: int = 0
    """Racks that provably have no board."""
    boards: list[tuple[int, GivenUp, Board]] = field(default_factory=list)


def missed_boards(search: "Search", tallies: Mapping[str, Tally]) -> dict[str, Missed]:
    missed = {name: Missed() for name in tallies}
    search.allow(STEPS_IN_ALL)
    for tiles, (game, miss) in interleave(t.racks.items() for t in tallies.values()):
        board = search.board_for(tiles)
        if board is None:
            missed[miss.player].impossible += 1
        elif board:
            missed[miss.player].boards.append((game, miss, board))
    return missed


class Search:
    """It remembers its answers, so the reports of one class do not solve a rack twice."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Board | None] = {}
        self._steps = self._limit = self._allowed = 0

    def allow(self, steps: int) -> None:
        self._allowed = self._steps + steps

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._store.dictionary)

    def board_for(self, tiles: str) -> Board | None:
        """None if there is no board; an empty one if the steps ran out first."""
        if tiles not in self._known:
            self._limit = min(self._steps + STEPS_A_RACK, self._allowed)
            try:
                rules = self._store.settings.rules
                self._known[tiles] = self._solver.solve(tiles, checkpoint=self._step, rules=rules)
            except TimeoutError:
                self._known[tiles] = Board()
        return self._known[tiles]

    def _step(self) -> None:
        """The solver calls this at each step, and the exception stops its search."""
        if self._steps >= self._limit:
            raise TimeoutError
        self._steps += 1


def figures(tally: Tally, missed: Missed, places: Mapping[str, int], rules: Rules) -> Data:
    """A player's page with no examples in it yet."""
    return {
        "causes": list(_causes(tally, rules)),
        "times": times([tally]),
        "outrun": {kind: _count_and_median(times) for kind, times in vars(tally.outrun).items()},
        "rivals": sorted(
            [places[rival], tally.beat[rival], games, tally.lost_to[rival]]
            for rival, games in tally.met.most_common(MOST_RIVALS)
        ),
        "totals": {
            "faults": tally.faults.total,
            "illegal": tally.illegal.total,
            "givenUp": tally.given_up,
            "solvable": len(missed.boards),
            "impossible": missed.impossible,
        },
        **{section: [] for section in SECTIONS},
    }


def _causes(tally: Tally, rules: Rules) -> Iterator[str]:
    """Of the rounds that would look as if it had been outrun, or had run out of time."""
    if lost := tally.unseen["late_start"]:
        games = f"{len(tally.slow_set_ups):,} of {count(len(tally.games), 'game')}"
        remark = about_set_up(float(numpy.median(tally.slow_set_ups)), rules.setup_time, games)
        yield f"{remark} That kept it out of {count(lost, 'round')}. Shorten its set-up."
    if lost := tally.unseen["untaken"]:
        yield (
            f"{about_lag(tally.longest_lag)} That kept it out of at least {count(lost, 'round')}. "
            "It must look for new tiles while it works, and take them."
        )


def _count_and_median(seconds: Sequence[float]) -> Data:
    median = round(float(numpy.median(seconds)) * 1e6) if seconds else None
    return {"rounds": len(seconds), "median": median}


def times(players: Iterable[Tally]) -> list[list[int]]:
    """For each rack size: its boards, and their median and 90th percentile in microseconds."""
    by_size = defaultdict(list)
    for tally in players:
        for size, seconds in tally.seconds.items():
            by_size[size].append(seconds)
    rows = []
    for size in sorted(by_size)[:: len(by_size) // (MOST_SIZES + 1) + 1]:
        pooled = numpy.concatenate(by_size[size], dtype=float) * 1e6
        rows.append([size, len(pooled), *map(round, numpy.percentile(pooled, [50, 90]))])
    return rows


def examples(
    name: str, tally: Tally, missed: Missed, store: Store, audience: Audience
) -> Iterator[tuple[str, Data]]:
    """Each example with its section, the ones that matter most first."""
    own = name == audience.author

    def commands(game: int) -> Data:
        return {
            "command": audience.solo_command(name, row := store.row(game), store.result(row)),
            "rerun": "" if own else audience.organisers_command(game),
        }

    faults: Iterable[Data] = (
        {
            "game": game,
            "round": round,
            "rack": rack,
            "message": audience.fault(name, fault),
            "traceback": audience.text(fault.traceback) if own else "",
            **commands(game),
        }
        for game, (fault, round, rack) in tally.faults.varied()
    )
    illegal = (
        {
            "game": game,
            "round": event.round,
            "rack": rack,
            "board": packed(event.board, event.squares),
            "message": audience.verdict(event),
        }
        for game, (event, rack) in tally.illegal.varied()
    )
    smallest = sorted(missed.boards, key=lambda found: len(found[1].rack))[:MOST_EXAMPLES]
    boards = (
        {"game": game, "round": m.round, "rack": m.rack, "how": m.how, "board": packed(board)}
        for game, m, board in smallest
    )
    threads = (
        {"game": game, "text": audience.text(text), **commands(game)}
        for game, text in tally.worker_failures.varied()
        if own
    )
    printed = (
        {"game": game, "text": audience.text(text)} for game, text in tally.printed.varied() if own
    )
    sections = zip(SECTIONS, (faults, threads, illegal, boards, printed), strict=True)
    return interleave([(title, item) for item in items] for title, items in sections)


def fill(pages: Iterable[tuple[Data, Iterable[tuple[str, Data]]]], budget: Budget) -> None:
    """Put the examples on their pages, one for each player in turn, while there is room."""
    queues = ([(page[title], item) for title, item in offered] for page, offered in pages)
    for section, example in interleave(queues):
        if budget.spend(example):
            section.append(example)


def cited(page: Data) -> list[int]:
    """The games that a page's examples come from."""
    return [example["game"] for example in interleave(page[section] for section in SECTIONS)]
