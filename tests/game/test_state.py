import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Board, Fault, Rules, Verdict
from scrabble_ref.game.events import Dealt, Ended, Faulted, Go, Illegal, Late, Stalled
from scrabble_ref.game.moves import IllegalSubmission, Leave, Pass, Submission
from scrabble_ref.game.rules import rack_sizes
from scrabble_ref.game.state import Game

ADA, BOB = 0, 1
BOARD = Board.parse("AT")
CRASH = Fault("exception", "KeyError")
WRONG = Verdict("not_a_word", ((0, 0),), "No.")


def new_game(delay=0.0):
    return Game(["ada", "bob"], ["ABCD", "WXYZ"], Rules(start_tiles=2, final_tiles=4), delay)


@pytest.fixture
def game():
    game = new_game()
    game.start()
    return game


def kinds(events):
    return [event.kind for event in events]


def test_the_opening_deal_shows_only_the_opening_racks():
    assert new_game().start() == [Dealt(0.0, 1, ("AB", "WX"))]


def test_the_first_board_calls_go_and_everyone_draws(game):
    happened = game.apply(Submission(BOB, 1.0, 1, BOARD))
    assert happened == [Go(1.0, "bob", 1, BOARD, 1.0), Dealt(1.0, 2, ("ABC", "WXY"))]


def test_only_the_last_round_wins(game):
    game.apply(Submission(BOB, 1.0, 1, BOARD))
    game.apply(Submission(BOB, 2.0, 2, BOARD))
    happened = game.apply(Submission(ADA, 2.5, 3, BOARD))
    assert happened == [Go(2.5, "ada", 3, BOARD, 0.5)]
    assert game.end() == Ended(2.5, "ada")


def test_a_board_is_late_in_the_last_round_until_the_win_could_be_seen():
    game = Game(["ada", "bob", "eve"], ["AB"] * 3, Rules(start_tiles=2, final_tiles=2), delay=1.0)
    game.start()
    game.apply(Submission(ADA, 2.0, 1, BOARD))
    assert game.apply(Pass(BOB, 2.1, 1)) == []
    assert game.apply(Submission(BOB, 2.5, 1, BOARD)) == [Late(2.5, "bob", 1, BOARD, 2.5)]
    assert game.apply(Submission(2, 3.5, 1, BOARD)) == []
    assert game.end() == Ended(2.5, "ada")


def test_late_early_and_repeated_boards_change_nothing(game):
    game.apply(Submission(BOB, 1.0, 1, BOARD))
    assert game.apply(Submission(ADA, 2.0, 1, BOARD)) == [Late(2.0, "ada", 1, BOARD, 2.0)]
    for seat, round in [(ADA, 1), (BOB, 1), (ADA, 3), (ADA, 0)]:
        assert game.apply(Submission(seat, 2.0, round, BOARD)) == []
    assert (game.round, game.deadline) == (2, 6.0)


def test_an_illegal_submission_is_only_recorded(game):
    happened = game.apply(IllegalSubmission(ADA, 1.0, 1, BOARD, WRONG))
    assert happened == [Illegal(1.0, "ada", 1, BOARD, "not_a_word", ((0, 0),), "No.")]
    assert game.round == 1


def test_the_next_tile_is_dealt_when_all_have_passed(game):
    assert kinds(game.apply(Pass(ADA, 1.0, 1))) == ["pass"]
    assert game.apply(Pass(ADA, 1.0, 1)) == []
    assert game.apply(Pass(BOB, 2.0, 1))[1:] == [
        Stalled(2.0, 1, "passed"),
        Dealt(2.0, 2, ("ABC", "WXY")),
    ]


def test_a_pass_counts_only_for_its_own_round(game):
    game.apply(Pass(ADA, 1.0, 1))
    game.apply(Submission(BOB, 1.0, 1, BOARD))
    assert game.apply(Pass(ADA, 1.0, 1)) == []
    assert kinds(game.apply(Pass(BOB, 1.0, 2))) == ["pass"]


def test_a_time_out_deals_and_in_the_last_round_ends_with_no_winner(game):
    assert kinds(game.time_out(5.0) + game.time_out(10.0)) == ["stall", "deal"] * 2
    assert game.time_out(game.deadline) == [Stalled(15.0, 3, "timeout")]
    assert game.apply(Submission(ADA, 15.0, 3, BOARD)) == []
    assert game.end() == Ended(15.0, None)


def test_a_player_that_crashed_passes_in_every_round(game):
    assert game.apply(Leave(ADA, 1.0, 1, CRASH)) == [Faulted(1.0, "ada", CRASH)]
    for round in (1, 2):
        assert kinds(game.apply(Pass(BOB, 1.0, round))) == ["pass", "stall", "deal"]


def test_a_thread_left_by_a_crashed_player_cannot_call_go(game):
    game.apply(Leave(ADA, 1.0, 1, CRASH))
    assert game.apply(Submission(ADA, 2.0, 1, BOARD)) == []


def test_the_game_runs_out_when_all_have_left(game):
    game.apply(Leave(ADA, 1.0, 1))
    happened = game.apply(Leave(BOB, 1.0, 1))
    assert kinds(happened) == ["leave", "stall", "deal", "stall", "deal", "stall"]
    assert game.over


def test_a_round_is_timed_from_when_its_tiles_are_visible():
    game = new_game(delay=0.25)
    game.start()
    game.apply(Submission(ADA, 1.0, 1, BOARD))
    assert game.deadline == 6.25
    assert game.apply(Submission(ADA, 2.0, 2, BOARD))[0].took == 0.75


ACTIONS = {
    "submit": lambda *move: Submission(*move, BOARD),
    "illegal": lambda *move: IllegalSubmission(*move, BOARD, WRONG),
    "pass": Pass,
    "return": Leave,
    "crash": lambda *move: Leave(*move, CRASH),
}
STEPS = st.tuples(
    st.sampled_from([*ACTIONS, "submit", "submit", "pass", "pass", "time out"]),
    st.integers(0, 2),
    st.floats(0, 100),
    st.sampled_from([0, 0, 0, -1, 1]),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.integers(1, 3), st.integers(2, 7), st.integers(1, 3), st.lists(STEPS, max_size=30))
def test_any_moves_make_one_well_formed_game(seats, final, per_go, steps):
    rules = Rules(start_tiles=2, final_tiles=final, tiles_per_go=per_go)
    sizes = rack_sizes(rules)
    game = Game("abc"[:seats], ["ABCDEFG"] * seats, rules)
    record = game.start()
    for action, seat, time, offset in steps:
        if action == "time out":
            record += game.time_out(time)
        else:
            record += game.apply(ACTIONS[action](seat % seats, time, game.round + offset))
    for _ in sizes:
        record += game.time_out(game.deadline)
    record.append(game.end())

    outline = [event for event in record if isinstance(event, (Dealt, Go, Stalled))]
    deals, endings = outline[::2], outline[1::2]
    assert [deal.racks for deal in deals] == [("ABCDEFG"[:size],) * seats for size in sizes]
    assert [event.round for event in endings] == list(range(1, len(sizes) + 1))
    assert kinds(record).index("end") == len(record) - 1
    assert record[-1].winner == getattr(endings[-1], "player", None)
    assert [event.time for event in record] == sorted(event.time for event in record)
    boards = [(event.player, event.round) for event in record if isinstance(event, (Go, Late))]
    assert len(boards) == len(set(boards))
    crashed = set()
    for event in record:
        assert getattr(event, "player", None) not in crashed
        if isinstance(event, Faulted):
            crashed.add(event.player)
