"""Whether a rack has a board, answered alike on every machine, so that a mark can rest on it."""

import itertools
from collections.abc import Callable
from functools import cache

from scrabble_ref.game.rules import Rules
from scrabble_ref.solver.solver import Solver
from scrabble_ref.words.dictionary import Dictionary

MOST_STEPS = 5000
"""The search is cut off by steps and not by time, which would depend on the machine's load."""


def solvability(dictionary: Dictionary, rules: Rules) -> Callable[[str], bool]:
    """`is_solvable` for a rack. It remembers its answers, and makes no solver until it is asked."""
    solver = cache(lambda: Solver(dictionary))
    return cache(lambda rack: is_solvable(solver(), rules, rack))


def is_solvable(solver: Solver, rules: Rules, rack: str) -> bool:
    """False only if the rack provably has no board. One that the search gives up on may have."""
    steps = itertools.count()

    def count_step() -> None:
        if next(steps) > MOST_STEPS:
            raise TimeoutError

    try:
        return solver.solve(rack, checkpoint=count_step, rules=rules) is not None
    except TimeoutError:
        return True
