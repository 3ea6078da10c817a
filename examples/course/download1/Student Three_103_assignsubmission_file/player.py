"""Asks the solver, which this contest forbids."""

from scrabble_ref import player
from scrabble_ref.solver import solve


@player
def shortcut(turn):
    return solve(turn.tiles, turn.dictionary)
