"""Finding a board for a rack, or proving that there is none."""

from scrabble_ref.solver.solver import Solver

__all__ = ["Solver"]
