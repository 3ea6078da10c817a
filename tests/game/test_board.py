import copy
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Board, ScrabbleError

CAT_COW = {(0, 0): "C", (0, 1): "A", (0, 2): "T", (1, 0): "O", (2, 0): "W"}


@pytest.mark.parametrize(
    "text",
    ["CAT/O/W", "CAT\nO..\nW..", "CAT\r\nO\r\nW", "\n   CAT\n   O..\n   W..\n ", "CAT / O / W"],
)
def test_parse_reads_rows(text):
    assert Board.parse(text) == CAT_COW


def test_parse_names_the_row_of_a_stray_character():
    with pytest.raises(ScrabbleError, match=r"Row 1 .* '\?'"):
        Board.parse("CAT/?")


def test_text_given_to_the_constructor_points_to_parse():
    with pytest.raises(ScrabbleError, match=r"Board\.parse"):
        Board("CAT")


def test_words_are_laid_across_and_down():
    assert Board().across("CAT").down("COW") == CAT_COW
    assert Board().down("AT", at=(-5, 3)) == {(-5, 3): "A", (-4, 3): "T"}


def test_a_word_may_not_cover_another_letter():
    with pytest.raises(ScrabbleError, match=r"DOG needs D at \(0, 0\), where C lies"):
        Board().across("CAT").down("DOG")


def test_a_crossing_word_keeps_the_tile_that_lies_there():
    assert Board().across("cAT").down("COW")[0, 0] == "c"
    assert Board().across("CAT").down("cOW")[0, 0] == "C"


def test_without_lifts_tiles_and_ignores_empty_squares():
    assert Board(CAT_COW).without([(1, 0), (2, 0), (9, 9)]) == Board.parse("CAT")


def test_a_board_never_changes():
    cells = dict(CAT_COW)
    board = Board(cells)
    cells.clear()
    board.across("WE", at=(2, 0))
    board.without([(0, 0)])
    with pytest.raises(TypeError):
        board[5, 5] = "X"
    with pytest.raises(AttributeError):
        board.extra = 1
    assert board == CAT_COW


def test_words_are_whole_runs_in_capitals_across_first():
    assert Board.parse("cAT.AT/O/WE").words() == ["CAT", "AT", "WE", "COW"]
    assert Board.parse("A.B").words() == []


def test_equal_boards_hash_alike_in_any_order():
    assert len({Board(CAT_COW), Board(reversed(CAT_COW.items())), Board()}) == 2


def test_a_board_survives_repr_pickle_and_copy():
    board = Board(CAT_COW)
    assert eval(repr(board)) == pickle.loads(pickle.dumps(board)) == copy.deepcopy(board) == board


def test_str_draws_the_rectangle_of_the_tiles():
    assert str(Board().across("CAT", (-7, 4)).down("COW", (-7, 4))) == "CAT\nO..\nW.."
    assert str(Board()) == ""


def test_far_apart_tiles_are_drawn_close():
    assert str(Board({(0, 0): "A", (0, 10**30): "B"})) == "A...B"


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.tuples(*[st.integers(-6, 6)] * 2), st.sampled_from("ABcÑ"), min_size=1))
def test_a_drawn_board_parses_back(cells):
    top, left = map(min, zip(*cells, strict=True))
    moved = {(row - top, column - left): letter for (row, column), letter in cells.items()}
    assert Board.parse(str(Board(cells))) == moved
