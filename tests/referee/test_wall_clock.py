from types import SimpleNamespace

from scrabble_ref import Board, Verdict
from scrabble_ref.game.moves import Mistake, Submission
from scrabble_ref.game.state import Game
from scrabble_ref.referee.clocks import WallClock
from tests.toys import RULES, line


def clock_at(now):
    game = Game(["a", "b"], ["AAAA", "AAAA"], RULES)
    game.start()
    return WallClock(game, SimpleNamespace(now=lambda: now))


def test_a_mistake_keeps_its_time_and_does_not_end_the_round():
    clock = clock_at(RULES.round_timeout + 2)
    [illegal] = clock.hear(Mistake(0, RULES.round_timeout + 1, 1, Board(), Verdict("malformed")))
    assert illegal.time == RULES.round_timeout + 1
    assert clock.hear(Submission(1, 1.0, 1, line("AA")))[0].kind == "go"


def test_a_board_made_after_the_deadline_is_late():
    clock = clock_at(RULES.round_timeout + 2)
    events = clock.hear(Submission(1, RULES.round_timeout + 1, 1, line("AA")))
    assert [event.kind for event in events] == ["stall", "deal", "late"]
