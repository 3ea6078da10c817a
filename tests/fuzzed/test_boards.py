from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Board, Dictionary, ScrabbleError, check

WORDS = Dictionary(["CAT", "AT", "OE", "SS"])
PIECES = [*"CATat../\n\r ßŉİǅœ中\u2028", "CAT", "." * 21]
# Plain st.text() first tabulates all of Unicode, which takes seconds on a new checkout.
ANY_KIND = [chr(code) for code in (*range(0x250), *range(0x250, 0x20000, 97))]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES)).map("".join)
    | st.lists(st.sampled_from(ANY_KIND)).map("".join)
)
def test_any_text_is_a_board_that_can_be_drawn_and_judged_or_is_clearly_refused(text):
    try:
        board = Board.parse(text)
    except ScrabbleError as error:
        assert "of the board holds" in str(error)
        return
    assert Board.parse(str(board)).words() == board.words()
    rack = ["?" if letter.islower() else letter for letter in board.values()]
    if check(board, rack, WORDS):
        assert all(word in WORDS for word in board.words())


def test_the_picture_of_many_scattered_tiles_stays_small():
    board = Board({(21 * step, 21 * step): "A" for step in range(115)})
    rows = str(board).splitlines()
    assert len(rows) == len(rows[0]) == 2 * 115 - 1
    assert "".join(rows).count("A") == 115
