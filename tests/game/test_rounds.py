import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref import Rules
from scrabble_ref.game import events as e
from scrabble_ref.game.moves import IllegalSubmission, Leave, Pass, Submission, TimeOut
from scrabble_ref.game.rounds import Hand, rounds_of
from scrabble_ref.game.state import Game
from tests.game.test_state import ACTIONS, ADA, BOARD, BOB, CRASH, STEPS, WRONG

RULES = Rules(start_tiles=2, final_tiles=4)


def begun(players=("ada", "bob")):
    game = Game(players, ["ABCD", "WXYZ", "MNOP"][: len(players)], RULES)
    return game, [e.Started(0, players, 1, RULES, "cpu"), *game.start()]


def after(*moves):
    game, record = begun()
    return rounds_of(record + [event for move in moves for event in game.apply(move)])


def test_a_round_that_is_still_in_play_has_only_its_racks():
    [first] = after()
    assert first.hands == {"ada": Hand("AB"), "bob": Hand("WX")}
    assert (first.number, first.began, first.ended, first.go) == (1, 0, math.inf, None)


def test_a_round_ends_with_a_go_with_passes_or_with_the_time():
    rounds = after(Submission(BOB, 1, 1, BOARD), Pass(ADA, 2, 2), Pass(BOB, 3, 2), TimeOut(8))
    assert [(each.began, each.ended) for each in rounds] == [(0, 1), (1, 3), (3, 8)]
    assert [each.go and each.go.player for each in rounds] == ["bob", None, None]
    assert [each.timed_out for each in rounds] == [False, False, True]
    assert [each.hands["ada"].passed for each in rounds] == [False, True, False]


def test_a_board_that_comes_after_the_next_deal_belongs_to_its_own_round():
    first, second = after(
        Submission(BOB, 1, 1, BOARD),
        IllegalSubmission(ADA, 2, 1, BOARD, WRONG),
        Submission(ADA, 3, 1, BOARD),
    )
    assert (first.ended, first.go.player) == (1, "bob")
    assert (first.hands["ada"].board.kind, len(first.hands["ada"].illegal)) == ("late", 1)
    assert second.hands["ada"] == Hand("ABC")


def test_a_player_that_drops_out_is_out_from_that_round_on():
    rounds = after(Submission(BOB, 1, 1, BOARD), Leave(ADA, 2, 2, CRASH), Pass(BOB, 3, 2))
    fault = e.Faulted(2, "ada", CRASH)
    assert [each.hands["ada"].out for each in rounds] == [None, fault, fault]


def test_a_fault_after_the_last_round_is_in_no_round():
    game, record = begun()
    record += [event for time in (5, 10, 15) for event in game.time_out(time)]
    assert rounds_of([*record, e.Faulted(16, "ada", CRASH)]) == rounds_of(record)


def test_an_event_of_a_round_that_was_never_dealt_is_an_error():
    with pytest.raises(KeyError):
        rounds_of([*begun()[1], e.Passed(1, "ada", 2)])


@given(st.integers(1, 3), st.lists(STEPS, max_size=20))
def test_the_rounds_are_those_that_the_game_went_through(seats, steps):
    game, record = begun(tuple("abc"[:seats]))
    left_in, timed_out = {}, set()
    for action, seat, time, offset in steps:
        seat, number = seat % seats, game.round
        if action == "time out":
            timed_out |= set() if game.over else {number}
            record += game.time_out(time)
            continue
        if action in ("return", "crash") and not game.over:
            left_in.setdefault(game.players[seat], number)
        # A player can hold an earlier round's tiles, but never a later one's.
        record += game.apply(ACTIONS[action](seat, time, max(1, number - abs(offset))))

    rounds = rounds_of(record)
    assert [each.began for each in rounds] == game.visible_at
    assert [each.ended for each in rounds[:-1]] == game.visible_at[1:]
    assert (rounds[-1].ended < math.inf) == game.over
    assert (rounds[-1].go and rounds[-1].go.player) == game.winner
    assert {each.number for each in rounds if each.timed_out} == timed_out
    for each in rounds:
        for name, hand in each.hands.items():
            assert len(hand.rack) == each.number + 1
            assert (hand.out is not None) == (each.number >= left_in.get(name, math.inf))
            own = [
                event
                for event in record
                if (getattr(event, "player", None), getattr(event, "round", 0))
                == (name, each.number)
            ]
            assert [hand.board] * bool(hand.board) == [o for o in own if isinstance(o, e.Solved)]
            assert hand.illegal == [o for o in own if o.kind == "illegal"]
            assert hand.passed == any(o.kind == "pass" for o in own)
