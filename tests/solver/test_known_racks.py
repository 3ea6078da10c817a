"""Racks with a known answer under the ENABLE word list: a rack, a tab, and a board or `none`."""

import os
from functools import cache
from pathlib import Path

import pytest

from scrabble_ref import Board, Dictionary, check
from scrabble_ref.solver import Solver

FILES = sorted((Path(__file__).parent / "racks").glob("*.tsv"))


@cache
def solver_for(name):
    dictionary = Dictionary.load(name)
    return dictionary, Solver(dictionary)


def racks(file):
    return [line.split("\t") for line in file.read_text().splitlines()]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_every_rack_with_a_known_board_is_solved(file):
    dictionary, solver = solver_for("english")  # it holds every word of ENABLE
    for rack, known in racks(file):
        board = solver.solve(rack)
        if known != "none":
            assert check(Board.parse(known), rack, dictionary)
        if known != "none" or board is not None:
            assert check(board, rack, dictionary), rack


@pytest.mark.skipif("ENABLE_LIST" not in os.environ, reason="set ENABLE_LIST to enable2k.txt")
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_under_enable_it_agrees_on_which_racks_have_no_board(file):
    dictionary, solver = solver_for(os.environ["ENABLE_LIST"])
    for rack, known in racks(file):
        board = solver.solve(rack)
        assert board is None if known == "none" else check(board, rack, dictionary), rack
