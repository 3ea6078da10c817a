"""A Python player's board is packed on its way to the referee. That must change no verdict."""

from binascii import a2b_base64, b2a_base64
from collections import OrderedDict
from enum import IntEnum

from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Board, PlayScrabble, check
from scrabble_ref.isolation.packing import pack_submission, unpack_submission
from tests.isolation.kit import isolated, printed
from tests.toys import RULES, WORDS

INT32 = st.integers(-(2**31), 2**31 - 1)
CELLS = st.dictionaries(st.tuples(INT32, INT32), st.characters(codec="utf-8"), max_size=5)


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


@settings(max_examples=50)
@given(CELLS)
def test_plain_cells_arrive_as_they_were_packed(cells):
    board = [[row, column, letter] for (row, column), letter in cells.items()]
    assert unpack_submission(pack_submission(3, cells)) == {
        "type": "submit",
        "round": 3,
        "board": board,
    }


@settings(max_examples=200)
@given(CELLS, st.integers(0, 120), st.binary(max_size=4), st.integers(0, 4))
def test_a_damaged_line_is_refused_or_holds_only_plain_cells(cells, at, added, removed):
    data = a2b_base64(pack_submission(3, cells))
    message = unpack_submission(b2a_base64(data[:at] + added + data[at + removed :]))
    for row, column, letter in message["board"] if message else []:
        assert (type(row), type(column), len(letter)) == (int, int, 1)
