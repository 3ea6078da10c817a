from scrabble_ref import Board, Verdict
from scrabble_ref.core.clock import WallClock
from scrabble_ref.game.moves import IllegalSubmission, Submission, TimeOut
from tests.toys import line

DEADLINE = 60


def clock_at(now, *moves):
    clock = WallClock(iter([0, *[now] * 10]).__next__)
    for move in moves:
        clock.add(move)
    return clock


def test_a_board_made_in_time_counts_however_late_the_referee_gets_to_it():
    clock = clock_at(62)
    assert clock.next_move(DEADLINE) is None
    clock.add(Submission(1, 1.0, 1, line("AA")))
    assert clock.next_move(DEADLINE) == Submission(1, 62, 1, line("AA"))


def test_an_illegal_board_keeps_its_time_and_does_not_end_the_round():
    illegal = IllegalSubmission(0, 61, 1, Board(), Verdict("malformed"))
    clock = clock_at(62, illegal)
    assert [clock.next_move(DEADLINE), clock.next_move(DEADLINE)] == [illegal, None]


def test_a_board_made_after_the_deadline_counts_after_the_time_out():
    clock = clock_at(62, Submission(1, 61, 1, line("AA")))
    assert clock.next_move(DEADLINE) == TimeOut(62)
    assert clock.next_move(62 + DEADLINE) == Submission(1, 62, 1, line("AA"))


def test_the_referee_sleeps_until_the_deadline_and_an_empty_queue_then_ends_the_round():
    assert clock_at(20).timeout(DEADLINE) == 40
    assert clock_at(59, None).next_move(DEADLINE) is None
    assert clock_at(60, None).next_move(DEADLINE) == TimeOut(60)
