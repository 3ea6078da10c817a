from scrabble_ref import Board, Fault, Rules
from scrabble_ref.game.attempts import Attempt, attempts_in, solved_share
from scrabble_ref.game.events import Started
from scrabble_ref.game.moves import Leave, Pass, Submission, TimeOut
from scrabble_ref.game.result import result_of
from scrabble_ref.game.state import Game

BOARD = Board.parse("AT")
RULES = Rules(start_tiles=2, final_tiles=5)


def attempts_after(*moves, impossible=()):
    game = Game(["ada"], ["ABCDE"], RULES)
    happened = [Started(0.0, ("ada",), 0, RULES, "wall"), *game.start()]
    for move in moves:
        happened += game.apply(move)
    return attempts_in(result_of([*happened, game.end()]), lambda rack: rack not in impossible)


def test_each_rack_is_solved_passed_timed_out_or_left():
    crash = Leave(0, 8.0, 4, Fault("exception", "KeyError"))
    assert attempts_after(Submission(0, 1.0, 1, BOARD), Pass(0, 2.0, 2), TimeOut(7.0), crash) == [
        Attempt(1, "AB", "solved", True, 1.0),
        Attempt(2, "ABC", "passed", True),
        Attempt(3, "ABCD", "timeout", True),
        Attempt(4, "ABCDE", "left", True),
    ]


def test_a_board_after_the_timeout_has_a_time_but_does_not_count():
    attempts = attempts_after(TimeOut(5.0), Submission(0, 6.0, 1, BOARD), Leave(0, 6.0, 2))
    assert attempts[0] == Attempt(1, "AB", "timeout", True, 6.0)
    assert solved_share(attempts) == 0


def test_the_share_leaves_out_racks_that_have_no_board():
    moves = Submission(0, 1.0, 1, BOARD), Leave(0, 2.0, 2)
    assert solved_share(attempts_after(*moves)) == 1 / 4
    assert solved_share(attempts_after(*moves, impossible={"ABC", "ABCD"})) == 1 / 2
    assert solved_share([]) is None
