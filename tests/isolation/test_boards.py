"""A Python player's board goes to the referee as JSON. That must change no verdict."""

from collections import OrderedDict
from enum import IntEnum

from scrabble_ref import Board, PlayScrabble, check
from tests.isolation.kit import isolated, printed
from tests.toys import RULES, WORDS


class Row(IntEnum):
    TOP = 0


class Hollow(Board):
    def items(self):
        return []


def odd_boards():
    return [
        {},
        {(0, 0): "A", (0, 1): "É", (-1, 10): "\n"},
        {(0, 0): "A", (0, 1): "z"},
        {(0, 0): "A", (0, 1): "É"},
        {(0, 0): '"', (0, 1): "\\"},
        {(0, 0): "A" * 2**18},
        {(0, 10**5000): "A"},
        {(0, 1): "A", range(2): "A"},
        Board({(0, 0): "A", (5, 5): "A"}),
        Hollow({(0, 0): "A", (0, 1): "A"}),
        OrderedDict({(0, 0): "Q"}),
        {(Row.TOP, 0): "Q"},
        {(0, True): "A"},
        {(0, 1.0): "A"},
        {(0, 2**31): "Q"},
        {(0, 0, 0): "A"},
        {"ab": "A"},
        {(0, 0): "", (0, 1): "AA"},
        {(0, 0): b"A"},
        {(0, 0): "\ud800"},
        {(0, column): "A" for column in range(200)},
        {(0, column): "A" for column in range(20_000)},
    ]


class SubmitsAnOddBoard(PlayScrabble):
    def start_competition(self, seat):
        for board in odd_boards():
            print(ascii(seat.submit(board)))


def test_odd_boards_get_the_verdicts_that_check_gives(either_launcher):
    with isolated() as referee:
        result = referee.play([SubmitsAnOddBoard])
    rack = "A" * RULES.start_tiles
    expected = [ascii(check(board, rack, WORDS, rules=RULES)) for board in odd_boards()]
    assert printed(result).splitlines() == expected
    assert not result.faults
