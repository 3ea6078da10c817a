"""Which of the racks that players gave up on have a board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from scrabble_ref.game.board import Board
from scrabble_ref.solver import Solver
from scrabble_ref.tournament.store import Store
from scrabble_ref.views.report.packing import in_turns
from scrabble_ref.views.report.survey import GivenUp, Notes

# The solver's work is counted in its steps, not in seconds, so that a report repeats.
STEPS_A_RACK = 1_000
STEPS_IN_ALL = 100_000


@dataclass
class Missed:
    impossible: int = 0
    """Racks that provably have no board."""
    boards: list[tuple[int, GivenUp, Board]] = field(default_factory=list)


def missed_boards(store: Store, notes: Mapping[str, Notes]) -> dict[str, Missed]:
    search = _Search(store)
    missed = {name: Missed() for name in notes}
    for tiles, (game, miss) in in_turns(mine.racks.items() for mine in notes.values()):
        board = search.board_for(tiles)
        if board is None:
            missed[miss.player].impossible += 1
        elif board:
            missed[miss.player].boards.append((game, miss, board))
    return missed


class _Search:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Board | None] = {}
        self._steps = self._limit = 0

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._store.dictionary)

    def board_for(self, tiles: str) -> Board | None:
        """None if there is no board; an empty one if the steps ran out first."""
        if tiles not in self._known:
            self._limit = min(self._steps + STEPS_A_RACK, STEPS_IN_ALL)
            try:
                rules = self._store.settings.rules
                self._known[tiles] = self._solver.solve(tiles, checkpoint=self._step, rules=rules)
            except TimeoutError:
                self._known[tiles] = Board()
        return self._known[tiles]

    def _step(self) -> None:
        if self._steps >= self._limit:
            raise TimeoutError
        self._steps += 1
